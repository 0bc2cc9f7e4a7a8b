package io.jrxe.engine.core.transport;

import io.jrxe.engine.core.Packet;
import io.jrxe.engine.core.queue.Ring;
import io.jrxe.engine.core.queue.SendWqe;
import io.jrxe.engine.trace.TraceEvent.Role;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.FastRegistration;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.WrOpcode;
import io.jrxe.wire.Operation;
import io.jrxe.wire.PacketView;
import io.jrxe.wire.Psn;
import io.jrxe.wire.Service;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Turns the send queue into request packets. It keeps three marks in the stream of PSNs:
 *
 * <pre>
 *   acknowledged   |   in flight   |  to be sent again  |  never sent
 *         oldestUnacknowledged  nextToSend          nextUnused
 * </pre>
 *
 * Going back lowers only {@code nextToSend}, because a resent packet can draw an ACK for anything ever sent. On UC and UD
 * a packet counts as acknowledged when it leaves, so the three marks move as one.
 */
final class Requester {
    /** Why no request can leave now. */
    enum Hold {
        NONE,
        QUEUE_EMPTY,
        RNR_WAIT,
        LOCAL_FAULT,
        SEND_QUEUE_DRAIN,
        FENCE,
        MAX_RD_ATOMIC,
        CREDIT_PROBE,
        PSN_WINDOW,
        PEER_WINDOW
    }

    private enum Step {
        SEND_REQUEST,
        RESEND_REQUEST,
        EXECUTE_LOCALLY,
        GO_BACK
    }

    final Ring<SendWqe> queue;
    final WindowShare window;
    final Credits credits;

    private final QueuePairContext qp;
    private long oldestUnacknowledged;
    private long nextToSend;
    private long nextUnused;

    /** The queue index of the message that {@code nextToSend} belongs to. */
    private long current;

    /** The queue index of the first message that has no PSNs yet. */
    private long firstUnbegun;

    private int outstandingReadsAndAtomics;
    private int packetsSinceAckRequest;
    private Hold tracedHold = Hold.QUEUE_EMPTY;

    Requester(QueuePairContext qp) {
        this.qp = qp;
        this.queue = new Ring<>(qp.sendCapacity, () -> new SendWqe(qp.adapter.rules.checksWholeSges()));
        this.window = new WindowShare(qp);
        this.credits = new Credits(queue);
    }

    /** Starts, or starts again, with the oldest work request. None may have begun. */
    void start(long psn) {
        oldestUnacknowledged = psn;
        nextToSend = psn;
        nextUnused = psn;
        current = queue.head();
        firstUnbegun = queue.head();
        credits.forgetProbe();
        qp.completer.recovery.forgetResends();
    }

    SendWqe enqueue(SendWr request, boolean signalAll) {
        SendWqe wqe = queue.add();
        wqe.set(request, signalAll);
        credits.onPosted(wqe);
        return wqe;
    }

    /** Builds the next request packet, unless something holds it back. Work that needs no packet is done on the way. */
    boolean transmit(Packet packet) {
        while (qp.maySend()) {
            Hold hold = hold();
            traceHold(hold);
            if (hold != Hold.NONE) {
                window.setWaiting(hold == Hold.PEER_WINDOW);
                return false;
            }
            SendWqe wqe = queue.get(current);
            if (current == firstUnbegun) {
                wqe.localFault = begin(wqe);
            }
            if (wqe.localFault == null && wqe.packets == 0) {
                current++;
            } else if (wqe.localFault == null) {
                if (!qp.isReliable() && !qp.pacer.admits(Math.min(wqe.length, qp.settings.mtu()))) {
                    return false;
                }
                if (RequestBuilder.build(qp, wqe, nextToSend, packet)) {
                    onSent(wqe, packet.view());
                    return true;
                }
                wqe.localFault = wqe.memory.problem();
            }
            qp.completer.retireWhatNeedsNoResponse();
        }
        return false;
    }

