package io.jrxe.verbs;

import java.nio.ByteBuffer;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;

/**
 * {@code ibv_send_wr}. Immutable, so it can be posted again and again; the option methods return a changed copy.
 *
 * <p>As in libibverbs, success is reported only for a {@link #signaled} request, or on a QP made with {@link
 * QpInit#signalAll}. The memory that it names must stay unchanged until it completes, except for inline data.
 */
public final class SendWr {
    private static final RemoteAddress NOWHERE = new RemoteAddress(0, 0);

    /** The part that no option changes. */
    private record Body(
            WrOpcode opcode,
            List<Sge> sges,
            Optional<ByteBuffer> inline,
            RemoteAddress remote,
            long compareOrAdd,
            long swap) {}

    private final long wrId;
    private final Body body;
    private final Set<SendFlag> flags;
    private final OptionalInt immediate;

    private SendWr(long wrId, Body body, Set<SendFlag> flags, OptionalInt immediate) {
        this.wrId = wrId;
        this.body = body;
        this.flags = flags;
        this.immediate = immediate;
    }

    private SendWr(long wrId, Body body) {
        this(wrId, body, Set.of(), OptionalInt.empty());
        Objects.requireNonNull(body.remote, "remote");
    }

    /** Sends the entries' bytes, in order, into the peer's next receive. */
    public static SendWr send(long wrId, Sge... gather) {
        return new SendWr(wrId, new Body(WrOpcode.SEND, List.of(gather), Optional.empty(), NOWHERE, 0, 0));
    }

    /** Sends the buffer's remaining bytes as they are at each post. They need no registration. */
    public static SendWr sendInline(long wrId, ByteBuffer data) {
        return new SendWr(wrId, new Body(WrOpcode.SEND, List.of(), Optional.of(data), NOWHERE, 0, 0));
    }

    public static SendWr write(long wrId, RemoteAddress target, Sge... gather) {
        return new SendWr(wrId, new Body(WrOpcode.RDMA_WRITE, List.of(gather), Optional.empty(), target, 0, 0));
    }

    /** Writes the buffer's remaining bytes as they are at each post. They need no registration. */
    public static SendWr writeInline(long wrId, RemoteAddress target, ByteBuffer data) {
        return new SendWr(wrId, new Body(WrOpcode.RDMA_WRITE, List.of(), Optional.of(data), target, 0, 0));
    }

    public static SendWr read(long wrId, RemoteAddress source, Sge... scatter) {
        return new SendWr(wrId, new Body(WrOpcode.RDMA_READ, List.of(scatter), Optional.empty(), source, 0, 0));
    }

    /** Replaces an aligned remote word with {@code swap} if it equals {@code compare}. The eight-byte result gets its old value. */
    public static SendWr compareSwap(long wrId, RemoteAddress word, long compare, long swap, Sge result) {
        return new SendWr(
                wrId, new Body(WrOpcode.ATOMIC_CMP_AND_SWP, List.of(result), Optional.empty(), word, compare, swap));
    }

    /** Adds to an aligned remote word. The eight-byte result gets its old value. */
    public static SendWr fetchAdd(long wrId, RemoteAddress word, long add, Sge result) {
        return new SendWr(
                wrId, new Body(WrOpcode.ATOMIC_FETCH_AND_ADD, List.of(result), Optional.empty(), word, add, 0));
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
        if (body.opcode != WrOpcode.SEND && body.opcode != WrOpcode.RDMA_WRITE) {
            throw new VerbsException(
                    Errno.EINVAL, body.opcode + " cannot carry immediate data; only SEND and RDMA_WRITE can");
        }
        return new SendWr(wrId, body, flags, OptionalInt.of(value));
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

    /** All zeros for a SEND. */
    public RemoteAddress remote() {
        return body.remote;
    }

    public long compareOrAdd() {
        return body.compareOrAdd;
    }

    public long swap() {
        return body.swap;
    }

    public boolean has(SendFlag flag) {
        return flags.contains(flag);
    }

    public OptionalInt immediate() {
        return immediate;
    }

    @Override
    public String toString() {
        return body.opcode + " wr_id " + wrId + " " + (body.inline.isPresent() ? "inline" : body.sges) + " " + flags;
    }

    private SendWr with(SendFlag flag) {
        Set<SendFlag> more = EnumSet.of(flag);
        more.addAll(flags);
        return new SendWr(wrId, body, more, immediate);
    }
}
