package io.jrxe.engine.network;

import io.jrxe.engine.core.Timeline;
import io.jrxe.engine.topology.Cable;
import io.jrxe.engine.topology.PortCounters;
import io.jrxe.engine.topology.SwitchOptions;
import io.jrxe.engine.topology.SwitchedNetwork.Tap;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One end of a cable: eight queues, a transmitter, and the frames on their way to the other end. A port that has nothing to
 * send runs no timer.
 */
public final class EthernetPort {
    private static final long NANOS_PER_SECOND = 1_000_000_000;

    final Node owner;
    final Cable cable;
    final FlowControl flowControl;

    /** By priority, at a switch. */
    final SharedBuffer.@Nullable Account[] accounts = new SharedBuffer.Account[SwitchOptions.PRIORITIES];

    /** The other end. It is this port only until the cable is plugged in. */
    EthernetPort peer = this;

    boolean up = true;
    boolean unplugged;
    long drops;
    long marks;

    private final String name;
    private final long macAddress;
    private final Wiring wiring;
    private final Timeline timeline;
    private final long bitsPerSecond;
    private final long delayNanos;
    private final int maxFrameSize;

    private final @Nullable FrameQueue[] queues = new FrameQueue[SwitchOptions.PRIORITIES];

    /** A bit for each queue that holds something. */
    private int waiting;

    private final Timeline.Timer transmitter;
    private long busyUntil;

    /** By how much {@link #busyUntil} was rounded up, in nanoseconds times the rate. So no rounding adds up. */
    private long roundedUp;

    /** Frames arrive in the order in which they left, so the oldest alone needs a timer. */
    private final FrameQueue onTheWire = new FrameQueue();

    private final Timeline.Timer arrival;

    private @Nullable List<Tap> taps;
    private @Nullable String dropCause;
    private long frames;
    private long bytes;
    private long queueBytes;
    private long maxQueueBytes;

    EthernetPort(String name, long macAddress, Node owner, Cable cable, Wiring wiring) {
        this.name = name;
        this.macAddress = macAddress;
        this.owner = owner;
        this.cable = cable;
        this.wiring = wiring;
        this.timeline = wiring.timeline;
        this.bitsPerSecond = cable.bitsPerSecond();
        this.delayNanos = cable.delay().toNanos();
        this.maxFrameSize = cable.mtu() + Frame.ETHERNET_BYTES;
        this.transmitter = timeline.newTimer(this::transmit);
        this.arrival = timeline.newTimer(this::land);
        this.flowControl = new FlowControl(this, wiring);
    }

    public String name() {
        return name;
    }

    public PortCounters counters() {
        return new PortCounters(
                name,
                frames,
                bytes,
                queueBytes,
                maxQueueBytes,
                drops,
                Optional.ofNullable(dropCause),
                marks,
                flowControl.pausesSent,
                flowControl.pausedNanos());
    }

    public void resetCounters() {
        frames = 0;
        bytes = 0;
        maxQueueBytes = queueBytes;
        drops = 0;
        dropCause = null;
        marks = 0;
        flowControl.resetCounters();
    }

    /** The tap must not throw. */
    public void addTap(Tap tap) {
        taps = taps == null ? new ArrayList<>() : taps;
        taps.add(tap);
    }

    public void removeTap(Tap tap) {
        if (taps != null && taps.remove(tap) && taps.isEmpty()) {
            taps = null;
        }
    }

    boolean fits(Frame frame) {
        return frame.size <= maxFrameSize;
    }

    int maxFrameSize() {
        return maxFrameSize;
    }

    long queueBytes() {
        return queueBytes;
    }

    boolean hasWaiting(int priority) {
        return (waiting & 1 << priority) != 0;
    }

    /** A priority that never has traffic never gets a queue. */
    FrameQueue queue(int priority) {
        FrameQueue queue = queues[priority];
        if (queue == null) {
            queue = new FrameQueue();
            queues[priority] = queue;
        }
        return queue;
    }

    /** Follow it with {@link #wake} or {@link #transmitSoon}. */
    void enqueue(Frame frame) {
        queue(frame.priority()).add(frame);
        waiting |= 1 << frame.priority();
        queueBytes += frame.size;
    }