    Hold hold() {
        if (current == queue.tail()) {
            return Hold.QUEUE_EMPTY;
        }
        if (qp.completer.recovery.isWaitingAfterRnr()) {
            return Hold.RNR_WAIT;
        }
        SendWqe wqe = queue.get(current);
        if (wqe.localFault != null) {
            return Hold.LOCAL_FAULT;
        }
        if (current == firstUnbegun) {
            if (qp.state() == QpState.SQD) {
                return Hold.SEND_QUEUE_DRAIN;
            }
            if (isFencedOff(wqe)) {
                return Hold.FENCE;
            }
            // The only place where max_rd_atomic matters. It stalls the whole queue, as order must be kept.
            if (wqe.needsResponse() && outstandingReadsAndAtomics >= qp.settings.maxRdAtomic()) {
                return Hold.MAX_RD_ATOMIC;
            }
        }
        if (wqe.isLocal()) {
            return Hold.NONE;
        }
        if (credits.awaitsProbe(oldestUnacknowledged, nextToSend)) {
            return Hold.CREDIT_PROBE;
        }
        long inFlight = nextToSend - oldestUnacknowledged;
        int psns = psnsOfNextPacket(wqe);
        if (inFlight >= qp.adapter.rules.maxUnacknowledgedPsns() || inFlight + psns > Psn.WINDOW) {
            return Hold.PSN_WINDOW;
        }
        return window.admits(cost(wqe, psns)) ? Hold.NONE : Hold.PEER_WINDOW;
    }

    /** Go-back-N: everything unacknowledged is sent again, from mid-message if need be. */
    void goBack() {
        trace(Step.GO_BACK, oldestUnacknowledged);
        nextToSend = oldestUnacknowledged;
        current = queue.head();
        window.releaseAll();
        qp.schedule();
    }

    /** Notes that the oldest message's PSNs before {@code psn} have arrived. */
    void acknowledgeBefore(long psn) {
        SendWqe wqe = queue.get(queue.head());
        window.release(cost(wqe, (int) (Math.min(psn, nextToSend) - oldestUnacknowledged)));
        oldestUnacknowledged = psn;
        nextToSend = Math.max(nextToSend, psn);
    }

    /** Notes that the oldest work request has finished and left the queue. */
    void onRetired(SendWqe wqe) {
        current = Math.max(current, queue.head());
        if (wqe.needsResponse()) {
            outstandingReadsAndAtomics--;
        }
    }

    long oldestUnacknowledged() {
        return oldestUnacknowledged;
    }

    long nextToSend() {
        return nextToSend;
    }

    long nextUnused() {
        return nextUnused;
    }

    long nextMessagePsn() {
        return hasUnfinishedMessage() ? queue.get(firstUnbegun - 1).endPsn() : nextUnused;
    }

    boolean hasUnfinishedMessage() {
        return queue.head() < firstUnbegun;
    }

    boolean hasMoreToSend() {
        return current != queue.tail();
    }

    /** An invalidation's fence waits for all earlier work, and any other only for READs and atomics. */
    private boolean isFencedOff(SendWqe wqe) {
        if (wqe.request.opcode() == WrOpcode.LOCAL_INV) {
            return (wqe.fenced || qp.adapter.rules.alwaysFencesInvalidation()) && hasUnfinishedMessage();
        }
        return wqe.fenced && outstandingReadsAndAtomics > 0;
    }

    /** Does what is done once for a work request, and gives it its PSNs. Returns a local fault, or null. */
    private @Nullable String begin(SendWqe wqe) {
        String fault = wqe.isLocal() ? executeLocally(wqe) : checkMemory(wqe);
        if (fault != null) {
            return fault;
        }
        // A datagram that is too long for the port succeeds without being sent (C10-93.1.1).
        boolean silent = wqe.isLocal() || (qp.service == Service.UD && wqe.length > qp.settings.mtu());
        wqe.firstPsn = nextToSend;
        wqe.packets = silent ? 0 : packetsOf(wqe);
        firstUnbegun++;
        if (wqe.needsResponse()) {
            outstandingReadsAndAtomics++;
        }
        return null;
    }

