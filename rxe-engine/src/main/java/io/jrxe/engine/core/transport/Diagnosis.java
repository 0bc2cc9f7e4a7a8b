package io.jrxe.engine.core.transport;

import io.jrxe.engine.core.queue.CompletionSink;
import io.jrxe.engine.core.queue.ReceiveWqe;
import io.jrxe.engine.core.queue.SendWqe;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.wire.Flow;
import io.jrxe.wire.Operation;
import io.jrxe.wire.PacketView;
import io.jrxe.wire.Psn;
import io.jrxe.wire.Syndrome;
import io.jrxe.wire.Timeouts;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The sentences that explain failures. When the peer is on the same fabric they use what it knows, which no real device
 * can. Nothing here changes any state.
 */
public final class Diagnosis {
    private Diagnosis() {}

    /** What a QP's send queue is waiting for, unless it is empty. */
    public static Optional<String> waitingFor(QueuePairContext qp) {
        if (qp.requester.queue.isEmpty()) {
            return Optional.empty();
        }
        String reason = switch (qp.requester.hold()) {
            case RNR_WAIT -> "waits after an RNR NAK, as the responder has no receive posted";
            case SEND_QUEUE_DRAIN -> "is held in SQD";
            case MAX_RD_ATOMIC ->
                qp.settings.maxRdAtomic() == 0 ? "can never send a READ or atomic, as max_rd_atomic is 0" : null;
            default -> null;
        };
        if (reason == null && !qp.isReliable()) {
            reason = "waits for its turn on the link";
        } else if (reason == null) {
            String cause = silence(qp);
            String resends = qp.settings.timeout() == 0 ? " with timeout 0, which never resends" : "";
            reason = "awaits an acknowledgement" + resends + (cause == null ? "" : ": " + cause);
        }
        return Optional.of(qp + " has " + qp.requester.queue.size() + " in its send queue, from " + oldest(qp)
                + ", and " + reason);
    }

    /** What keeps the peer from filling a receive that would complete in this queue, if the peer is known and stuck. */
    public static Optional<String> peerWaitingFor(QueuePairContext qp, CompletionSink queue) {
        QueuePairContext peer = qp.completesReceivesIn(queue) ? qp.peer() : null;
        if (peer == null || peer.peer() != qp) {
            return Optional.empty();
        }
        return peer.state() == QpState.ERR || peer.state() == QpState.SQE
                ? Optional.of(peer + " is in " + peer.state() + " because " + peer.failureCause)
                : waitingFor(peer);
    }

    /** What became of a device's lost UC and UD packets, if this queue serves a QP that may be missing them. */
    public static Optional<String> unreliableLosses(Adapter device, CompletionSink queue) {
        boolean concerned = device.queuePairs().stream()
                .anyMatch(qp -> !qp.isReliable() && (qp.parts.receiveCq() == queue || qp.completesSendsIn(queue)));
        return concerned ? device.unreliableLosses.describe(device.timeline.now()) : Optional.empty();
    }

    /** Such as "WRITE of 512 B at 0x10f00". */
    public static String describe(SendWqe wqe) {
        if (wqe.isLocal()) {
            return wqe.request.opcode().toString();
        }
        return wqe.operation == Operation.SEND
                ? "SEND of " + wqe.length + " B"
                : describe(wqe.operation, wqe.length, wqe.remoteAddress);
    }

    static String describe(Operation operation, long length, long address) {
        String what = switch (operation) {
            case RDMA_WRITE -> "WRITE of " + length + " B";
            case RDMA_READ_REQUEST -> "READ of " + length + " B";
            default -> operation.toString();
        };
        return what + " at 0x" + Long.toHexString(address);
    }

    /** The cause is the counter of whatever asked for the retry that could not be afforded. */
    static String retryExceeded(QueuePairContext qp, Counter cause) {
        String last = switch (cause) {
            case RCVD_SEQ_ERR -> "a sequence NAK";
            case IMPLIED_NAK_SEQ_ERR -> "a gap in the responses";
            default -> "a timeout of " + Timeouts.describe(qp.completer.recovery.ackTimeoutNanos());
        };
        int psn = Psn.of(qp.requester.oldestUnacknowledged());
        String why = silence(qp);
        if (why == null) {
            why = qp.route.peerDevice() != null
                    ? "nothing was dropped, so the round trip took longer than the timeout, or packets were reordered"
                    : String.format(
                            "check that QP %d at %s exists, is in RTR or later, is connected to QP %d and expects this PSN,"
                                    + " and that the path carries UDP packets of this size",
                            qp.settings.destQpNumber(), peerAddress(qp), qp.number());
            if (qp.route.peerDevice() == null && oldestWqe(qp).operation == Operation.RDMA_READ_REQUEST) {
                why += "; a repeated READ also goes unanswered if its region has been deregistered since";
            }
        }
        return String.format(
                "%s got no answer for PSN %d with retry_cnt %d, ending in %s: %s",
                oldest(qp), psn, qp.settings.retryCount(), last, why);
    }

