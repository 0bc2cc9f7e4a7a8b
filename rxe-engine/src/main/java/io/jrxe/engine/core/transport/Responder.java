package io.jrxe.engine.core.transport;

import io.jrxe.engine.core.Packet;
import io.jrxe.engine.core.memory.Domain;
import io.jrxe.engine.core.memory.Region;
import io.jrxe.engine.core.queue.Completion;
import io.jrxe.engine.core.queue.ReceiveWqe;
import io.jrxe.engine.trace.TraceEvent.Role;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.Limit;
import io.jrxe.verbs.WcOpcode;
import io.jrxe.verbs.WcStatus;
import io.jrxe.wire.AtomicEthView;
import io.jrxe.wire.Header;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Operation;
import io.jrxe.wire.PacketView;
import io.jrxe.wire.Psn;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Checks and executes request packets, each exactly once and in PSN order. A refused packet never advances the expected
 * PSN. What goes back on the wire is left to {@link ResponseSender}.
 */
final class Responder {
    private enum Step {
        CHECK_SEQUENCE,
        CHECK_OPCODE_ORDER,
        CHECK_OPERATION,
        CHECK_RESOURCES,
        CHECK_LENGTH,
        EXECUTE_SEND,
        EXECUTE_WRITE,
        EXECUTE_READ,
        EXECUTE_ATOMIC,
        COMPLETE,
        REPLAY,
        NAK_SEQUENCE_ERROR,
        NAK_RECEIVER_NOT_READY,
        DONE
    }

    final InboundMessage message = new InboundMessage();
    final ResponderRing ring;
    final ResponseSender responses;

    private final QueuePairContext qp;
    private long expectedPsn;
    private long newestPsnBeforeReads;
    private int msn;

    /** A NAK has asked for the expected PSN, and it has not come since. */
    private boolean nakOutstanding;

    Responder(QueuePairContext qp) {
        this.qp = qp;
        this.ring = new ResponderRing(qp);
        this.responses = new ResponseSender(qp, this);
    }

    void start(int psn) {
        expectedPsn = psn;
        newestPsnBeforeReads = psn - 1L;
    }

    void onRequest(Packet packet) {
        PacketView request = packet.view();
        Step step = responses.refusal() == null ? Step.CHECK_SEQUENCE : drop(packet, Counter.DROP_AFTER_FATAL_REQUEST);
        while (step != Step.DONE) {
            qp.adapter.tracer.step(
                    qp.number(), Role.RESPONDER, step, request.bth().psn());
            step = switch (step) {
                case CHECK_SEQUENCE -> checkSequence(packet);
                case CHECK_OPCODE_ORDER -> checkOpcodeOrder(request);
                case CHECK_OPERATION -> checkOperation(request);
                case CHECK_RESOURCES -> checkResources(packet);
                case CHECK_LENGTH -> checkLength(request);
                case EXECUTE_SEND -> executeSend(request);
                case EXECUTE_WRITE -> executeWrite(request);
                case EXECUTE_READ -> executeRead();
                case EXECUTE_ATOMIC -> executeAtomic(request);
                case COMPLETE -> complete(request);
                case REPLAY -> replay(packet);
                case NAK_SEQUENCE_ERROR -> nakSequenceError();
                case NAK_RECEIVER_NOT_READY -> nakReceiverNotReady();
                case DONE -> Step.DONE;
            };
        }
    }

    long expectedPsn() {
        return expectedPsn;
    }

    /** The PSN that an ACK sent now carries. */
    long ackPsn() {
        return qp.adapter.rules.acknowledgesEveryDuplicate() ? newestPsnBeforeReads : expectedPsn - 1;
    }

    int msn() {
        return msn;
    }

    /** The receives for messages after the MSN, which include one that is only partly filled. */
    int credits() {
        return qp.parts.receiveQueue().available() + (message.receive() != null ? 1 : 0);
    }

    /** Completes the receive in use with an error. */
    void failReceive(WcStatus status, String explanation) {
        Completion completion = qp.adapter.completion.set(qp.number(), message.releaseReceive().wrId, WcOpcode.RECV, 0);
        qp.complete(qp.parts.receiveCq(), completion.withFailure(status, explanation), false);
    }

    void flush(String explanation) {
        while (message.receive() != null || message.takeReceive(qp.parts.receiveQueue())) {
            failReceive(WcStatus.WR_FLUSH_ERR, explanation);
        }
    }

    private Step checkSequence(Packet packet) {
        int psn = packet.view().bth().psn();
        return switch (Psn.classify(psn, Psn.of(expectedPsn))) {
            case EXPECTED -> {
                nakOutstanding = false;
                responses.cancelNaks();
                yield Step.CHECK_OPCODE_ORDER;
            }
            case DUPLICATE -> Step.REPLAY;
            case AHEAD -> {
                // A READ of 2 GiB at MTU 256 takes half of all PSNs, so its retry looks as far ahead as behind.
                if (Psn.distance(psn, Psn.of(expectedPsn)) == Psn.WINDOW
                        && (qp.adapter.rules.halfWindowIsDuplicate() || ring.find(expectedPsn - Psn.WINDOW) != null)) {
                    yield Step.REPLAY;
                }
                // One NAK per gap: each further one could cost the requester a retry.
                yield nakOutstanding ? drop(packet, Counter.DROP_AWAITING_RESEND) : Step.NAK_SEQUENCE_ERROR;
            }
        };
    }