    /**
     * The keys of a READ or atomic are first looked at when its response comes (Linux: do_read and do_atomic in
     * rxe_comp.c). So an atomic with a bad lkey fails, and has changed the remote word all the same.
     */
    private @Nullable String checkMemory(SendWqe wqe) {
        return wqe.needsResponse() || wqe.memory.prepare(qp.parts.domain()) ? null : wqe.memory.problem();
    }

    private @Nullable String executeLocally(SendWqe wqe) {
        trace(Step.EXECUTE_LOCALLY, nextToSend);
        if (wqe.request.opcode() == WrOpcode.LOCAL_INV) {
            return qp.parts.domain().invalidate(wqe.request.invalidateKey().orElseThrow(), null);
        }
        if (wqe.request.opcode() == WrOpcode.REG_MR) {
            return qp.parts.domain().register(wqe.operands(FastRegistration.class));
        }
        SendWr.Bind bind = wqe.operands(SendWr.Bind.class);
        return qp.parts.domain().bind(bind.window().rkey(), bind.tag(), bind.binding(), qp);
    }

    /** Moves the marks past a packet, and decides whether it asks for an acknowledgement. */
    private void onSent(SendWqe wqe, PacketView view) {
        boolean resent = nextToSend < nextUnused;
        trace(resent ? Step.RESEND_REQUEST : Step.SEND_REQUEST, nextToSend);
        if (resent) {
            qp.adapter.counters.increment(Counter.RETRANSMITTED_PKTS);
        }
        boolean probe = Objects.requireNonNull(view.opcode()).takesReceive() && credits.probes(wqe, nextToSend);
        boolean demanded = probe || qp.completer.recovery.demandsAckFor(nextToSend);
        int psns = psnsOfNextPacket(wqe);
        nextToSend += psns;
        nextUnused = Math.max(nextUnused, nextToSend);
        boolean ends = nextToSend == wqe.endPsn();
        if (ends) {
            current++;
        }
        if (!qp.isReliable()) {
            qp.completer.advanceTo(nextToSend);
            return;
        }
        boolean windowNeedsAck = window.charge(cost(wqe, psns), ends);
        if (ends || demanded || windowNeedsAck || ++packetsSinceAckRequest >= qp.adapter.rules.ackRequestInterval()) {
            view.bth().ackRequest(true);
            packetsSinceAckRequest = 0;
            window.onAckRequested();
            qp.completer.recovery.expectResponseBefore(nextToSend);
        } else {
            window.reserve(cost(wqe, 1));
        }
    }

    /** A READ request takes one PSN for each response that it asks for. */
    private int psnsOfNextPacket(SendWqe wqe) {
        if (wqe.operation != Operation.RDMA_READ_REQUEST) {
            return 1;
        }
        return current == firstUnbegun ? packetsOf(wqe) : (int) (wqe.endPsn() - nextToSend);
    }

    /** An atomic's result may have more room than it needs. */
    private int packetsOf(SendWqe wqe) {
        return wqe.operation.isAtomic() ? 1 : Psn.packets(wqe.length, qp.settings.mtu());
    }

    private long cost(SendWqe wqe, int psns) {
        return psns * PeerWindow.cost(Math.min(wqe.length, qp.settings.mtu()));
    }

    private void traceHold(Hold hold) {
        if (hold != tracedHold && hold != Hold.NONE && hold != Hold.QUEUE_EMPTY) {
            trace(hold, nextToSend);
        }
        tracedHold = hold;
    }

    private void trace(Enum<?> step, long psn) {
        qp.adapter.tracer.step(qp.number(), Role.REQUESTER, step, psn);
    }
}