    static String rnrRetryExceeded(QueuePairContext qp, int timerCode) {
        return String.format(
                "%s found no receive posted %s QP %d at %s, with rnr_retry %d and waits of %s",
                oldest(qp),
                qp.type() == QpType.XRC_SEND ? "in SRQ " + srqNumber(qp) + " behind" : "on",
                qp.settings.destQpNumber(),
                peerAddress(qp),
                qp.settings.rnrRetry(),
                Timeouts.describe(Timeouts.rnrWaitNanos(timerCode)));
    }

    static String refused(QueuePairContext qp, int syndrome, long psn) {
        QueuePairContext peer = qp.peer();
        Refusal refusal = peer == null ? null : peer.responder.responses.refusal();
        if (refusal != null && Psn.of(refusal.psn()) == Psn.of(psn)) {
            String ours = switch (refusal.fault()) {
                case WRONG_LENGTH -> ", and the requester's path_mtu is " + qp.settings.mtu();
                case TOO_MANY_READS_AND_ATOMICS -> ", and the requester's max_rd_atomic is " + depth(qp);
                default -> "";
            };
            return refusal.explanation() + " on the responder" + ours;
        }
        SendWqe wqe = oldestWqe(qp);
        String key = wqe.operation == Operation.SEND ? "" : " with rkey 0x" + Integer.toHexString(wqe.remoteKey);
        return String.format(
                "%s%s drew %s at PSN %d: %s",
                describe(wqe), key, Syndrome.describe(syndrome), Psn.of(psn), likelyCauses(qp, syndrome));
    }

    static String noSlot(QueuePairContext qp, InboundMessage message) {
        int slots = qp.responder.ring.capacity();
        if (slots == 0) {
            return message + " cannot be served, as max_dest_rd_atomic is 0";
        }
        // Linux and Mellanox round their ORD up, so a peer that was told the same number can still overrun it.
        String rounding =
                Integer.bitCount(slots) == 1 ? "" : " (a peer may have rounded its max_rd_atomic up to a power of two)";
        return message + " found every slot busy" + rounding + ", as max_dest_rd_atomic is " + slots;
    }

    static String unreadable(QueuePairContext qp, ResponderSlot read, boolean repeated) {
        Destination source = read.destination();
        String problem = source.domain.whyNotRemote(read.key, read.address, read.length, Access.REMOTE_READ, qp);
        return (repeated ? "a repeated " : "") + describe(read.operation, read.length, read.address) + " "
                + source.explainKey(problem);
    }

    static String receiveTooSmall(ReceiveWqe receive, long bytes, boolean whole) {
        return String.format(
                "SEND of %s%d B does not fit the %d B of receive wr_id %d",
                whole ? "" : "more than ", bytes, receive.memory.length(), receive.wrId);
    }

    static String wrongReadLength(QueuePairContext qp, PacketView response, int expected) {
        QueuePairContext peer = qp.peer();
        String theirs = peer == null ? "the responder's may differ" : "the responder's is " + peer.settings.mtu();
        return String.format(
                "%s got %d B at PSN %d and expected %d: path_mtu is %d, and %s",
                oldest(qp), response.payloadLength(), response.bth().psn(), expected, qp.settings.mtu(), theirs);
    }

    static String badResponse(QueuePairContext qp, PacketView response) {
        return oldest(qp) + " was answered with " + response.opcode() + " at PSN "
                + response.bth().psn();
    }