    private Step checkOpcodeOrder(PacketView request) {
        Opcode opcode = request.opcode();
        if (opcode == null) {
            return refuse(
                    ResponderFault.UNSUPPORTED_OPERATION,
                    String.format("opcode 0x%02x is reserved", request.bth().opcode()));
        }
        if (message.open && (opcode.position().starts() || opcode.operation() != message.operation)) {
            return refuse(ResponderFault.OPCODE_OUT_OF_ORDER, opcode + " came in the middle of a " + message);
        }
        if (!message.open && !opcode.position().starts()) {
            return refuse(ResponderFault.OPCODE_OUT_OF_ORDER, opcode + " came with no FIRST before it");
        }
        if (!message.open) {
            message.begin(opcode.operation(), request);
        }
        return Step.CHECK_OPERATION;
    }

    private Step checkOperation(PacketView request) {
        if (request.has(Header.IETH)
                || message.operation == Operation.FLUSH
                || message.operation == Operation.ATOMIC_WRITE) {
            return refuse(ResponderFault.UNSUPPORTED_OPERATION, request.opcode() + " is not supported");
        }
        Access right = message.right();
        if (right != null && !qp.settings.access().contains(right)) {
            return refuse(
                    ResponderFault.UNSUPPORTED_OPERATION,
                    message + " needs " + right + ", which is not in qp_access_flags");
        }
        return Step.CHECK_RESOURCES;
    }

    private Step checkResources(Packet packet) {
        if (message.operation.needsResponderResource()) {
            if (!ring.hasRoom()) {
                return ring.mayOverwrite()
                        ? drop(packet, Counter.DROP_RESPONDER_BACKLOG)
                        : refuse(ResponderFault.TOO_MANY_READS_AND_ATOMICS, Diagnosis.noSlot(qp, message));
            }
            if (message.operation.isAtomic() && (message.address & 7) != 0) {
                return refuse(ResponderFault.MISALIGNED_ATOMIC, message + " is not aligned to 8 bytes");
            }
        } else if (opcode(packet.view()).takesReceive() && !message.takeReceive(qp.parts.receiveQueue())) {
            return Step.NAK_RECEIVER_NOT_READY;
        }
        return Step.CHECK_LENGTH;
    }

    private Step checkLength(PacketView request) {
        String problem =
                RequestLengths.problem(request, message, qp.settings.mtu(), qp.adapter.limits.get(Limit.MAX_MSG_SZ));
        if (problem != null) {
            return refuse(ResponderFault.WRONG_LENGTH, problem);
        }
        return switch (message.operation) {
            case SEND -> Step.EXECUTE_SEND;
            case RDMA_WRITE -> Step.EXECUTE_WRITE;
            case RDMA_READ_REQUEST -> Step.EXECUTE_READ;
            default -> Step.EXECUTE_ATOMIC;
        };
    }

    private Step executeSend(PacketView request) {
        ReceiveWqe receive = Objects.requireNonNull(message.receive());
        boolean last = opcode(request).position().ends();
        long total = message.received + request.payloadLength();
        if (total > receive.memory.length()) {
            return refuse(ResponderFault.RECEIVE_TOO_SMALL, Diagnosis.receiveTooSmall(receive, total, last));
        }
        Domain domain = qp.parts.domain();
        if (!receive.memory.scatter(
                        domain, message.received, request.buffer(), request.payloadOffset(), request.payloadLength())
                || (last && !receive.memory.finish(domain, total))) {
            return refuse(
                    ResponderFault.BAD_RECEIVE_MEMORY,
                    "SEND cannot use the memory of receive wr_id " + receive.wrId + ": " + receive.memory.problem());
        }
        return Step.COMPLETE;
    }

    /** The whole range is checked at every packet: nothing is written if its end is bad, or once its key is gone. */
    private Step executeWrite(PacketView request) {
        if (message.length == 0) {
            return Step.COMPLETE; // it touches no memory, so its key is not looked at
        }
        Region region = findRegion();
        if (region == null) {
            return refuseAccess(ResponderFault.ACCESS_VIOLATION);
        }
        if (!region.write(
                        message.address + message.received,
                        request.buffer(),
                        request.payloadOffset(),
                        request.payloadLength())
                || (opcode(request).position().ends() && !region.memory().flush())) {
            return refuseAccess(ResponderFault.UNREACHABLE_MEMORY);
        }
        return Step.COMPLETE;
    }

    /** Only takes a slot. The data is read as each response packet leaves. */
    private Step executeRead() {
        if (message.length > 0 && findRegion() == null) {
            return refuseAccess(ResponderFault.ACCESS_VIOLATION);
        }
        takeSlot(Psn.packets(message.length, qp.settings.mtu()));
        return Step.DONE;
    }

