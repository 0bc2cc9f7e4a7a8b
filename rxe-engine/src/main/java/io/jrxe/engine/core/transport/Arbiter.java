package io.jrxe.engine.core.transport;

import io.jrxe.engine.core.Packet;
import io.jrxe.engine.core.transport.congestion.RateLimiter;
import io.jrxe.engine.core.transport.requester.Requester;
import io.jrxe.engine.core.transport.responder.ResponseSender;

/** Chooses between a QP's requests and its responses. They take turns, so that neither direction can starve the other. */
final class Arbiter {
    /** How many requests may go ahead of a plain ACK. It then ends their batch, and covers more. */
    private static final int MAX_ACK_POSTPONEMENTS = 8;

    private final QueuePairContext qp;
    private boolean respondedLast;
    private int ackPostponements;

    Arbiter(QueuePairContext qp) {
        this.qp = qp;
    }

    /** Builds the QP's next packet, if it has one to send now. */
    boolean transmit(Packet packet) {
        RateLimiter limiter = qp.rateLimiter;
        if (limiter == null) {
            return transmitEither(packet);
        }
        boolean built = limiter.admits()
                ? transmitEither(packet)
                : !qp.responder.responses.owesReadDataNext() && transmitResponse(packet);
        if (built) {
            limiter.onSent(packet);
        }
        return built;
    }

    boolean hasOnlyAnAck() {
        return qp.responder.responses.hasOnlyAnAck() && qp.requester.hold() != Requester.Hold.NONE;
    }

    private boolean transmitEither(Packet packet) {
        boolean requestFirst =
                qp.responder.responses.hasOnlyAnAck() ? ackPostponements < MAX_ACK_POSTPONEMENTS : respondedLast;
        return requestFirst
                ? transmitRequest(packet) || transmitResponse(packet)
                : transmitResponse(packet) || transmitRequest(packet);
    }

    private boolean transmitRequest(Packet packet) {
        if (!qp.requester.transmit(packet, qp.completer)) {
            return false;
        }
        respondedLast = false;
        ackPostponements = qp.responder.responses.hasOnlyAnAck() ? ackPostponements + 1 : 0;
        return true;
    }

    private boolean transmitResponse(Packet packet) {
        ResponseSender responses = qp.responder.responses;
        if (!responses.owesAnything() || !qp.mayRespond() || qp.isStalled() || !responses.transmit(packet)) {
            return false;
        }
        respondedLast = true;
        ackPostponements = 0;
        return true;
    }
}
