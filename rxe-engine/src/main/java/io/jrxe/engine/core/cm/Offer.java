package io.jrxe.engine.core.cm;

import io.jrxe.wire.cm.CmField;
import io.jrxe.wire.cm.CmView;

/**
 * What one end states about itself in a REQ or REP.
 *
 * @param startingPsn what this end expects to <i>receive</i> first
 * @param rnrRetry for the <i>other</i> end's QP
 */
public record Offer(
        int qpNumber, int startingPsn, int responderResources, int initiatorDepth, int rnrRetry, boolean srq) {
    static Offer of(CmView message) {
        return new Offer(
                (int) message.get(CmField.QPN),
                (int) message.get(CmField.STARTING_PSN),
                (int) message.get(CmField.RESPONDER_RESOURCES),
                (int) message.get(CmField.INITIATOR_DEPTH),
                (int) message.get(CmField.RNR_RETRY_COUNT),
                message.get(CmField.SRQ) != 0);
    }

    void writeTo(CmView message) {
        message.set(CmField.QPN, qpNumber)
                .set(CmField.STARTING_PSN, startingPsn)
                .set(CmField.RESPONDER_RESOURCES, responderResources)
                .set(CmField.INITIATOR_DEPTH, initiatorDepth)
                .set(CmField.RNR_RETRY_COUNT, rnrRetry)
                .set(CmField.SRQ, srq ? 1 : 0);
    }
}
