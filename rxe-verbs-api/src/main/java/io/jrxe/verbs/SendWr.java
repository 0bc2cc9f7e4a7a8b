package io.jrxe.verbs;

import java.nio.ByteBuffer;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * {@code ibv_send_wr}. Immutable, so it can be posted again and again; the option methods return a changed copy.
 *
 * <p>As in libibverbs, success is reported only for a {@link #signaled} request, or on a QP made with {@link
 * QpInit#signalAll}. The memory that it names must stay unchanged until it completes, except for inline data.
 */
public final class SendWr {
    private static final RemoteAddress NOWHERE = new RemoteAddress(0, 0);

    /** What only some opcodes have: an {@link Atomic}, {@link Flush}, {@link Bind} or {@link FastRegistration}. */
    public interface Operands {}

    /** The operands of an atomic. A fetch-add has {@code swap} 0. */
    public record Atomic(long compareOrAdd, long swap) implements Operands {}

    /** The operands of a FLUSH. */
    public record Flush(long length, boolean wholeRegion, Set<Access> placement) implements Operands {
        public Flush {
            placement = Set.copyOf(placement);
            if (placement.isEmpty()
                    || !Set.of(Access.FLUSH_GLOBAL, Access.FLUSH_PERSISTENT).containsAll(placement)) {
                throw new VerbsException(
                        Errno.EINVAL, "a FLUSH needs FLUSH_GLOBAL, FLUSH_PERSISTENT or both, not " + placement);
            }
            if (length < 0 || length > 0xFFFF_FFFFL) {
                throw new VerbsException(Errno.EINVAL, "FLUSH length " + length + " is outside 0..4294967295");
            }
        }
    }

    /** The operands of a bind. */
    public record Bind(MemoryWindow window, int tag, WindowBinding binding) implements Operands {
        public Bind {
            Objects.requireNonNull(window, "window");
            Objects.requireNonNull(binding, "binding");
            if (tag < 0 || tag > 0xFF) {
                throw new VerbsException(Errno.EINVAL, "key tag " + tag + " is outside 0..255");
            }
        }
    }

    /** The part that no option changes. */
    private record Body(
            WrOpcode opcode,
            List<Sge> sges,
            Optional<ByteBuffer> inline,
            RemoteAddress remote,
            Optional<Operands> operands) {}

    private final long wrId;
    private final Body body;
    private final Set<SendFlag> flags;
    private final OptionalInt immediate;
    private final OptionalInt invalidateKey;
    private final Optional<UdDestination> destination;
    private final OptionalInt srqNumber;

    private SendWr(
            long wrId,
            Body body,
            Set<SendFlag> flags,
            OptionalInt immediate,
            OptionalInt invalidateKey,
            Optional<UdDestination> destination,
            OptionalInt srqNumber) {
        this.wrId = wrId;
        this.body = body;
        this.flags = flags;
        this.immediate = immediate;
        this.invalidateKey = invalidateKey;
        this.destination = destination;
        this.srqNumber = srqNumber;
    }

    /** Sends the entries' bytes, in order, into the peer's next receive. */
    public static SendWr send(long wrId, Sge... gather) {
        return of(wrId, WrOpcode.SEND, List.of(gather), null, NOWHERE, null);
    }

    /** Sends the buffer's remaining bytes as they are at each post. They need no registration. */
    public static SendWr sendInline(long wrId, ByteBuffer data) {
        return of(wrId, WrOpcode.SEND, List.of(), Objects.requireNonNull(data), NOWHERE, null);
    }

    public static SendWr write(long wrId, RemoteAddress target, Sge... gather) {
        return of(wrId, WrOpcode.RDMA_WRITE, List.of(gather), null, target, null);
    }

    /** Writes the buffer's remaining bytes as they are at each post. They need no registration. */
    public static SendWr writeInline(long wrId, RemoteAddress target, ByteBuffer data) {
        return of(wrId, WrOpcode.RDMA_WRITE, List.of(), Objects.requireNonNull(data), target, null);
    }

    public static SendWr read(long wrId, RemoteAddress source, Sge... scatter) {
        return of(wrId, WrOpcode.RDMA_READ, List.of(scatter), null, source, null);
    }

    /** Replaces an aligned remote word with {@code swap} if it equals {@code compare}. The eight-byte result gets its old value. */
    public static SendWr compareSwap(long wrId, RemoteAddress word, long compare, long swap, Sge result) {
        return compareSwap(wrId, word, compare, swap, List.of(result));
    }

    /** The same, with the result scattered over several entries. */
    public static SendWr compareSwap(long wrId, RemoteAddress word, long compare, long swap, List<Sge> result) {
        return of(wrId, WrOpcode.ATOMIC_CMP_AND_SWP, List.copyOf(result), null, word, new Atomic(compare, swap));
    }

    /** Adds to an aligned remote word. The eight-byte result gets its old value. */
    public static SendWr fetchAdd(long wrId, RemoteAddress word, long add, Sge result) {
        return fetchAdd(wrId, word, add, List.of(result));
    }

    /** The same, with the result scattered over several entries. */
    public static SendWr fetchAdd(long wrId, RemoteAddress word, long add, List<Sge> result) {
        return of(wrId, WrOpcode.ATOMIC_FETCH_AND_ADD, List.copyOf(result), null, word, new Atomic(add, 0));
    }

    /** Stores the buffer's eight remaining bytes, as they are at each post, in an aligned remote word, all at once. */
    public static SendWr atomicWrite(long wrId, RemoteAddress word, ByteBuffer data) {
        return of(wrId, WrOpcode.ATOMIC_WRITE, List.of(), Objects.requireNonNull(data), word, null);
    }

    /** Completes when earlier WRITEs to the range have their placement: {@code FLUSH_GLOBAL}, {@code FLUSH_PERSISTENT} or both. */
    public static SendWr flush(long wrId, RemoteAddress start, long length, Access... placement) {
        return of(
                wrId, WrOpcode.FLUSH, List.of(), null, start, new Flush(length, false, Set.copyOf(List.of(placement))));
    }

    /** The same for the whole region that the key names. */
    public static SendWr flushRegion(long wrId, RemoteAddress region, Access... placement) {
        return of(wrId, WrOpcode.FLUSH, List.of(), null, region, new Flush(0, true, Set.copyOf(List.of(placement))));
    }

    /** Binds a free type 2 window to the posting QP, with the key {@code window.rkey(tag)}, before later work starts. */
    public static SendWr bindMw(long wrId, MemoryWindow window, int tag, WindowBinding binding) {
        return of(wrId, WrOpcode.BIND_MW, List.of(), null, NOWHERE, new Bind(window, tag, binding));
    }

    /** Gives a free fast region of the QP's protection domain its memory and key, before later work starts. */
    public static SendWr regMr(long wrId, FastRegistration registration) {
        return of(wrId, WrOpcode.REG_MR, List.of(), null, NOWHERE, Objects.requireNonNull(registration));
    }

    /** Frees a fast region or type 2 window of this device before later work starts. If {@link #fenced}, all earlier work completes first. */
    public static SendWr localInvalidate(long wrId, int key) {
        SendWr plain = of(wrId, WrOpcode.LOCAL_INV, List.of(), null, NOWHERE, null);
        return new SendWr(
                wrId,
                plain.body,
                plain.flags,
                plain.immediate,
                OptionalInt.of(key),
                plain.destination,
                plain.srqNumber);
    }

    /** Asks for a completion on success too. */
    public SendWr signaled() {
        return with(SendFlag.SIGNALED);
    }

    /** Holds this request back until all earlier READs and atomics have completed. */
    public SendWr fenced() {
        return with(SendFlag.FENCE);
    }

    /** Makes the peer's receive count as solicited; see {@link CompletionQueue#requestNotify}. */
    public SendWr solicited() {
        return with(SendFlag.SOLICITED);
    }

    /** Adds 32 bits for the peer's completion to a SEND or WRITE. A WRITE then takes one of the peer's receives. */
    public SendWr withImmediate(int value) {
        require(
                body.opcode == WrOpcode.SEND || body.opcode == WrOpcode.RDMA_WRITE,
                "cannot carry immediate data; only SEND and RDMA_WRITE can");
        require(invalidateKey.isEmpty(), "cannot carry both immediate data and a key to invalidate");
        return new SendWr(wrId, body, flags, OptionalInt.of(value), invalidateKey, destination, srqNumber);
    }

    /** Makes a SEND free one of the peer's fast regions or type 2 windows before its receive completes. */
    public SendWr withInvalidate(int rkey) {
        require(body.opcode == WrOpcode.SEND, "cannot invalidate a remote key; only SEND can");
        require(immediate.isEmpty(), "cannot carry both immediate data and a key to invalidate");
        return new SendWr(wrId, body, flags, immediate, OptionalInt.of(rkey), destination, srqNumber);
    }

    /** Addresses a SEND for a UD QP. */
    public SendWr to(UdDestination target) {
        require(body.opcode == WrOpcode.SEND, "cannot be a datagram; only SEND can");
        return new SendWr(wrId, body, flags, immediate, invalidateKey, Optional.of(target), srqNumber);
    }

    /** Addresses a request on an XRC initiator. RDMA and atomics need an SRQ too, since it decides the protection domain. */
    public SendWr toSrq(int number) {
        if (number < 0 || number > 0xFF_FFFF) {
            throw new VerbsException(Errno.EINVAL, "SRQ number " + number + " is outside 0..16777215");
        }
        return new SendWr(wrId, body, flags, immediate, invalidateKey, destination, OptionalInt.of(number));
    }

    public long wrId() {
        return wrId;
    }

    public WrOpcode opcode() {
        return body.opcode;
    }

    public List<Sge> sges() {
        return body.sges;
    }

    public Optional<ByteBuffer> inlineData() {
        return body.inline;
    }

    /** All zeros where the opcode names no remote memory. */
    public RemoteAddress remote() {
        return body.remote;
    }

    public Optional<Operands> operands() {
        return body.operands;
    }

    public boolean has(SendFlag flag) {
        return flags.contains(flag);
    }

    public OptionalInt immediate() {
        return immediate;
    }

    /** The peer's key for a SEND, and this device's for a local invalidation. */
    public OptionalInt invalidateKey() {
        return invalidateKey;
    }

    public Optional<UdDestination> destination() {
        return destination;
    }

    public OptionalInt remoteSrqNumber() {
        return srqNumber;
    }

    @Override
    public String toString() {
        return body.opcode + " wr_id " + wrId + " " + (body.inline.isPresent() ? "inline" : body.sges) + " " + flags;
    }

    private static SendWr of(
            long wrId,
            WrOpcode opcode,
            List<Sge> sges,
            @Nullable ByteBuffer inline,
            RemoteAddress remote,
            @Nullable Operands operands) {
        Body body = new Body(
                opcode,
                sges,
                Optional.ofNullable(inline),
                Objects.requireNonNull(remote, "remote"),
                Optional.ofNullable(operands));
        return new SendWr(
                wrId, body, Set.of(), OptionalInt.empty(), OptionalInt.empty(), Optional.empty(), OptionalInt.empty());
    }

    private SendWr with(SendFlag flag) {
        Set<SendFlag> more = EnumSet.of(flag);
        more.addAll(flags);
        return new SendWr(wrId, body, more, immediate, invalidateKey, destination, srqNumber);
    }

    private void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new VerbsException(Errno.EINVAL, body.opcode + " " + otherwise);
        }
    }
}
