package io.jrxe.engine.network;

import static io.jrxe.engine.topology.SwitchOptions.PRIORITIES;

import io.jrxe.engine.topology.SwitchOptions;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A switch's packet memory. It decides what is dropped and who is paused.
 *
 * <p>A lossy packet is dropped when the buffer is full. A lossless one is charged to the port that it came in by. When that
 * port's account passes the threshold, the neighbour is paused, and what is still on its way goes to the port's headroom.
 */
final class SharedBuffer {
    static final String FULL = "its buffer was full";

    /** The dynamic threshold is the free memory divided by this. */
    private static final int FREE_SHARE = 4;

    /** The brim of the buffer, in packets; see {@link #isFullFor}. */
    private static final int BRIM_PACKETS = 16;

    private static final long DYNAMIC = -1;

    /** What one port has in the switch in one lossless priority. */
    static final class Account {
        long shared;
        long inHeadroom;

        final EthernetPort ingress;

        private final FlowControl flowControl;
        private final long headroom;

        private Account(EthernetPort ingress, long headroom) {
            this.ingress = ingress;
            this.flowControl = ingress.flowControl;
            this.headroom = headroom;
        }
    }

    /** A bit for each priority that has PFC. */
    final int lossless;

    private final SwitchOptions options;
    private final RandomGenerator random;
    private final long capacity;
    private final long lossyCapacity;
    private final long xoff;
    private long used;
    private long usedByLossy;

    SharedBuffer(SwitchOptions options, RandomGenerator random) {
        this.random = random;
        this.options = options;
        this.capacity = options.buffer();
        this.xoff = options.xoff().orElse(DYNAMIC);
        this.lossless = IntStream.range(0, PRIORITIES)
                .filter(options::isLossless)
                .map(priority -> 1 << priority)
                .sum();
        // Or a lossy flood would leave the lossless priorities with nothing but pauses.
        this.lossyCapacity = lossless == 0 ? capacity : capacity / 2;
    }

    /** Finds room for a packet. Returns why there is none, or null. */
    @Nullable
    String admit(Frame frame, EthernetPort ingress, EthernetPort egress) {
        int priority = frame.priority();
        frame.account = null;
        if (!isLossless(priority)) {
            // Every queue has room of its own for one packet, so a congested port cannot shut down the others.
            if (egress.hasWaiting(priority) && isFullFor(frame)) {
                return FULL;
            }
            used += frame.size;
            usedByLossy += frame.size;
            return null;
        }
        Account account = account(ingress, priority);
        frame.account = account;
        if (!ingress.flowControl.isPausing(priority)
                && account.shared + frame.size <= threshold(used)
                && used + frame.size <= capacity) {
            account.shared += frame.size;
            used += frame.size;
            return null;
        }
        if (account.inHeadroom + frame.size > account.headroom) {
            // With nothing of this port's in the switch, no departure would end the pause.
            ingress.flowControl.setPausing(priority, account.shared + account.inHeadroom > 0);
            Node neighbour = ingress.peer.owner;
            return (neighbour.obeyedPriorities() & 1 << priority) != 0
                    ? "its PFC headroom was too small"
                    : neighbour.name() + " has no PFC on priority " + priority + " and ignored its pause";
        }
        account.inHeadroom += frame.size;
        ingress.flowControl.setPausing(priority, true);
        return null;
    }

    void release(Frame frame) {
        Account account = frame.account;
        if (account == null) {
            used -= frame.size;
            usedByLossy -= frame.size;
            return;
        }
        // The headroom is freed first, as it must be empty before the pause can end.
        long fromHeadroom = Math.min(account.inHeadroom, frame.size);
        account.inHeadroom -= fromHeadroom;
        account.shared -= frame.size - fromHeadroom;
        used -= frame.size - fromHeadroom;
        if (account.flowControl.isPausing(frame.priority())) {
            reconsider(account.ingress, frame.priority());
        }
    }

    /** Other ports' packets may have left, which raises the threshold. */
    void reconsider(EthernetPort ingress) {
        for (int priority = 0; priority < PRIORITIES; priority++) {
            reconsider(ingress, priority);
        }
    }

    /** Whether a pause would end if the port had this much left in the switch, and all ports together that much. */
    boolean wouldResume(EthernetPort ingress, int priority, long own, long all) {
        return own == 0
                || (own <= account(ingress, priority).shared && own + 2L * ingress.maxFrameSize() <= threshold(all));
    }

    Account account(EthernetPort ingress, int priority) {
        Account account = ingress.accounts[priority];
        if (account == null) {
            account = new Account(ingress, options.headroom().orElse(headroomNeeded(ingress)));
            ingress.accounts[priority] = account;
        }
        return account;
    }

    /**
     * Simulated senders keep perfect time, so with a sharp limit the same one would arrive first after every departure and
     * take all the room. Real clocks jitter. In their place, the limit is drawn anew for each packet from the buffer's brim.
     */
    private boolean isFullFor(Frame frame) {
        long room = Math.min(capacity - used, lossyCapacity - usedByLossy) - frame.size;
        long brim = Math.min((long) BRIM_PACKETS * frame.size, lossyCapacity / 8);
        return room < brim && room < random.nextDouble() * brim;
    }

    /**
     * The packet that crosses the threshold, one that the pause frame has to wait for, the pause frame, the cable there and
     * back, and a packet that the neighbour has just begun. Times are whole nanoseconds, which can add one each way.
     */
    private static long headroomNeeded(EthernetPort port) {
        long bytesPerNano = port.cable.bitsPerSecond() / 8_000_000_000L + 1;
        return 3L * (port.maxFrameSize() + Frame.GAP_BYTES)
                + (FlowControl.FRAME_SIZE + Frame.GAP_BYTES)
                + 2 * (port.cable.bytesInFlight() + bytesPerNano);
    }

    private void reconsider(EthernetPort ingress, int priority) {
        if (ingress.flowControl.isPausing(priority)) {
            Account account = account(ingress, priority);
            if (wouldResume(ingress, priority, account.shared + account.inHeadroom, used)) {
                ingress.flowControl.setPausing(priority, false);
            }
        }
    }

    private boolean isLossless(int priority) {
        return (lossless & 1 << priority) != 0;
    }

    private long threshold(long inUse) {
        return xoff == DYNAMIC ? (capacity - inUse) / FREE_SHARE : xoff;
    }
}
