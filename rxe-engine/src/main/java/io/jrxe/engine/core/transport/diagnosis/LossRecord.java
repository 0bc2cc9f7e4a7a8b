package io.jrxe.engine.core.transport.diagnosis;

import io.jrxe.engine.core.Packet;
import io.jrxe.verbs.Counter;
import io.jrxe.wire.Psn;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** What is known to have become of a requester's packets, and of the responses to them, while they are unacknowledged. */
public final class LossRecord {
    private static final int MAX_PSNS = 1024;
    private static final int UNREADABLE = -1;

    /** The newest PSNs in the latest run of like drops. */
    private final ArrayDeque<Integer> psns = new ArrayDeque<>(0);

    private int count;
    private Packet.@Nullable Drop latest;
    private boolean latestWasResponse;
    private @Nullable String keptBy;
    private long keptBefore;

    LossRecord() {}

    /** A fault rule keeps back a packet from before this PSN. To whoever waits for it, that looks like a loss. */
    public void noteKept(String rule, long beforePsn) {
        keptBy = rule;
        keptBefore = beforePsn;
    }

    public void add(Packet packet, Packet.Drop drop) {
        // These follow from an earlier loss, and would hide it.
        if (drop.reason() != Counter.DROP_AWAITING_RESEND
                && drop.reason() != Counter.DROP_RESPONSE_DURING_RECOVERY
                && drop.reason() != Counter.DROP_UNEXPECTED_RESPONSE) {
            if (!drop.equals(latest) || packet.isResponse() != latestWasResponse) {
                psns.clear();
                count = 0;
            } else if (psns.size() == MAX_PSNS) {
                psns.removeFirst();
            }
            psns.addLast(psnOf(packet));
            count++;
            latest = drop;
            latestWasResponse = packet.isResponse();
        }
    }

    /** Progress need not pass a loss: the NAK that a loss draws acknowledges all before it. */
    public void forgetBefore(long oldestUnacknowledged) {
        if (keptBefore <= oldestUnacknowledged) {
            keptBy = null;
        }
        if (latest != null && psns.removeIf(psn -> isBefore(psn, oldestUnacknowledged))) {
            count = psns.size();
            latest = count == 0 ? null : latest;
        }
    }

    /** The latest run of drops in words, or else what kept packets back, or null. */
    @Nullable
    String describe() {
        if (latest == null) {
            return keptBy == null ? null : "the link kept packets back under the fault rule '" + keptBy + "'";
        }
        String packets = count + (latestWasResponse ? " response" : " request") + (count == 1 ? " packet" : " packets");
        if (latest.reason() == Counter.DROP_BY_RULE) {
            return "the link dropped " + packets + " under the fault rule '" + latest.detail() + "'";
        }
        return latest.device() + " dropped " + packets + " because " + why(latest);
    }

    /** Completes "It was dropped because". */
    static String why(Packet.Drop drop) {
        return switch (drop.reason()) {
            case DROP_PORT_DOWN -> "its port was down";
            case DROP_BAD_ICRC -> "the ICRC was wrong";
            case DROP_WRONG_STATE -> "the QP was not ready to receive";
            case DROP_WRONG_SERVICE -> "the QP is of another type";
            case DROP_WRONG_ADDRESS -> "the QP is connected to another address";
            case DROP_UNKNOWN_QP -> "it has no such QP";
            case DROP_NO_ROUTE -> "no device has that address";
            case DROP_NO_RECEIVE -> "no receive was posted";
            case DROP_BROKEN_MESSAGE -> "an earlier packet of its message was missing";
            case DROP_EXCEEDS_LINK_MTU -> "the receiver's link has a smaller MTU than the path";
            case DROP_RULE_BACKLOG -> "a fault rule was keeping too many already";
            case DROP_BY_RULE -> "of the fault rule '" + drop.detail() + "'";
            case SEND_ERR -> "its socket refused to send: " + drop.detail();
            default -> drop.detail().isEmpty() ? "of " + drop.reason() : drop.detail();
        };
    }

    private static int psnOf(Packet packet) {
        return packet.isWellFormed() ? packet.view().bth().psn() : UNREADABLE;
    }

    private static boolean isBefore(int psn, long mark) {
        return psn == UNREADABLE || Psn.classify(psn, Psn.of(mark)) == Psn.Order.DUPLICATE;
    }
}
