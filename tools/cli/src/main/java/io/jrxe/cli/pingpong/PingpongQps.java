package io.jrxe.cli.pingpong;

import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.QpEndpoint;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.RecvWr;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.SharedReceiveQueue;
import io.jrxe.verbs.UdDestination;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What differs between the stock pingpong programs: how the QPs are made and connected, and how work is posted. */
final class PingpongQps {
    private static final int QKEY = 0x1111_1111;

    private final StockProgram service;
    private final List<QueuePair> qps = new ArrayList<>();
    private final @Nullable SharedReceiveQueue shared;
    private @Nullable UdDestination destination;

    PingpongQps(StockProgram service, ProtectionDomain pd, CompletionQueue cq, int qpCount, int receiveDepth) {
        this.service = service;
        shared = service == StockProgram.SRQ ? pd.createSrq(receiveDepth, 1) : null;
        QpInit init = QpInit.of(service.qpType(), cq, cq)
                .maxSendWr(1)
                .maxRecvWr(receiveDepth)
                .maxSendSge(1)
                .maxRecvSge(1)
                .maxInlineData(0);
        for (int i = 0; i < qpCount; i++) {
            QueuePair qp = pd.createQp(shared != null ? init.srq(shared) : init);
            if (service == StockProgram.UD) {
                qp.activate(QKEY);
            } else {
                qp.modify(QpChange.init());
            }
            qps.add(qp);
        }
    }

    List<QueuePair> qps() {
        return qps;
    }

    /** The bytes that precede the message in each receive. */
    int headerLength() {
        return service == StockProgram.UD ? UdDestination.GRH_LENGTH : 0;
    }

    /** UC and UD have no use for {@code reliableSettings}. */
    void connect(QueuePair qp, QpEndpoint peer, QpChange reliableSettings) {
        if (service == StockProgram.UD) {
            destination = new UdDestination(qp.pd().createAh(peer.address()), peer.qpNumber(), QKEY);
        } else {
            qp.connect(peer, (service.isReliable() ? reliableSettings : QpChange.settings()).pathMtu(peer.mtu()));
        }
    }

    void postSend(QueuePair qp, SendWr request) {
        qp.postSend(destination != null ? request.to(destination) : request);
    }

    void postReceive(RecvWr request) {
        if (shared != null) {
            shared.postRecv(request);
        } else {
            qps.get(0).postRecv(request);
        }
    }
}
