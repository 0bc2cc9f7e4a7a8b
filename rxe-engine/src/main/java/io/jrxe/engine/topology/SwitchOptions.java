package io.jrxe.engine.topology;

import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;

/**
 * How a switch queues. Each port has eight queues, and a packet's priority is the top three bits of its DSCP. The highest
 * priority that is not paused goes first. Immutable; each method returns a changed copy.
 */
public final class SwitchOptions {
    public static final int PRIORITIES = 8;

    private static final long MAX_BYTES = 1L << 30;

    /**
     * RED marking. The chance of a mark rises from 0 at a queue of {@code minBytes} to {@code probability} at {@code
     * maxBytes}, and is 1 above that.
     */
    public record Ecn(long minBytes, long maxBytes, double probability) {
        public Ecn {
            requireBytes("ECN's min", minBytes, 0);
            requireBytes("ECN's max", maxBytes, 0);
            if (minBytes > maxBytes) {
                throw new IllegalArgumentException("ECN's min of " + minBytes + " is above its max of " + maxBytes);
            }
            if (!(probability >= 0 && probability <= 1)) {
                throw new IllegalArgumentException("ECN's probability must be 0 to 1");
            }
        }
    }

    private long bufferBytes = 4 << 20;
    private int losslessPriorities;
    private OptionalLong xoffBytes = OptionalLong.empty();
    private OptionalLong headroomBytes = OptionalLong.empty();
    private Optional<Ecn> ecn = Optional.empty();

    private SwitchOptions() {}

    /** A buffer of 4 MiB that drops when it is full, with no PFC and no ECN. */
    public static SwitchOptions defaults() {
        return new SwitchOptions();
    }

    /** The memory that all ports share. */
    public SwitchOptions buffer(long bytes) {
        requireBytes("a switch's buffer", bytes, 8192);
        return with(copy -> copy.bufferBytes = bytes);
    }

    public long buffer() {
        return bufferBytes;
    }

    /** Makes every priority lossless. */
    public SwitchOptions pfc() {
        return with(copy -> copy.losslessPriorities = (1 << PRIORITIES) - 1);
    }

    /** Makes these priorities lossless, and no others. */
    public SwitchOptions pfcOn(int... priorities) {
        SwitchOptions changed = with(copy -> copy.losslessPriorities = 0);
        for (int priority : priorities) {
            changed.losslessPriorities |= 1 << requirePriority(priority);
        }
        return changed;
    }

    public boolean isLossless(int priority) {
        return (losslessPriorities & 1 << requirePriority(priority)) != 0;
    }

    /**
     * Pauses a neighbour when this many of its bytes wait in one priority. By default the threshold is dynamic: a quarter of
     * the buffer that is free.
     */
    public SwitchOptions xoff(long bytes) {
        requireBytes("PFC's xoff", bytes, 0);
        return with(copy -> copy.xoffBytes = OptionalLong.of(bytes));
    }

    public OptionalLong xoff() {
        return xoffBytes;
    }

    /**
     * The memory, beside the shared buffer, that each port has for each lossless priority. It takes what arrives between the
     * decision to pause and its effect. By default it is enough for the port's cable; with less, a lossless priority drops.
     */
    public SwitchOptions headroom(long bytes) {
        requireBytes("PFC's headroom", bytes, 0);
        return with(copy -> copy.headroomBytes = OptionalLong.of(bytes));
    }

    public OptionalLong headroom() {
        return headroomBytes;
    }

    /** Marks ECN-capable packets as they leave, by the length of the queue behind them. See {@link Ecn}. */
    public SwitchOptions ecn(long minBytes, long maxBytes, double probability) {
        return with(copy -> copy.ecn = Optional.of(new Ecn(minBytes, maxBytes, probability)));
    }

    public Optional<Ecn> ecn() {
        return ecn;
    }

    private static int requirePriority(int priority) {
        if (priority < 0 || priority >= PRIORITIES) {
            throw new IllegalArgumentException("a priority must be 0 to 7");
        }
        return priority;
    }

    private static void requireBytes(String what, long bytes, long least) {
        if (bytes < least || bytes > MAX_BYTES) {
            throw new IllegalArgumentException(what + " must be " + least + " bytes to 1 GiB");
        }
    }

    private SwitchOptions with(Consumer<SwitchOptions> change) {
        SwitchOptions copy = new SwitchOptions();
        copy.bufferBytes = bufferBytes;
        copy.losslessPriorities = losslessPriorities;
        copy.xoffBytes = xoffBytes;
        copy.headroomBytes = headroomBytes;
        copy.ecn = ecn;
        change.accept(copy);
        return copy;
    }
}