    private Step executeAtomic(PacketView request) {
        Region region = findRegion();
        if (region == null) {
            return refuseAccess(ResponderFault.ACCESS_VIOLATION);
        }
        ByteBuffer word = qp.adapter.word.order(region.memory().order());
        if (!region.memory().flush() || !region.read(message.address, word, 0, Long.BYTES)) {
            return refuseAccess(ResponderFault.UNREACHABLE_MEMORY);
        }
        long original = word.getLong(0);
        AtomicEthView operands = request.atomicEth();
        boolean adds = message.operation == Operation.FETCH_ADD;
        if (adds || original == operands.compare()) {
            word.putLong(0, adds ? original + operands.swapOrAdd() : operands.swapOrAdd());
            if (!region.write(message.address, word, 0, Long.BYTES)
                    || !region.memory().flush()) {
                return refuseAccess(ResponderFault.UNREACHABLE_MEMORY);
            }
        }
        newestPsnBeforeReads = expectedPsn;
        takeSlot(1).originalValue = original;
        return Step.DONE;
    }

    private ResponderSlot takeSlot(int packets) {
        msn++;
        ResponderSlot slot = ring.take(message, expectedPsn, packets, msn);
        expectedPsn += packets;
        responses.onSlotTaken();
        return slot;
    }

    /** Accounts for an executed SEND or WRITE packet. */
    private Step complete(PacketView request) {
        message.received += request.payloadLength();
        message.open = !opcode(request).position().ends();
        if (!message.open) {
            if (message.receive() != null && !completeReceive(request)) {
                return Step.DONE; // the completion is lost, so the message must not be acknowledged
            }
            msn++;
        }
        newestPsnBeforeReads = expectedPsn++;
        if (request.bth().ackRequest()) {
            responses.oweAck();
        }
        return Step.DONE;
    }

    private boolean completeReceive(PacketView request) {
        WcOpcode opcode = message.operation == Operation.SEND ? WcOpcode.RECV : WcOpcode.RECV_RDMA_WITH_IMM;
        Completion completion =
                qp.adapter.completion.set(qp.number(), message.releaseReceive().wrId, opcode, message.received);
        if (request.has(Header.IMMDT)) {
            completion.withImmediate(request.immediateData());
        }
        qp.adapter.counters.increment(Counter.RDMA_RECVS);
        return qp.complete(qp.parts.receiveCq(), completion, request.bth().solicitedEvent());
    }

    /** A duplicate changes neither the expected PSN nor the MSN, and never draws a NAK. */
    private Step replay(Packet packet) {
        PacketView request = packet.view();
        Opcode opcode = request.opcode();
        qp.adapter.counters.increment(Counter.DUPLICATE_REQUEST);
        if (opcode == null) {
            return drop(packet, Counter.DROP_BAD_DUPLICATE);
        }
        if (!opcode.operation().needsResponderResource()) {
            if (request.bth().ackRequest() || qp.adapter.rules.acknowledgesEveryDuplicate()) {
                responses.oweAck();
            }
            return Step.DONE;
        }
        long psn = Psn.atOrBefore(expectedPsn, request.bth().psn());
        ResponderSlot slot = ring.find(psn);
        if (slot == null) {
            return drop(packet, Counter.DROP_DUPLICATE_WITHOUT_SLOT);
        }
        if (!slot.matches(request, psn, qp.settings.mtu())) {
            return drop(packet, Counter.DROP_BAD_DUPLICATE);
        }
        ring.replay(slot, psn, request.has(Header.RETH) ? request.reth().length() : Long.BYTES);
        responses.onReplay(slot);
        return Step.DONE;
    }

    private Step nakSequenceError() {
        qp.adapter.counters.increment(Counter.OUT_OF_SEQ_REQUEST);
        nakOutstanding = true;
        responses.oweSequenceNak();
        return Step.DONE;
    }

    private Step nakReceiverNotReady() {
        qp.adapter.counters.increment(Counter.SEND_RNR_ERR);
        nakOutstanding = qp.adapter.rules.silentAfterRnrNak();
        responses.oweRnrNak();
        return Step.DONE;
    }

    private @Nullable Region findRegion() {
        return qp.parts.domain().find(message.key, message.address, message.length, message.right());
    }

    private Step refuseAccess(ResponderFault fault) {
        return refuse(
                fault,
                message + " "
                        + qp.parts.domain().whyNot(message.key, message.address, message.length, message.right()));
    }

    private Step refuse(ResponderFault fault, String explanation) {
        responses.refuse(new Refusal(fault, expectedPsn, message.receive() != null, explanation));
        return Step.DONE;
    }

    private Step drop(Packet packet, Counter reason) {
        qp.adapter.drop(packet, reason);
        return Step.DONE;
    }

    private static Opcode opcode(PacketView request) {
        return Objects.requireNonNull(request.opcode());
    }
}
