package io.jrxe.engine.core.transport;

import io.jrxe.engine.core.Packet;
import io.jrxe.engine.core.memory.Region;
import io.jrxe.engine.trace.TraceEvent.Role;
import io.jrxe.verbs.Counter;
import io.jrxe.wire.Header;
import io.jrxe.wire.Icrc;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Operation;
import io.jrxe.wire.PacketView;
import io.jrxe.wire.Position;
import io.jrxe.wire.Psn;
import io.jrxe.wire.Syndrome;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Sends what the responder owes, in PSN order: READ and atomic responses from the ring, and then one ACK or NAK. Each
 * response acknowledges all that came before it, so however many ACKs fall due while the link is busy, one is sent.
 */
final class ResponseSender {
    private static final int MAX_PARTING_ACKS = 65_536;

    private final QueuePairContext qp;
    private final Responder responder;
    private final ResponderRing ring;

    private boolean ackOwed;
    private boolean rnrNakOwed;
    private boolean sequenceNakOwed;
    private @Nullable Refusal refusal;

    ResponseSender(QueuePairContext qp, Responder responder) {
        this.qp = qp;
        this.responder = responder;
        this.ring = responder.ring;
    }

    void oweAck() {
        ackOwed = true;
        qp.schedule();
    }

    void oweRnrNak() {
        rnrNakOwed = true;
        qp.schedule();
    }

    void oweSequenceNak() {
        sequenceNakOwed = true;
        qp.schedule();
    }

    /** The packet that they would ask for has come. */
    void cancelNaks() {
        rnrNakOwed = false;
        sequenceNakOwed = false;
    }

    /** The new slot's response will stand in for any ACK still owed. */
    void onSlotTaken() {
        ackOwed = false;
        qp.schedule();
    }

    void onReplay(ResponderSlot slot) {
        qp.pacer.onLoss(slot.packets);
        qp.schedule();
    }

    /** Earlier responses still leave. Then the NAK does, and only then does the QP enter ERR. */
    void refuse(Refusal refusal) {
        qp.adapter.tracer.step(qp.number(), Role.RESPONDER, refusal.fault(), refusal.psn());
        this.refusal = refusal;
        qp.schedule();
    }

    @Nullable
    Refusal refusal() {
        return refusal;
    }

    boolean hasOnlyAnAck() {
        return ackOwed && !owesMoreThanAnAck();
    }

    boolean owesAnything() {
        return ackOwed || owesMoreThanAnAck();
    }

    boolean transmit(Packet packet) {
        if (!owesAnything() || qp.adapter.isStalled(qp.number())) {
            return false;
        }
        if (ring.owesResponse()) {
            ResponderSlot slot = ring.nextToAnswer();
            return slot.operation.isAtomic() ? sendAtomicResult(slot, packet) : sendReadData(slot, packet);
        }
        if (refusal != null) {
            sendFatalNak(refusal, packet);
        } else if (rnrNakOwed) {
            rnrNakOwed = false;
            acknowledge(packet, responder.expectedPsn(), Syndrome.rnrNak(qp.settings.minRnrTimer()), responder.msn());
        } else if (sequenceNakOwed) {
            sequenceNakOwed = false;
            acknowledge(packet, responder.expectedPsn(), Syndrome.PSN_SEQUENCE_ERROR, responder.msn());
        } else {
            acknowledge(packet, responder.ackPsn(), ackSyndrome(), responder.msn());
        }
        return true;
    }

    /** An application may close a QP as soon as it has its last receive. Hardware would have sent the ACK by then. */
    void stop() {
        Packet packet = hasOnlyAnAck()
                ? new Packet(ByteBuffer.allocate(opcodeOf(Operation.ACKNOWLEDGE).headersLength() + Icrc.LENGTH))
                : null;
        if (packet != null && transmit(packet)) {
            qp.adapter.sendReadyMade(packet, MAX_PARTING_ACKS);
        }
    }

    private boolean owesMoreThanAnAck() {
        return ring.owesResponse() || rnrNakOwed || sequenceNakOwed || refusal != null;
    }