    /** Like {@link #wake}, but a free port starts before this returns, which saves an event. */
    void transmitSoon() {
        if (busyUntil <= timeline.now() && !transmitter.isRunning()) {
            transmit();
        } else {
            wake();
        }
        maxQueueBytes = Math.max(maxQueueBytes, queueBytes);
    }

    /** There may be something to send. */
    void wake() {
        if (!transmitter.isRunning()) {
            transmitter.startAt(Math.max(busyUntil, timeline.now()));
        }
    }

    /** How long this many bytes take to send, rounded up. */
    long nanosFor(long byteCount) {
        return (8 * byteCount * NANOS_PER_SECOND + bitsPerSecond - 1) / bitsPerSecond;
    }

    /** Loses all that was to cross the cable from this end. */
    void purge() {
        arrival.stop();
        while (!onTheWire.isEmpty()) {
            Frame frame = onTheWire.remove();
            if (!frame.isPause()) {
                drop(frame, "its link to " + peer.owner.name() + " failed");
            }
        }
        while (waiting != 0) {
            drop(dequeue(highest(waiting)), "its link to " + peer.owner.name() + " failed");
        }
    }

    /** Counts the loss, and tells the sender's device, which may have to explain it. */
    void drop(Frame frame, String cause) {
        drops++;
        if (!cause.equals(SharedBuffer.FULL)) {
            dropCause = cause;
        }
        Objects.requireNonNull(frame.source).onLost(frame, owner.name(), cause);
        wiring.frames.giveBack(frame);
    }

    private void transmit() {
        if (flowControl.hasFrameToSend()) {
            send(flowControl.nextFrame());
        } else {
            int supplied = sendable() == 0 ? owner.supply() : 0;
            if (sendable() != 0) {
                sendPacket(highest(sendable()));
            } else if (supplied > 0) {
                // A packet that a fault rule takes has used the link all the same.
                occupy(supplied);
            }
        }
        if (sendable() != 0 || flowControl.hasFrameToSend() || owner.maySupply()) {
            transmitter.startAt(Math.max(busyUntil, timeline.now()));
        } else {
            transmitter.stop();
        }
    }

    private int sendable() {
        return waiting & ~flowControl.paused;
    }

    private static int highest(int priorities) {
        return Integer.SIZE - 1 - Integer.numberOfLeadingZeros(priorities);
    }

    private Frame dequeue(int priority) {
        FrameQueue queue = queue(priority);
        Frame frame = queue.remove();
        if (queue.isEmpty()) {
            waiting &= ~(1 << priority);
        }
        queueBytes -= frame.size;
        owner.onDequeued(frame);
        return frame;
    }

    private void sendPacket(int priority) {
        Frame frame = dequeue(priority);
        owner.onLeaving(frame, this, queue(priority).bytes);
        frames++;
        bytes += frame.size;
        send(frame);
    }

    private void send(Frame frame) {
        occupy(frame.size);
        show(frame, true);
        frame.arrivalNanos = busyUntil + delayNanos;
        frame.ticket = timeline.ticket();
        onTheWire.add(frame);
        if (!arrival.isRunning()) {
            arrival.startAt(frame.arrivalNanos, frame.ticket);
        }
    }

    private void occupy(int frameSize) {
        long owed = 8L * (frameSize + Frame.GAP_BYTES) * NANOS_PER_SECOND;
        if (timeline.now() == busyUntil) {
            owed -= roundedUp;
        }
        long nanos = (owed + bitsPerSecond - 1) / bitsPerSecond;
        roundedUp = nanos * bitsPerSecond - owed;
        busyUntil = timeline.now() + nanos;
    }

    private void land() {
        Frame frame = onTheWire.remove();
        Frame next = onTheWire.first;
        if (next != null) {
            arrival.startAt(next.arrivalNanos, next.ticket);
        }
        peer.show(frame, false);
        if (frame.isPause()) {
            peer.flowControl.obey(frame);
        } else {
            peer.owner.onArrival(frame, peer);
        }
    }

    private void show(Frame frame, boolean sent) {
        if (taps != null) {
            for (Tap tap : taps) {
                byte[] onWire = frame.isPause()
                        ? FlowControl.encode(frame, sent ? macAddress : peer.macAddress)
                        : wiring.frames.unload(frame).toDatagram().toEthernetFrame();
                tap.onFrame(timeline.now(), sent, onWire);
            }
        }
    }
}
