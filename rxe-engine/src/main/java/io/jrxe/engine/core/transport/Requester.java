package io.jrxe.engine.core.transport;

import io.jrxe.engine.core.Packet;
import io.jrxe.engine.core.queue.Ring;
import io.jrxe.engine.core.queue.SendWqe;
import io.jrxe.engine.trace.TraceEvent.Role;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.SendWr;
import io.jrxe.wire.Header;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Operation;
import io.jrxe.wire.PacketView;
import io.jrxe.wire.Position;
import io.jrxe.wire.Psn;
import io.jrxe.wire.Service;
import java.util.Objects;

/**
 * Turns the send queue into request packets. It keeps three marks in the stream of PSNs:
 *
 * <pre>
 *   acknowledged   |   in flight   |  to be sent again  |  never sent
 *         oldestUnacknowledged  nextToSend          nextUnused
 * </pre>
 *
 * Going back lowers only {@code nextToSend}, because a resent packet can draw an ACK for anything ever sent.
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
        this.queue = new Ring<>(qp.parts.sendCapacity(), SendWqe::new);
        this.window = new WindowShare(qp);
        this.credits = new Credits(queue);
    }

    void start(int psn) {
        oldestUnacknowledged = psn;
        nextToSend = psn;
        nextUnused = psn;
    }

    SendWqe enqueue(SendWr request, boolean signalAll) {
        SendWqe wqe = queue.add();
        wqe.set(request, signalAll);
        credits.onPosted(wqe);
        return wqe;
    }

    /** Builds the next request packet, unless something holds it back. */
    boolean transmit(Packet packet) {
        Hold hold = hold();
        traceHold(hold);
        if (hold != Hold.NONE) {
            window.setWaiting(hold == Hold.PEER_WINDOW);
            return false;
        }
        SendWqe wqe = queue.get(current);
        if (current == firstUnbegun && !begin(wqe)) {
            return stopAtLocalFault(wqe);
        }
        if (wqe.needsResponse()) {
            buildReadOrAtomic(wqe, packet);
        } else if (!buildSendOrWrite(wqe, packet)) {
            return stopAtLocalFault(wqe);
        }
        onSent(wqe, packet.view());
        return true;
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
            if (wqe.fenced && outstandingReadsAndAtomics > 0) {
                return Hold.FENCE;
            }
            // The only place where max_rd_atomic matters. It stalls the whole queue, as order must be kept.
            if (wqe.needsResponse() && outstandingReadsAndAtomics >= qp.settings.maxRdAtomic()) {
                return Hold.MAX_RD_ATOMIC;
            }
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
        if (nextToSend <= psn) {
            nextToSend = psn;
            current = psn == wqe.endPsn() ? queue.head() + 1 : queue.head();
        }
        if (psn == wqe.endPsn() && wqe.needsResponse()) {
            outstandingReadsAndAtomics--;
        }
        if (current != queue.tail()) {
            qp.schedule();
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

    /** Checks a message's memory and gives it its PSNs. */
    private boolean begin(SendWqe wqe) {
        if (!wqe.memory.prepare(qp.parts.domain(), wqe.needsResponse() ? Access.LOCAL_WRITE : null)) {
            return false;
        }
        wqe.firstPsn = nextToSend;
        wqe.packets = Psn.packets(wqe.length, qp.settings.mtu());
        firstUnbegun++;
        if (wqe.needsResponse()) {
            outstandingReadsAndAtomics++;
        }
        return true;
    }

    private void buildReadOrAtomic(SendWqe wqe, Packet packet) {
        PacketView view = qp.begin(packet, Opcode.of(Service.RC, wqe.operation, Position.ONLY, false), nextToSend, 0);
        if (wqe.operation.isAtomic()) {
            view.atomicEth().set(wqe.remoteAddress, wqe.remoteKey, wqe.swapOrAdd, wqe.compare);
        } else {
            // A resumed READ asks only for what is missing, with PSN, address and length in step.
            long offset = offsetOfNextPacket(wqe);
            view.reth().set(wqe.remoteAddress + offset, wqe.remoteKey, wqe.length - offset);
        }
    }

    private boolean buildSendOrWrite(SendWqe wqe, Packet packet) {
        long offset = offsetOfNextPacket(wqe);
        Position position = Position.of(nextToSend == wqe.firstPsn, nextToSend + 1 == wqe.endPsn());
        Opcode opcode = Opcode.of(Service.RC, wqe.operation, position, wqe.hasImmediate);
        PacketView view = qp.begin(packet, opcode, nextToSend, (int) Math.min(qp.settings.mtu(), wqe.length - offset));
        view.bth().solicitedEvent(wqe.solicited && wqe.takesReceive() && position.ends());
        if (opcode.has(Header.RETH)) {
            view.reth().set(wqe.remoteAddress, wqe.remoteKey, wqe.length);
        }
        if (opcode.has(Header.IMMDT)) {
            view.immediateData(wqe.immediate);
        }
        return wqe.gather(qp.parts.domain(), offset, view);
    }

    /** Moves the marks past a packet, and decides whether it asks for an acknowledgement. */
    private void onSent(SendWqe wqe, PacketView view) {
        boolean resent = nextToSend < nextUnused;
        trace(resent ? Step.RESEND_REQUEST : Step.SEND_REQUEST, nextToSend);
        if (resent) {
            qp.adapter.counters.increment(Counter.RETRANSMITTED_PKTS);
        }
        boolean probe = Objects.requireNonNull(view.opcode()).takesReceive() && credits.probes(wqe, nextToSend);
        int psns = psnsOfNextPacket(wqe);
        nextToSend += psns;
        nextUnused = Math.max(nextUnused, nextToSend);
        boolean ends = nextToSend == wqe.endPsn();
        if (ends) {
            current++;
        }
        boolean windowNeedsAck = window.charge(cost(wqe, psns), ends);
        if (ends || probe || windowNeedsAck || ++packetsSinceAckRequest >= qp.adapter.rules.ackRequestInterval()) {
            view.bth().ackRequest(true);
            packetsSinceAckRequest = 0;
            window.onAckRequested();
            qp.completer.recovery.expectResponseBefore(nextToSend);
        } else {
            window.reserve(cost(wqe, 1));
        }
    }

    private boolean stopAtLocalFault(SendWqe wqe) {
        wqe.localFault = wqe.memory.problem();
        window.setWaiting(false);
        qp.completer.reportLocalFault();
        return false;
    }

    private long offsetOfNextPacket(SendWqe wqe) {
        return (nextToSend - wqe.firstPsn) * qp.settings.mtu();
    }

    /** A READ request takes one PSN for each response that it asks for. */
    private int psnsOfNextPacket(SendWqe wqe) {
        if (wqe.operation != Operation.RDMA_READ_REQUEST) {
            return 1;
        }
        return current == firstUnbegun ? Psn.packets(wqe.length, qp.settings.mtu()) : (int) (wqe.endPsn() - nextToSend);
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
