package io.jrxe.uverbs.ring;

import io.jrxe.uverbs.abi.Codes;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.AddressHandle;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.MemoryWindow;
import io.jrxe.verbs.QpCapabilities;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.RemoteAddress;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.Sge;
import io.jrxe.verbs.UdDestination;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.WcStatus;
import io.jrxe.verbs.WindowBinding;
import java.nio.ByteBuffer;
import java.util.List;

/** Reads one {@code rxe_send_wqe} as a work request. */
public final class SendSlot {
    /** The objects that a request names by number. Each method throws if there is no such object. */
    public interface Names {
        AddressHandle addressHandle(int number);

        MemoryRegion region(int key);

        MemoryWindow window(int key);
    }

    private static final int WR_ID = 0;
    /** Reserved, and zeroed by the provider when it starts a request. */
    private static final int REMOTE_SRQ = 8;

    private static final int OPCODE = 12;
    private static final int FLAGS = 16;
    private static final int IMMEDIATE_OR_KEY = 20;
    private static final int OPERANDS = 24;
    private static final int LENGTH = 184;
    private static final int SGE_COUNT = 196;
    private static final int DATA = 208;

    private static final int RDMA_WRITE = 0;
    private static final int RDMA_WRITE_WITH_IMM = 1;
    private static final int SEND = 2;
    private static final int SEND_WITH_IMM = 3;
    private static final int RDMA_READ = 4;
    private static final int ATOMIC_CMP_AND_SWP = 5;
    private static final int ATOMIC_FETCH_AND_ADD = 6;
    private static final int LOCAL_INV = 7;
    private static final int BIND_MW = 8;
    private static final int SEND_WITH_INV = 9;
    private static final int FLUSH = 14;
    private static final int ATOMIC_WRITE = 15;

    private static final int FENCE = 1;
    private static final int SIGNALED = 1 << 1;
    private static final int SOLICITED = 1 << 2;
    private static final int INLINE = 1 << 3;
    private static final int HAS_REMOTE_SRQ = 1 << 24;

    /** A QP or SRQ number has 32 bits in a request and 24 on the wire. Linux cuts it (bth_init in rxe_hdr.h). */
    private static final int NUMBER_MASK = 0xFF_FFFF;

    private final SharedRing ring;
    private final int start;
    private final QpCapabilities capabilities;

    SendSlot(SharedRing ring, int start, QpCapabilities capabilities) {
        this.ring = ring;
        this.start = start;
        this.capabilities = capabilities;
    }

    /** The provider writes one SGE, or an atomic write's 8 bytes, whatever the capabilities are. */
    static int sizeFor(QpCapabilities capabilities) {
        return DATA + Math.max(16 * Math.max(1, capabilities.maxSendSge()), capabilities.maxInlineData());
    }

    public long wrId() {
        return u64(WR_ID);
    }

    /** The status with which the request fails if it is malformed. */
    public WcStatus malformedStatus() {
        return u32(OPCODE) == BIND_MW ? WcStatus.MW_BIND_ERR : WcStatus.LOC_QP_OP_ERR;
    }

    /** Inline data stays in the slot, so post the result at once. */
    public SendWr read(QpType type, Names names) {
        int flags = u32(FLAGS);
        int opcode = u32(OPCODE);
        SendWr request = operation(opcode, flags, names);
        if (type == QpType.UD) {
            AddressHandle address = names.addressHandle(u32(OPERANDS + 12));
            request = request.to(new UdDestination(address, u32(OPERANDS) & NUMBER_MASK, u32(OPERANDS + 4)));
        } else if (type == QpType.XRC_SEND && !isLocal(opcode)) {
            // ibv_post_send's number travels in the flags, which is all of a request that the provider copies whole.
            int named = u32(REMOTE_SRQ);
            request = request.toSrq(named != 0 ? named & NUMBER_MASK : flags >>> 8);
        }
        request = (flags & FENCE) != 0 ? request.fenced() : request;
        request = (flags & SIGNALED) != 0 ? request.signaled() : request;
        return (flags & SOLICITED) != 0 ? request.solicited() : request;
    }

    /** Returns false if the request has a number already, or needs none. */
    boolean offerRemoteSrq(int number) {
        boolean wanted = u32(REMOTE_SRQ) == 0 && !isLocal(u32(OPCODE));
        if (wanted) {
            ring.bytes.putInt(start + REMOTE_SRQ, number | HAS_REMOTE_SRQ);
        }
        return wanted;
    }

