package io.jrxe.engine.core.transport;

import io.jrxe.engine.core.Counters;
import io.jrxe.engine.core.Packet;
import io.jrxe.engine.core.Timeline;
import io.jrxe.engine.core.Tracer;
import io.jrxe.engine.core.queue.Completion;
import io.jrxe.verbs.Counter;
import io.jrxe.wire.Icrc;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The core of one device: its QPs, and the way in and out for their packets.
 *
 * <p>A fabric calls {@link #receive} for each packet that arrives, and {@link #transmit} whenever its link has room.
 * Output is pulled, never queued, so a 2 GiB message takes no buffer. Only QPs with something to send are visited, in
 * turns, so idle ones cost nothing and none starves.
 */
public final class Adapter {
    /** A turn is about as long as a batch on a socket. */
    static final int PACKETS_PER_TURN = 16;

    /** Numbers below this are special, or reserved by Linux. */
    private static final int LOWEST_QP_NUMBER = 2;

    private static final int MULTICAST_QP_NUMBER = 0xFF_FFFF;
    private static final int MAX_PARTING_PACKETS = 65_536;

    public final AdapterSettings settings;
    public final Timeline timeline;
    public final Tracer tracer;
    public final Counters counters = new Counters();
    public final Limits limits = new Limits();

    final Rules rules;
    final Environment environment;
    final PeerWindow.Table windows;

    // Scratch space, shared by all QPs.
    final Completion completion = new Completion();
    final ByteBuffer word = ByteBuffer.allocate(Long.BYTES);

    private final Icrc icrc = new Icrc();
    private final PacketScreen screen;
    private final Int2ObjectHashMap<QueuePairContext> queuePairs = new Int2ObjectHashMap<>();
    private final ArrayDeque<QueuePairContext> ready = new ArrayDeque<>();
    private final ArrayDeque<Packet> parting = new ArrayDeque<>();
    private IntPredicate stalled = qpNumber -> false;
    private int sentThisTurn;
    private int nextQpNumber;

    /** {@code onIgnoredIcrc} hears of packets that are accepted in spite of their ICRC. */
    public Adapter(
            AdapterSettings settings, Timeline timeline, Environment environment, Consumer<Packet> onIgnoredIcrc) {
        this.settings = settings;
        this.timeline = timeline;
        this.environment = environment;
        this.rules = settings.rules();
        this.tracer = new Tracer(settings.name(), timeline);
        this.windows = new PeerWindow.Table(environment.peerWindow());
        this.screen = new PacketScreen(settings.icrcMode(), counters, tracer, onIgnoredIcrc);
        this.nextQpNumber = settings.firstQpNumber();
    }

    public void receive(Packet packet) {
        Counter fault = screen.check(packet);
        if (fault != null) {
            drop(packet, fault);
            return;
        }
        QueuePairContext qp = queuePair(packet.view().bth().destinationQp());
        if (qp == null) {
            drop(packet, Counter.DROP_UNKNOWN_QP);
        } else {
            qp.receive(packet);
        }
    }

    /** Builds the next packet, if there is one to send now. */
    public boolean transmit(Packet packet) {
        if (!parting.isEmpty()) {
            packet.copyFrom(parting.removeFirst());
            return seal(packet);
        }
        while (!ready.isEmpty()) {
            QueuePairContext qp = ready.getFirst();
            if (sentThisTurn == PACKETS_PER_TURN) {
                ready.addLast(ready.removeFirst());
            } else if (qp.transmit(packet)) {
                sentThisTurn++;
                return seal(packet);
            } else {
                ready.removeFirst().scheduled = false;
            }
            sentThisTurn = 0;
        }
        // A QP that failed just now may have left an ACK behind.
        return !parting.isEmpty() && transmit(packet);
    }

    /** Whether {@link #transmit} is worth calling. */
    public boolean mayHaveOutput() {
        return !ready.isEmpty() || !parting.isEmpty();
    }

    /** Whether all there is to send is one plain ACK, which a fabric may hold for a moment to share a batch. */
    public boolean hasOnlyAnAck() {
        return parting.isEmpty() && ready.size() == 1 && ready.getFirst().hasOnlyAnAck();
    }

    /** Whether a QP that has stopped left an ACK to send. */
    public boolean hasPartingPackets() {
        return !parting.isEmpty();
    }

    /** Counts a packet that goes no further. Every drop, anywhere in the device or its links, comes through here. */
    public void drop(Packet packet, Counter reason) {
        drop(packet, reason, "");
    }

    public void drop(Packet packet, Counter reason, String detail) {
        counters.increment(reason);
        tracer.dropped(packet, reason);
        if (packet.sender != null) {
            packet.sender.onDropped(packet, new Packet.Drop(settings.name(), reason, detail));
        } else if (packet.isResponse()) {
            QueuePairContext addressee = queuePair(packet.view().bth().destinationQp());
            if (addressee != null) {
                addressee.losses.add(packet, new Packet.Drop(settings.name(), reason, detail));
            }
        }
    }

    public QueuePairContext createQueuePair(QueuePairContext.Parts parts) {
        while (queuePairs.containsKey(nextQpNumber) || nextQpNumber == MULTICAST_QP_NUMBER) {
            nextQpNumber = nextQpNumber == MULTICAST_QP_NUMBER ? LOWEST_QP_NUMBER : nextQpNumber + 1;
        }
        // Numbers are not reused until they wrap, so a late packet for a dead QP finds no heir.
        QueuePairContext qp = new QueuePairContext(this, nextQpNumber++, parts);
        queuePairs.put(qp.number(), qp);
        return qp;
    }

    public void destroy(QueuePairContext qp) {
        qp.reset();
        queuePairs.remove(qp.number());
    }

    public @Nullable QueuePairContext queuePair(int number) {
        return queuePairs.get(number);
    }

    /** In order of number. */
    public List<QueuePairContext> queuePairs() {
        List<QueuePairContext> all = new ArrayList<>(queuePairs.values());
        all.sort(Comparator.comparingInt(QueuePairContext::number));
        return all;
    }

    public int queuePairCount() {
        return queuePairs.size();
    }

    /** Says which QPs' responders must send nothing. Call it again whenever the answer changes. */
    public void stallResponders(IntPredicate byQpNumber) {
        stalled = byQpNumber;
        queuePairs().forEach(this::schedule);
    }

    boolean isStalled(int qpNumber) {
        return stalled.test(qpNumber);
    }

    void schedule(QueuePairContext qp) {
        if (!qp.scheduled) {
            qp.scheduled = true;
            ready.addLast(qp);
            environment.onOutputReady();
        }
    }

    /** Sends a packet on behalf of a QP that will not be asked again. */
    void sendParting(Packet packet) {
        if (parting.size() < MAX_PARTING_PACKETS) {
            parting.addLast(packet);
            environment.onOutputReady();
        } else {
            drop(packet, Counter.SEND_ERR);
        }
    }

    private boolean seal(Packet packet) {
        packet.view().icrc(icrc.of(packet.flow, packet.view()));
        counters.increment(Counter.SENT_PKTS);
        tracer.sent(Objects.requireNonNull(packet.sender).number(), packet);
        return true;
    }
}
