package io.jrxe.engine.core.transport;

import io.jrxe.engine.core.Counters;
import io.jrxe.engine.core.Gids;
import io.jrxe.engine.core.Packet;
import io.jrxe.engine.core.Timeline;
import io.jrxe.engine.core.Tracer;
import io.jrxe.engine.core.queue.Completion;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.UdDestination;
import io.jrxe.wire.Flow;
import io.jrxe.wire.Framing;
import io.jrxe.wire.Icrc;
import io.jrxe.wire.IpAddress;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Psn;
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

    private static final int MULTICAST_QP_NUMBER = UdDestination.MULTICAST_QP_NUMBER;

    public final AdapterSettings settings;
    public final Addresses addresses;
    public final Timeline timeline;
    public final Tracer tracer;
    public final Counters counters = new Counters();
    public final Limits limits = new Limits();

    public final GeneralServicesQp generalServices = new GeneralServicesQp(this);
    public final MulticastGroups groups = new MulticastGroups();
    public final XrcQueues xrcQueues = new XrcQueues();

    public WorkListener workListener = new WorkListener() {};

    final Rules rules;
    final Environment environment;
    final PeerWindow.Table windows;
    final UnreliableLosses unreliableLosses = new UnreliableLosses();

    // Scratch space, shared by all QPs.
    final Completion completion = new Completion();
    final ByteBuffer word = ByteBuffer.allocate(Long.BYTES);

    final ByteBuffer routeHeader = ByteBuffer.allocate(Framing.ipAndUdpLength(false));

    private final Icrc icrc = new Icrc();
    private final PacketScreen screen;
    private final Int2ObjectHashMap<QueuePairContext> queuePairs = new Int2ObjectHashMap<>();
    private final ArrayDeque<QueuePairContext> ready = new ArrayDeque<>();
    private final ArrayDeque<Packet> readyMade = new ArrayDeque<>();
    private IntPredicate stalled = qpNumber -> false;
    private int sentThisTurn;
    private int nextQpNumber;

    /** {@code onIgnoredIcrc} hears of packets that are accepted in spite of their ICRC. */
    public Adapter(
            AdapterSettings settings, Timeline timeline, Environment environment, Consumer<Packet> onIgnoredIcrc) {
        this.settings = settings;
        this.addresses = new Addresses(settings.address());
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
        int number = packet.view().bth().destinationQp();
        QueuePairContext qp = packet.flow.destination().isMulticast() ? null : queuePair(number);
        if (packet.view().opcode() == Opcode.CNP) {
            counters.increment(Counter.RP_CNP_HANDLED);
        } else if (qp != null) {
            qp.receive(packet);
        } else if (number == generalServices.number()
                && !packet.flow.destination().isMulticast()) {
            generalServices.receive(packet);
        } else if (number == MULTICAST_QP_NUMBER
                && !groups.membersOf(packet.flow.destination()).isEmpty()) {
            groups.membersOf(packet.flow.destination()).forEach(member -> member.receive(packet));
        } else {
            drop(packet, Counter.DROP_UNKNOWN_QP);
        }
    }

    /** Builds the next packet, if there is one to send now. */
    public boolean transmit(Packet packet) {
        if (!readyMade.isEmpty()) {
            packet.copyFrom(readyMade.removeFirst());
            return seal(packet);
        }
        while (!ready.isEmpty()) {
            QueuePairContext qp = ready.getFirst();
            if (sentThisTurn == PACKETS_PER_TURN) {
                ready.addLast(ready.removeFirst());
            } else if (qp.arbiter.transmit(packet)
                    && !qp.silenced) { // building it may be what shows that the owner is gone
                sentThisTurn++;
                return seal(packet);
            } else {
                ready.removeFirst().scheduled = false;
            }
            sentThisTurn = 0;
        }
        // A QP that failed just now may have left an ACK behind.
        return !readyMade.isEmpty() && transmit(packet);
    }

    /** Whether {@link #transmit} is worth calling. */
    public boolean mayHaveOutput() {
        return !ready.isEmpty() || !readyMade.isEmpty();
    }

    /** Whether all there is to send is one plain ACK, which a fabric may hold for a moment to share a batch. */
    public boolean hasOnlyAnAck() {
        return readyMade.isEmpty()
                && ready.size() == 1
                && ready.getFirst().arbiter.hasOnlyAnAck();
    }

    /** Whether a CM message, or the last ACK of a QP that has stopped, has yet to leave. */
    public boolean hasReadyMadePackets() {
        return !readyMade.isEmpty();
    }

    /** Counts a packet that goes no further. Every drop, anywhere in the device or its links, comes through here. */
    public void drop(Packet packet, Counter reason) {
        drop(packet, reason, "");
    }

    public void drop(Packet packet, Counter reason, String detail) {
        counters.increment(reason);
        tracer.dropped(packet, reason);
        Packet.Drop drop = new Packet.Drop(settings.name(), reason, detail);
        UnreliableLosses.note(this, packet, drop);
        if (packet.sender != null) {
            packet.sender.onDropped(packet, drop);
        } else if (packet.isResponse()) {
            QueuePairContext addressee = queuePair(packet.view().bth().destinationQp());
            if (addressee != null) {
                addressee.losses.add(packet, drop);
            }
        }
    }

    public QueuePairContext createQueuePair(QueuePairContext.Parts parts) {
        return createQueuePair(parts, null);
    }

    /** Only an XRC target has a domain. */
    public QueuePairContext createQueuePair(QueuePairContext.Parts parts, @Nullable Object xrcDomain) {
        while (queuePairs.containsKey(nextQpNumber) || nextQpNumber == MULTICAST_QP_NUMBER) {
            nextQpNumber = nextQpNumber == MULTICAST_QP_NUMBER ? LOWEST_QP_NUMBER : nextQpNumber + 1;
        }
        // Numbers are not reused until they wrap, so a late packet for a dead QP finds no heir.
        QueuePairContext qp = new QueuePairContext(this, nextQpNumber++, parts, xrcDomain);
        queuePairs.put(qp.number(), qp);
        return qp;
    }

    public void destroy(QueuePairContext qp) {
        qp.reset();
        groups.groupsOf(qp).forEach(group -> groups.detach(group, qp));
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

    /** Whether it is certain that nobody is there, as when ARP gets no answer. */
    public boolean knowsNoDeviceAt(IpAddress address, int udpPort) {
        return environment.isClosedWorld() && environment.deviceAt(address, udpPort) == null;
    }

    /** Whether this device is the sender. Two devices can share an address, but then not a UDP port. */
    public boolean sent(Flow flow) {
        return addresses.contains(flow.source())
                && (environment.isClosedWorld() || flow.sourcePort() == settings.udpPort());
    }

    Flow flowTo(AddressVector peer, int qpNumber) {
        IpAddress destination = Gids.addressOf(peer.gid());
        return new Flow(
                addresses.sourceFor(destination), environment.sourcePort(qpNumber), destination, peer.udpPort());
    }

    /** Fills in what every packet has, once it has been begun. */
    void address(Packet packet, Packet.Sender sender, Flow flow, int trafficClass, int destinationQp, long psn) {
        packet.sender = sender;
        packet.flow = flow;
        packet.trafficClass = trafficClass;
        packet.view()
                .bth()
                .migrationRequest(rules.migrationRequest())
                .destinationQp(destinationQp)
                .psn(Psn.of(psn));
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

    /** Queues a packet that no QP will be asked for, unless {@code limit} such packets are waiting already. */
    void sendReadyMade(Packet packet, int limit) {
        if (packet.sender instanceof QueuePairContext qp && qp.silenced) {
            return;
        }
        if (readyMade.size() < limit) {
            readyMade.addLast(packet);
            environment.onOutputReady();
        } else {
            drop(packet, Counter.SEND_ERR);
        }
    }

    private boolean seal(Packet packet) {
        packet.view().icrc(icrc.of(packet.flow, packet.view()));
        counters.countSent(packet);
        tracer.sent(Objects.requireNonNull(packet.sender).number(), packet);
        return true;
    }
}
