package io.jrxe.engine.core.cm;

import io.jrxe.verbs.QpType;
import io.jrxe.wire.cm.CmField;
import io.jrxe.wire.cm.CmType;
import io.jrxe.wire.cm.CmView;
import org.jspecify.annotations.Nullable;

/**
 * What one end states about itself in a REQ or REP.
 *
 * @param startingPsn what this end expects to <i>receive</i> first
 * @param rnrRetry for the <i>other</i> end's QP
 */
public record Offer(
        QpType type,
        int qpNumber,
        int startingPsn,
        int responderResources,
        int initiatorDepth,
        int rnrRetry,
        boolean srq,
        Extras extras) {
    /** What only the applications give a meaning: the end-to-end flow control bit, and the fields of ECE. */
    public record Extras(boolean flowControl, int vendorId, int vendorOptions) {
        public static final Extras NONE = new Extras(false, 0, 0);
    }

    private static final int RC = 0;
    private static final int UC = 1;
    private static final int EXTENDED = 3;
    private static final int EXTENDED_XRC = 1;

    /** The type of the QP behind a REQ, or null for a service that is not offered. */
    static @Nullable QpType requesterType(CmView request) {
        long transport = request.get(CmField.TRANSPORT_TYPE);
        if (transport == EXTENDED && request.get(CmField.EXTENDED_TRANSPORT_TYPE) == EXTENDED_XRC) {
            return QpType.XRC_SEND;
        }
        return transport == RC ? QpType.RC : transport == UC ? QpType.UC : null;
    }

    /** A REP does not say what type its QP is, so the reader must know. */
    static Offer of(CmView message, QpType type) {
        return new Offer(
                type,
                (int) message.get(numberField(type)),
                (int) message.get(CmField.STARTING_PSN),
                type == QpType.XRC_SEND ? 0 : (int) message.get(CmField.RESPONDER_RESOURCES),
                type == QpType.XRC_RECV ? 0 : (int) message.get(CmField.INITIATOR_DEPTH),
                (int) message.get(CmField.RNR_RETRY_COUNT),
                message.get(CmField.SRQ) != 0,
                new Extras(message.get(CmField.FLOW_CONTROL) != 0, message.vendorId(), message.vendorOptions()));
    }

    void writeTo(CmView message) {
        message.set(numberField(type), qpNumber)
                .set(CmField.STARTING_PSN, startingPsn)
                .set(CmField.RESPONDER_RESOURCES, responderResources)
                .set(CmField.INITIATOR_DEPTH, initiatorDepth)
                .set(CmField.RNR_RETRY_COUNT, rnrRetry)
                .set(CmField.SRQ, srq || type == QpType.XRC_RECV ? 1 : 0)
                .set(CmField.FLOW_CONTROL, extras.flowControl ? 1 : 0)
                .vendor(extras.vendorId, extras.vendorOptions);
        if (type == QpType.UC && message.type() == CmType.REQ) {
            message.set(CmField.TRANSPORT_TYPE, UC);
        }
        if (type == QpType.XRC_SEND) {
            // The counts in a REQ are for the other end's requester, and a target has none.
            message.set(CmField.TRANSPORT_TYPE, EXTENDED)
                    .set(CmField.EXTENDED_TRANSPORT_TYPE, EXTENDED_XRC)
                    .set(CmField.RETRY_COUNT, 0)
                    .set(CmField.RNR_RETRY_COUNT, 0);
        }
    }

    private static CmField numberField(QpType type) {
        return type == QpType.XRC_RECV ? CmField.EECN : CmField.QPN;
    }
}
