package io.jrxe.properties.delivery;

import static io.jrxe.properties.model.Promise.MEMORY_IS_ALLOWED;
import static io.jrxe.properties.model.Promise.PACKETS_FOLLOW_THE_RULES;
import static io.jrxe.properties.model.Promise.STATES_AND_EVENTS_ARE_RIGHT;

import io.jrxe.properties.delivery.model.Receive;
import io.jrxe.properties.delivery.model.Sender;
import io.jrxe.properties.monitor.Sighting;
import io.jrxe.properties.run.Rig;
import io.jrxe.properties.world.QpName;
import io.jrxe.properties.world.Side;
import io.jrxe.properties.world.Step;
import io.jrxe.properties.world.Work;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.UdDestination;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Plays a delivery world on real devices, and compares them with the models after every step. */
public final class DeliveryRun {
    private static final int TOP_BIT = 0x8000_0000;

    private final DeliveryWorld delivery;
    private final Rig rig;
    private final Gid group;
    private final Set<Sighting> sightings = EnumSet.noneOf(Sighting.class);
    private final Map<Side, Station> stations = new EnumMap<>(Side.class);
    private final Map<QpName, Terminal> terminals = new LinkedHashMap<>();
    private final Forger forger;
    private long nextId = 1;

    private DeliveryRun(DeliveryWorld delivery, Rig rig) {
        this.delivery = delivery;
        this.rig = rig;
        // ff0e::7 or 239.0.0.7
        group = delivery.world().ipv6() ? new Gid(0xFF0EL << 48, 7) : new Gid(0, 0xFFFF_EF00_0007L);
        Tap tap = new Tap(stations, sightings);
        forger = new Forger(rig, tap, sightings);
        for (Side side : Side.values()) {
            stations.put(side, new Station(rig.device(side), sightings));
            for (int pair = 0; pair < delivery.services().size(); pair++) {
                Terminal terminal = new Terminal(delivery, new QpName(side, pair), stations.get(side), sightings);
                terminals.put(terminal.party.name, terminal);
                tap.terminals.put(terminal.qp.qpNumber(), terminal);
            }
        }
        rig.fabric.addListener(tap);
    }

    /** Throws, with a ladder of the last packets, if any promise is broken. */
    public static Set<Sighting> check(DeliveryWorld delivery) {
        return Rig.explaining(delivery.world(), delivery, rig -> new DeliveryRun(delivery, rig).play());
    }

    private Set<Sighting> play() {
        for (int pair = 0; pair < delivery.services().size(); pair++) {
            Terminal.connect(terminals.get(new QpName(Side.A, pair)), terminals.get(new QpName(Side.B, pair)));
        }
        terminals.values().forEach(terminal -> act(terminal, new Deed.PostReceives(delivery.stock())));
        for (Step step : delivery.world().steps()) {
            take(step);
            inspect();
        }
        STATES_AND_EVENTS_ARE_RIGHT.require(
                rig.fabric.runUntilIdle(Duration.ofMinutes(10)), "the fabric never falls idle");
        inspect();
        for (Terminal terminal : terminals.values()) {
            terminal.sender.check();
            if (terminal.enteredErr && terminal.service.shares() && !terminal.receiver.pool.waiting.isEmpty()) {
                sightings.add(Sighting.SRQ_OUTLIVED_A_QP);
            }
            terminal.move(QpState.ERR);
            terminal.inspect();
            terminal.receiver.checkMemory();
            terminal.receives.forEach(Receive::check);
        }
        checkFromEndToEnd();
        stations.values()
                .forEach(station -> station.finish(terminals.values().stream()
                        .filter(terminal ->
                                terminal.station == station && terminal.service.shares() && terminal.enteredErr)
                        .map(terminal -> terminal.qp.qpNumber())
                        .sorted()
                        .toList()));
        terminals.values().forEach(terminal -> terminal.move(QpState.RESET));
        return sightings;
    }

