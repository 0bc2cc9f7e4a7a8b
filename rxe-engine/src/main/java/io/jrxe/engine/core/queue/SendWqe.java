package io.jrxe.engine.core.queue;

import io.jrxe.engine.core.memory.Domain;
import io.jrxe.engine.core.memory.ScatterList;
import io.jrxe.verbs.SendFlag;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.WcOpcode;
import io.jrxe.wire.Operation;
import io.jrxe.wire.PacketView;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A posted send work request, and what the requester has made of it. */
public final class SendWqe {
    private static final byte[] NO_BYTES = {};

    public final ScatterList memory = new ScatterList();
    public long wrId;
    public Operation operation = Operation.SEND;
    public long length;
    public boolean signaled;
    public boolean fenced;
    public boolean solicited;
    public boolean hasImmediate;
    public int immediate;
    public long remoteAddress;
    public int remoteKey;
    public long swapOrAdd;
    public long compare;

    /** How many earlier messages took one of the peer's receives. Credits are counted in these. */
    public long receivesBefore;

    /** Set once the message has begun. Inside the engine PSNs do not wrap; the wire gets their low 24 bits. */
    public long firstPsn;

    public int packets;

    /** A local fault, to be reported once all earlier work has finished. */
    public @Nullable String localFault;

    private boolean inline;
    private byte[] inlineData = NO_BYTES;

    public void set(SendWr request, boolean signalAll) {
        wrId = request.wrId();
        operation = switch (request.opcode()) {
            case SEND -> Operation.SEND;
            case RDMA_WRITE -> Operation.RDMA_WRITE;
            case RDMA_READ -> Operation.RDMA_READ_REQUEST;
            case ATOMIC_CMP_AND_SWP -> Operation.COMPARE_SWAP;
            case ATOMIC_FETCH_AND_ADD -> Operation.FETCH_ADD;
        };
        signaled = signalAll || request.has(SendFlag.SIGNALED);
        fenced = request.has(SendFlag.FENCE);
        solicited = request.has(SendFlag.SOLICITED);
        hasImmediate = request.immediate().isPresent();
        immediate = request.immediate().orElse(0);
        remoteAddress = request.remote().address();
        remoteKey = request.remote().rkey();
        swapOrAdd = operation == Operation.COMPARE_SWAP ? request.swap() : request.compareOrAdd();
        compare = operation == Operation.COMPARE_SWAP ? request.compareOrAdd() : 0;
        localFault = null;
        memory.set(request.sges());
        length = memory.length();
        inline = request.inlineData().isPresent();
        if (inline) {
            copyInline(request.inlineData().get());
        }
    }

    /** The PSN after this message's last. */
    public long endPsn() {
        return firstPsn + packets;
    }

    /** Whether only its own response can complete it, as for a READ or atomic. */
    public boolean needsResponse() {
        return operation.needsResponderResource();
    }

    public boolean takesReceive() {
        return operation == Operation.SEND || hasImmediate;
    }

    public WcOpcode completionOpcode() {
        return switch (operation) {
            case RDMA_WRITE -> WcOpcode.RDMA_WRITE;
            case RDMA_READ_REQUEST -> WcOpcode.RDMA_READ;
            case COMPARE_SWAP -> WcOpcode.COMP_SWAP;
            case FETCH_ADD -> WcOpcode.FETCH_ADD;
            default -> WcOpcode.SEND;
        };
    }

    /** Fills a packet's payload from this offset in the message. */
    public boolean gather(Domain domain, long offset, PacketView packet) {
        if (inline) {
            packet.buffer().put(packet.payloadOffset(), inlineData, (int) offset, packet.payloadLength());
            return true;
        }
        return memory.gather(domain, offset, packet.buffer(), packet.payloadOffset(), packet.payloadLength());
    }

    private void copyInline(ByteBuffer data) {
        int count = data.remaining();
        if (inlineData.length < count) {
            inlineData = new byte[count];
        }
        data.get(data.position(), inlineData, 0, count);
        length = count;
    }
}
