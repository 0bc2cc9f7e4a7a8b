package io.jrxe.engine.core.transport;

import io.jrxe.engine.core.Packet;
import io.jrxe.verbs.Counter;
import org.jspecify.annotations.Nullable;

/** What is known to have become of a requester's packets, and of the responses to them, since its last progress. */
final class LossRecord {
    private int count;
    private Packet.@Nullable Drop latest;
    private boolean latestWasResponse;

    void add(Packet packet, Packet.Drop drop) {
        // These follow from an earlier loss, and would hide it.
        if (drop.reason() != Counter.DROP_AWAITING_RESEND
                && drop.reason() != Counter.DROP_RESPONSE_DURING_RECOVERY
                && drop.reason() != Counter.DROP_UNEXPECTED_RESPONSE) {
            count = drop.equals(latest) ? count + 1 : 1;
            latest = drop;
            latestWasResponse = packet.isResponse();
        }
    }

    void clear() {
        latest = null;
    }

    /** The latest run of drops in words, or null if there was none. */
    @Nullable
    String describe() {
        if (latest == null) {
            return null;
        }
        String packets = count + (latestWasResponse ? " response" : " request") + (count == 1 ? " packet" : " packets");
        if (latest.reason() == Counter.DROP_BY_RULE) {
            return "the link dropped " + packets + " under the fault rule '" + latest.detail() + "'";
        }
        String why = switch (latest.reason()) {
            case DROP_PORT_DOWN -> "its port was down";
            case DROP_BAD_ICRC -> "the ICRC was wrong";
            case DROP_WRONG_STATE -> "the QP was not ready to receive";
            case DROP_EXCEEDS_LINK_MTU -> "the receiver's link has a smaller MTU than the path";
            case SEND_ERR -> "its socket refused to send: " + latest.detail();
            default -> "of " + latest.reason();
        };
        return latest.device() + " dropped " + packets + " because " + why;
    }
}