    private boolean sendAtomicResult(ResponderSlot slot, Packet packet) {
        PacketView view = qp.route.begin(packet, opcodeOf(Operation.ATOMIC_ACKNOWLEDGE), slot.firstPsn, 0);
        view.aeth().set(ackSyndrome(), msnOf(slot));
        view.originalValue(slot.originalValue);
        ring.onPacketSent(slot);
        return true;
    }

    private boolean sendReadData(ResponderSlot slot, Packet packet) {
        if (!qp.pacer.admitsResponse(slot.packets)) {
            return false;
        }
        Position position = slot.nextPosition(qp.adapter.rules.replayResumesMidMessage());
        Opcode opcode = Opcode.of(qp.service, Operation.RDMA_READ_RESPONSE, position, false);
        PacketView view = qp.route.begin(
                packet, opcode, slot.firstPsn + slot.nextPacket(), slot.nextPayloadLength(qp.settings.mtu()));
        if (opcode.has(Header.AETH)) {
            view.aeth().set(ackSyndrome(), msnOf(slot));
        }
        if (view.payloadLength() > 0) {
            // The key is checked and the memory read afresh for each packet, replays included.
            Region region = slot.findRegion(qp);
            if (region == null) {
                return failRead(slot, ResponderFault.ACCESS_VIOLATION, packet);
            }
            long address = slot.address + (long) slot.nextPacket() * qp.settings.mtu();
            if ((slot.isAtStart() && !region.memory().flush())
                    || !region.readOn(
                            address,
                            slot.address + slot.length - address,
                            view.buffer(),
                            view.payloadOffset(),
                            view.payloadLength())) {
                return failRead(slot, ResponderFault.UNREACHABLE_MEMORY, packet);
            }
        }
        ring.onPacketSent(slot);
        return true;
    }

    /** A NAK takes the place of the packet that could not be read. A mere duplicate may get silence instead. */
    private boolean failRead(ResponderSlot slot, ResponderFault fault, Packet packet) {
        if (slot.isReplaying() && !qp.adapter.rules.refusesUnreadableReplay()) {
            qp.adapter.counters.increment(Counter.DROP_BAD_DUPLICATE);
            ring.abandonReplay(slot);
            return transmit(packet);
        }
        String explanation = Diagnosis.unreadable(qp, slot, slot.isReplaying());
        Refusal midRead = new Refusal(fault, slot.firstPsn + slot.nextPacket(), false, explanation);
        refuse(midRead);
        sendFatalNak(midRead, packet);
        return true;
    }

    private void sendFatalNak(Refusal refusal, Packet packet) {
        ResponderFault.Outcome outcome = qp.adapter.rules.outcomeOf(refusal.fault());
        qp.adapter.counters.increment(outcome.counter());
        acknowledge(packet, refusal.psn(), outcome.syndrome(), responder.msn());
        String cause = "it refused the request at PSN " + Psn.of(refusal.psn()) + ": " + refusal.explanation();
        if (refusal.blamesReceive() && responder.message.receive() != null) {
            responder.failReceive(outcome.receiveStatus(), refusal.explanation());
            qp.fail(cause);
        } else {
            qp.failWithEvent(refusal.fault().event(), cause);
        }
    }

    private void acknowledge(Packet packet, long psn, int syndrome, int msn) {
        ackOwed = false;
        qp.route.begin(packet, opcodeOf(Operation.ACKNOWLEDGE), psn, 0).aeth().set(syndrome, msn);
    }

    private Opcode opcodeOf(Operation response) {
        return Opcode.of(qp.service, response, Position.ONLY, false);
    }

    private int ackSyndrome() {
        return qp.adapter.rules.usesCredits() && qp.ownsReceives()
                ? Syndrome.ack(responder.credits())
                : Syndrome.ACK_WITHOUT_CREDITS;
    }

    /** A first response counts messages up to its own. A replay carries the present count. */
    private int msnOf(ResponderSlot slot) {
        return slot.isReplaying() ? responder.msn() : slot.msn;
    }
}