    private static boolean isLocal(int opcode) {
        return opcode == LOCAL_INV || opcode == BIND_MW;
    }

    private SendWr operation(int opcode, int flags, Names names) {
        return switch (opcode) {
            case SEND -> send(flags);
            case SEND_WITH_IMM -> send(flags).withImmediate(ring.bigEndianInt(start + IMMEDIATE_OR_KEY));
            case SEND_WITH_INV -> send(flags).withInvalidate(u32(IMMEDIATE_OR_KEY));
            case RDMA_WRITE -> write(flags);
            case RDMA_WRITE_WITH_IMM -> write(flags).withImmediate(ring.bigEndianInt(start + IMMEDIATE_OR_KEY));
            case RDMA_READ -> SendWr.read(wrId(), remote(8), scatterList(flags));
            case ATOMIC_CMP_AND_SWP ->
                SendWr.compareSwap(
                        wrId(), remote(24), u64(OPERANDS + 8), u64(OPERANDS + 16), List.of(scatterList(flags)));
            case ATOMIC_FETCH_AND_ADD ->
                SendWr.fetchAdd(wrId(), remote(24), u64(OPERANDS + 8), List.of(scatterList(flags)));
            case ATOMIC_WRITE -> SendWr.atomicWrite(wrId(), remote(8), ring.bytes.slice(start + DATA, Long.BYTES));
            case FLUSH -> flush();
            case LOCAL_INV -> SendWr.localInvalidate(wrId(), u32(IMMEDIATE_OR_KEY));
            case BIND_MW -> bind(names);
            default -> throw malformed("has opcode " + Integer.toUnsignedString(opcode) + ", which the device lacks");
        };
    }

    private SendWr send(int flags) {
        return isInline(flags) ? SendWr.sendInline(wrId(), inlineData()) : SendWr.send(wrId(), scatterList(0));
    }

    private SendWr write(int flags) {
        return isInline(flags)
                ? SendWr.writeInline(wrId(), remote(8), inlineData())
                : SendWr.write(wrId(), remote(8), scatterList(0));
    }

    private SendWr flush() {
        Access[] placement = Codes.access((ring.bytes.get(start + OPERANDS + 16) & 3) << 8);
        return ring.bytes.get(start + OPERANDS + 17) != 0
                ? SendWr.flushRegion(wrId(), remote(12), placement)
                : SendWr.flush(wrId(), remote(12), Integer.toUnsignedLong(u32(LENGTH)), placement);
    }

    private SendWr bind(Names names) {
        MemoryRegion region = names.region(u32(OPERANDS + 16));
        WindowBinding binding = WindowBinding.of(
                region, u64(OPERANDS) - region.address(), u64(OPERANDS + 8), Codes.access(u32(OPERANDS + 28)));
        return SendWr.bindMw(wrId(), names.window(u32(OPERANDS + 20)), u32(OPERANDS + 24) & 0xFF, binding);
    }

    /** {@code ibv_wr_set_inline_data} sets no flag: it leaves a length without SGEs. */
    private boolean isInline(int flags) {
        return (flags & INLINE) != 0 || (u32(SGE_COUNT) == 0 && u32(LENGTH) != 0);
    }

    private ByteBuffer inlineData() {
        return ring.bytes.slice(start + DATA, atMost(LENGTH, capabilities.maxInlineData(), "bytes of inline data"));
    }

    private Sge[] scatterList(int flags) {
        if ((flags & INLINE) != 0) {
            throw malformed("has IBV_SEND_INLINE, which only a SEND or RDMA WRITE may have");
        }
        return ring.scatterList(start + DATA, atMost(SGE_COUNT, capabilities.maxSendSge(), "SGEs"));
    }

    private RemoteAddress remote(int keyOffset) {
        return new RemoteAddress(u64(OPERANDS), u32(OPERANDS + keyOffset));
    }

    private int atMost(int field, int most, String unit) {
        int value = u32(field);
        if (Integer.compareUnsigned(value, most) > 0) {
            throw malformed("has " + Integer.toUnsignedString(value) + " " + unit + ", but the QP takes " + most);
        }
        return value;
    }

    private VerbsException malformed(String problem) {
        return new VerbsException(Errno.EINVAL, "wr_id " + wrId() + " " + problem);
    }

    private int u32(int field) {
        return ring.bytes.getInt(start + field);
    }

    private long u64(int field) {
        return ring.bytes.getLong(start + field);
    }
}