    private void take(Step step) {
        if (step instanceof Step.Post post) {
            for (int i = 0; i < post.times(); i++) {
                post(terminals.get(post.qp()), post.work());
            }
        } else if (step instanceof Deed deed) {
            act(terminals.get(deed.qp()), deed.action());
        } else if (step instanceof Step.Move move) {
            terminals.get(move.qp()).move(move.state());
        } else if (step instanceof Step.Drain drain) {
            terminals.get(drain.qp()).callDrainHelpers();
        } else if (step instanceof Step.ResizeCompletionQueues) {
            stations.values().forEach(station -> station.completions.resize());
        } else if (step instanceof Step.CongestionNotice notice) {
            rig.notifyOfCongestion(notice.qp().side(), terminals.get(notice.qp()).qp);
        } else {
            rig.take(step);
        }
    }

    private void act(Terminal terminal, Deed.Action action) {
        if (action instanceof Deed.PostReceives receives) {
            for (int i = 0; i < receives.count(); i++) {
                terminal.postReceive(nextId++, delivery.room());
            }
        } else if (action instanceof Deed.ArmLimit arm) {
            terminal.station.armLimit(arm.limit());
        } else if (action instanceof Deed.ResizeSrq resize) {
            terminal.station.resize(resize.capacity());
        } else if (action instanceof Deed.Attach attach) {
            terminal.attach(group, attach.attaches());
        } else if (action instanceof Deed.Address address) {
            terminal.address = address;
        } else if (action instanceof Deed.Forge forge) {
            forger.forge(terminal, forge);
        } else {
            forger.manage(terminal, (Deed.Manage) action);
        }
    }

    private void post(Terminal from, Work work) {
        boolean datagram = from.service.type() == QpType.UD;
        Deed.Address address = datagram ? from.address : Deed.Address.PEER;
        QpName name = from.party.name;
        Terminal to = terminals.get(new QpName(
                address.ownDevice() ? name.side() : name.side().other(),
                (name.connection() + address.pairsOn()) % delivery.services().size()));
        Gid device = address.multicast() ? group : to.station.device.gids().get(0);
        int number = address.multicast() ? UdDestination.MULTICAST_QP_NUMBER : to.qp.qpNumber();
        int named = switch (address.queueKey()) {
            case RIGHT -> to.receiver.queueKey;
            case WRONG -> to.receiver.queueKey ^ 0x4000_0000;
            case TOP_BIT_SET -> TOP_BIT | 5;
        };
        boolean meansOwn = named < 0 && !from.party.host.linux();
        if (meansOwn) {
            sightings.add(Sighting.OWN_QUEUE_KEY_ASKED_FOR);
        }
        Sender.Envelope envelope = new Sender.Envelope(
                device, number, meansOwn ? from.receiver.queueKey : named, from.qp.qpNumber(), address.trafficClass());
        AddressVector vector = AddressVector.to(device).trafficClass(address.trafficClass());
        from.post(
                nextId++,
                work,
                envelope,
                request -> datagram
                        ? request.to(new UdDestination(from.qp.pd().createAh(vector), number, named))
                        : request);
    }

    private void inspect() {
        terminals.values().forEach(Terminal::inspect);
        stations.values().forEach(Station::inspect);
    }

    /** The receivers' models go by the packets that arrive. These two checks go by what was posted and sent. */
    private void checkFromEndToEnd() {
        List<Deed.Action> actions = delivery.world().steps().stream()
                .filter(Deed.class::isInstance)
                .map(step -> ((Deed) step).action())
                .toList();
        if (actions.stream().noneMatch(action -> action instanceof Deed.Forge || action instanceof Deed.Manage)) {
            Set<ByteBuffer> messages = new HashSet<>();
            terminals
                    .values()
                    .forEach(terminal ->
                            terminal.outbound.requests.forEach(request -> messages.add(ByteBuffer.wrap(request.data))));
            terminals
                    .values()
                    .forEach(terminal -> MEMORY_IS_ALLOWED.require(
                            messages.containsAll(terminal.receiver.delivered),
                            "%s completed a receive that holds no whole message",
                            terminal.party));
        }
        if (!delivery.has(Step.Fault.class)
                && !delivery.has(Step.PortDown.class)
                && !actions.contains(new Deed.Attach(false))) {
            stations.forEach((side, station) -> PACKETS_FOLLOW_THE_RULES.require(
                    station.underWay <= 0, "%d packets never reached %s, with no fault", station.underWay, side));
        }
    }
}
