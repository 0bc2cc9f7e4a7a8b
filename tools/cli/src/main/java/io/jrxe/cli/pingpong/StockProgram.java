package io.jrxe.cli.pingpong;

import io.jrxe.verbs.QpType;

/** The values of {@code --type}: one for each stock program. */
enum StockProgram {
    RC(QpType.RC),
    UC(QpType.UC),
    UD(QpType.UD),
    /** Several RC QPs that share their receives. */
    SRQ(QpType.RC),
    /** {@code ibv_xsrq_pingpong}, which has an exchange of its own. */
    XRC(QpType.XRC_SEND);

    private final QpType qpType;

    StockProgram(QpType qpType) {
        this.qpType = qpType;
    }

    QpType qpType() {
        return qpType;
    }

    boolean isReliable() {
        return qpType == QpType.RC || this == XRC;
    }

    int defaultRounds() {
        return this == XRC ? 5 : 1000;
    }

    /** {@code ibv_ud_pingpong}'s help says 2048, but the program uses 1024. */
    int defaultSize() {
        return this == UD ? 1024 : 4096;
    }
}
