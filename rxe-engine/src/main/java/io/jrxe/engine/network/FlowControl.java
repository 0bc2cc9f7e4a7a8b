package io.jrxe.engine.network;

import static io.jrxe.engine.topology.SwitchOptions.PRIORITIES;

import io.jrxe.engine.core.Timeline;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * One port's priority-based flow control (IEEE 802.1Qbb): the pauses that it asks of its neighbour, and those that it obeys.
 *
 * <p>A pause asks for the longest time that a frame can name, and is renewed halfway through. A frame with a time of zero ends
 * it. A cable that works loses nothing, so a pause never runs out, and the port that obeys needs no timer.
 */
final class FlowControl {
    /** The shortest Ethernet frame. */
    static final int FRAME_SIZE = 64;

    private static final long DESTINATION = 0x0180_C200_0001L;
    private static final short ETHERTYPE_MAC_CONTROL = (short) 0x8808;
    private static final short OPCODE_PFC = 0x0101;
    private static final int MAX_QUANTA = 0xFFFF;

    /** A quantum is the time of 512 bits. */
    private static final int QUANTUM_BYTES = 64;

    /** A bit for each priority that this port may not send. */
    int paused;

    long pausesSent;

    private final EthernetPort port;
    private final Wiring wiring;
    private final Timeline.Timer renewal;

    /** The priorities that the neighbour is not to send, and those that it has yet to be told about. */
    private int pausing;

    private int untold;

    /** For each priority, how many frames that end its pause are on the cable. */
    private final int[] resumesInFlight = new int[PRIORITIES];

    private long pausedSince;
    private long pausedNanos;

    FlowControl(EthernetPort port, Wiring wiring) {
        this.port = port;
        this.wiring = wiring;
        this.renewal = wiring.timeline.newTimer(this::renew);
    }

    boolean isPausing(int priority) {
        return (pausing & 1 << priority) != 0;
    }

    boolean isPausingAny() {
        return pausing != 0;
    }

    /** Whether the neighbour has stopped, and nothing that is under way will start it again. */
    boolean holdsNeighbour(int priority) {
        return (pausing & port.peer.flowControl.paused & ~untold & 1 << priority) != 0
                && resumesInFlight[priority] == 0;
    }

    void setPausing(int priority, boolean on) {
        if (isPausing(priority) != on) {
            pausing ^= 1 << priority;
            tell(1 << priority);
        }
    }

    boolean hasFrameToSend() {
        return untold != 0;
    }

    /** Each frame repeats every pause in force, so one timer renews them all. */
    Frame nextFrame() {
        Frame frame = wiring.frames.empty();
        frame.size = FRAME_SIZE;
        frame.pauseNames = untold | pausing;
        frame.pauseStops = pausing;
        untold = 0;
        countResumes(frame, 1);
        if (pausing == 0) {
            renewal.stop();
        } else {
            pausesSent++;
            renewal.start(port.nanosFor((long) MAX_QUANTA * QUANTUM_BYTES / 2));
            wiring.deadlocks.watch(port);
        }
        return frame;
    }

    void obey(Frame frame) {
        port.peer.flowControl.countResumes(frame, -1);
        setPaused((paused & ~frame.pauseNames) | (frame.pauseStops & port.owner.obeyedPriorities()));
    }

    /** A link that fails forgets its pauses, and one that returns hears of those that still apply. */
    void onCarrier() {
        renewal.stop();
        untold = 0;
        Arrays.fill(resumesInFlight, 0);
        setPaused(0);
        tell(pausing);
    }

    long pausedNanos() {
        return pausedNanos + (paused != 0 ? wiring.timeline.now() - pausedSince : 0);
    }

    void resetCounters() {
        pausesSent = 0;
        pausedNanos = 0;
        pausedSince = wiring.timeline.now();
    }

    /** The frame as it is on the wire, without its FCS. */
    static byte[] encode(Frame frame, long source) {
        ByteBuffer out = ByteBuffer.allocate(FRAME_SIZE - 4);
        out.putShort((short) (DESTINATION >>> 32)).putInt((int) DESTINATION);
        out.putShort((short) (source >>> 32)).putInt((int) source);
        out.putShort(ETHERTYPE_MAC_CONTROL).putShort(OPCODE_PFC).putShort((short) frame.pauseNames);
        for (int priority = 0; priority < PRIORITIES; priority++) {
            out.putShort((short) ((frame.pauseStops & 1 << priority) != 0 ? MAX_QUANTA : 0));
        }
        return out.array();
    }

    private void countResumes(Frame frame, int change) {
        for (int rest = frame.pauseNames & ~frame.pauseStops; rest != 0; rest &= rest - 1) {
            resumesInFlight[Integer.numberOfTrailingZeros(rest)] += change;
        }
    }

    private void renew() {
        if (port.owner instanceof QueueingSwitch owner) {
            owner.buffer.reconsider(port);
        }
        tell(pausing);
    }

    private void tell(int priorities) {
        if (port.up && priorities != 0) {
            untold |= priorities;
            port.wake();
        }
    }

    private void setPaused(int priorities) {
        if (priorities != paused) {
            pausedNanos = pausedNanos();
            pausedSince = wiring.timeline.now();
            paused = priorities;
            port.owner.onPaused(priorities);
            port.wake();
        }
    }
}
