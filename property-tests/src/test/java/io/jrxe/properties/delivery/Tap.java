package io.jrxe.properties.delivery;

import static io.jrxe.properties.model.Promise.PACKETS_FOLLOW_THE_RULES;

import io.jrxe.engine.trace.TraceEvent;
import io.jrxe.engine.trace.TraceListener;
import io.jrxe.properties.monitor.Datagrams;
import io.jrxe.properties.monitor.Field;
import io.jrxe.properties.monitor.Frame;
import io.jrxe.properties.monitor.Sighting;
import io.jrxe.properties.run.Ledger;
import io.jrxe.properties.world.Side;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.UdDestination;
import io.jrxe.verbs.WorkCompletion;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.IpAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Hands each trace event of a delivery world to the model that it concerns. */
final class Tap implements TraceListener {
    /** What the QPs have sent, oldest first. */
    final List<Datagram> sent = new ArrayList<>();

    /** The two devices number their QPs from different starts. */
    final Map<Integer, Terminal> terminals = new HashMap<>();

    int completions;

    private final Map<Side, Station> stations;
    private final Set<Sighting> sightings;

    Tap(Map<Side, Station> stations, Set<Sighting> sightings) {
        this.stations = stations;
        this.sightings = sightings;
    }

    @Override
    public void onEvent(TraceEvent event) {
        Station station = stations.get(Side.valueOf(event.device()));
        if (event instanceof TraceEvent.PacketSent packet) {
            onSent(packet.qpNumber(), packet.datagram());
        } else if (event instanceof TraceEvent.PacketReceived packet) {
            station.underWay--;
            Datagrams.intact(packet.datagram()).ifPresent(frame -> onReceived(station, packet.datagram(), frame));
        } else if (event instanceof TraceEvent.StateChanged change) {
            terminals.get(change.qpNumber()).onStateChanged(change.to());
        } else if (event instanceof TraceEvent.Completed completed) {
            WorkCompletion completion = completed.completion();
            Terminal terminal = terminals.get(completion.qpNumber());
            completions++;
            station.completions.add(completion);
            if (Ledger.isReceive(completion)) {
                terminal.receiver.onCompleted(completion);
            } else {
                terminal.sender.onCompleted(completion);
            }
        }
    }

    private void onSent(int qpNumber, Datagram datagram) {
        Optional<Frame> frame = Datagrams.intact(datagram);
        PACKETS_FOLLOW_THE_RULES.require(frame.isPresent(), "QP %d sent a bad length or ICRC", qpNumber);
        IpAddress destination = datagram.flow().destination();
        for (Station station : stations.values()) {
            boolean awaits = destination.isMulticast()
                    ? !station.members.isEmpty()
                    : station.device.gids().contains(gidOf(destination));
            station.underWay += awaits ? 1 : 0;
        }
        if (qpNumber == 1) {
            sightings.add(Sighting.QP_1_ANSWERED);
        } else {
            sent.add(datagram);
            terminals.get(qpNumber).sender.onSent(frame.orElseThrow(), gidOf(destination), datagram.trafficClass());
        }
    }

    private void onReceived(Station station, Datagram datagram, Frame frame) {
        int number = (int) frame.get(Field.DESTINATION_QP);
        Stream<Terminal> addressees = datagram.flow().destination().isMulticast()
                ? station.members.stream().filter(member -> number == UdDestination.MULTICAST_QP_NUMBER)
                : Stream.ofNullable(terminals.get(number)).filter(terminal -> terminal.station == station);
        Gid source = gidOf(datagram.flow().source());
        addressees.forEach(terminal -> terminal.receiver.onPacket(
                frame,
                datagram.toEthernetFrame(),
                source,
                terminal.peer.station.device.gids().contains(source)));
    }

    private static Gid gidOf(IpAddress address) {
        return new Gid(address.high(), address.low());
    }
}