    /** Why the oldest request is unanswered, as far as this process can tell. */
    private static @Nullable String silence(QueuePairContext qp) {
        Adapter device = qp.route.peerDevice();
        if (device == null) {
            return qp.adapter.environment.isClosedWorld()
                    ? "no device has the address " + peerAddress(qp)
                    : qp.losses.describe();
        }
        QueuePairContext peer = qp.peer();
        if (peer == null) {
            return "QP " + qp.settings.destQpNumber() + " does not exist on " + device.settings.name();
        }
        String fault = peerFault(qp, peer);
        return fault != null ? peer + " " + fault : qp.losses.describe();
    }

    private static @Nullable String peerFault(QueuePairContext qp, QueuePairContext peer) {
        if (peer.type() != StateTable.partnerOf(qp.type())) {
            return "is " + StateTable.describe(peer.type())
                    + (qp.type() == QpType.XRC_SEND ? ", but an initiator must be connected to a target" : "");
        }
        Refusal refusal = peer.responder.responses.refusal();
        if (peer.state() == QpState.ERR) {
            return refusal == null
                    ? "is in ERR because " + peer.failureCause
                    : "is in ERR, and its NAK or a response before it was lost: " + refusal.explanation();
        }
        if (!peer.mayRespond()) {
            return "is in " + peer.state() + ", not yet in RTR";
        }
        if (peer.peer() != qp) {
            return "is connected to QP " + peer.settings.destQpNumber() + " at " + peerAddress(peer)
                    + ", not to this one";
        }
        long oldest = qp.requester.oldestUnacknowledged();
        long expected = Psn.atOrAfter(oldest, peer.expectedPsn());
        if (expected > qp.requester.nextUnused()) {
            return "expects PSN " + peer.expectedPsn() + ", so its rq_psn was not this QP's sq_psn";
        }
        if (expected > oldest
                && oldestWqe(qp).needsResponse()
                && peer.responder.ring.find(peer.responder.expectedPsn() - (expected - oldest)) == null) {
            return String.format(
                    "had recycled the request's slot, as its max_dest_rd_atomic is %d and this QP's max_rd_atomic is %s",
                    peer.settings.maxDestRdAtomic(), depth(qp));
        }
        boolean stalled = peer.responder.responses.owesAnything() && peer.adapter.isStalled(peer.number());
        return stalled ? "is stalled by a fault rule" : null;
    }

    private static String likelyCauses(QueuePairContext qp, int syndrome) {
        SendWqe wqe = oldestWqe(qp);
        if (syndrome == Syndrome.REMOTE_ACCESS_ERROR) {
            return "the key is wrong or revoked, its region lacks the right or is in another protection domain, or the range is outside it";
        }
        if (syndrome == Syndrome.INVALID_RD_REQUEST && qp.type() == QpType.XRC_SEND) {
            return "SRQ " + srqNumber(qp) + " does not exist, or is in another XRC domain than target QP "
                    + qp.settings.destQpNumber();
        }
        boolean send = wqe.operation == Operation.SEND;
        if (syndrome != Syndrome.INVALID_REQUEST) {
            return send
                    ? "the receive has a bad lkey or, on Linux, is too small"
                    : "the responder could not carry it out";
        }
        if (!wqe.needsResponse()) {
            return "the responder's path_mtu is not " + qp.settings.mtu() + ", or "
                    + (send ? "its receive is too small" : "its qp_access_flags lack REMOTE_WRITE");
        }
        if ((wqe.operation.isAtomic() || wqe.operation == Operation.ATOMIC_WRITE) && (wqe.remoteAddress & 7) != 0) {
            return "the address is not aligned to 8 bytes";
        }
        return "the responder's max_dest_rd_atomic is below this QP's max_rd_atomic of " + depth(qp)
                + ", or its qp_access_flags lack the right";
    }

    private static int srqNumber(QueuePairContext initiator) {
        return oldestWqe(initiator).request.remoteSrqNumber().orElseThrow();
    }

    private static String depth(QueuePairContext qp) {
        return qp.settings.maxRdAtomic() + (qp.adapter.rules.roundsDepthsUp() ? " (rounded up to a power of two)" : "");
    }

    private static String peerAddress(QueuePairContext qp) {
        Flow flow = qp.route.flow();
        return flow.destination() + (flow.destinationPort() == Flow.ROCE_PORT ? "" : " port " + flow.destinationPort());
    }

    private static String oldest(QueuePairContext qp) {
        return describe(oldestWqe(qp));
    }

    private static SendWqe oldestWqe(QueuePairContext qp) {
        return qp.requester.queue.get(qp.requester.queue.head());
    }
}
