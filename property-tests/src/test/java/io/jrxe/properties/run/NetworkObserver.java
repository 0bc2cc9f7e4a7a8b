package io.jrxe.properties.run;

import static io.jrxe.properties.model.Promise.PACKETS_FOLLOW_THE_RULES;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.engine.trace.TraceEvent;
import io.jrxe.engine.trace.TraceListener;
import io.jrxe.properties.monitor.Frame;
import io.jrxe.properties.monitor.Sighting;
import io.jrxe.properties.world.Network;
import io.jrxe.properties.world.Side;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Flow;
import io.jrxe.wire.IpAddress;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Stands before the {@link Observer} in a world with switches. It keeps bystanders out, and charges what the network does. */
final class NetworkObserver implements TraceListener {
    private static final int CONGESTION_EXPERIENCED = 3;

    private final Network network;
    private final Observer observer;
    private final Set<Sighting> sightings;
    private final Map<String, IpAddress> devices = new HashMap<>();
    private final Map<Flow, Long> newestArrived = new HashMap<>();
    private final Set<String> marked = new HashSet<>();
    private boolean hadOutage;

    NetworkObserver(Network network, Rig rig, Observer observer, Set<Sighting> sightings) {
        this.network = network;
        this.observer = observer;
        this.sightings = sightings;
        for (Side side : Side.values()) {
            devices.put(side.name(), rig.address(side));
        }
    }

    @Override
    public void onEvent(TraceEvent event) {
        if (event instanceof TraceEvent.NetworkChanged change) {
            hadOutage |= change.change() == TraceEvent.NetworkChanged.Change.FAILED;
        } else if (event instanceof TraceEvent.LostInNetwork lost) {
            onLost(lost);
        } else if (devices.containsKey(event.device()) && concernsTheTransport(event)) {
            observer.onEvent(event);
        }
    }

    private boolean concernsTheTransport(TraceEvent event) {
        if (event instanceof TraceEvent.PauseChanged) {
            sightings.add(Sighting.PAUSED);
        } else if (event instanceof TraceEvent.PacketSent sent && isCnp(sent.datagram())) {
            sightings.add(Sighting.CNP_SENT);
            PACKETS_FOLLOW_THE_RULES.require(
                    network.congestion() == Network.Congestion.DCQCN && marked.contains(sent.device()),
                    "%s sent a CNP without DCQCN, or without a mark",
                    sent.device());
            return false;
        } else if (event instanceof TraceEvent.PacketReceived received) {
            return isOurs(received.datagram()) && onArrived(received);
        }
        return !(event instanceof TraceEvent.PacketDropped dropped) || isOurs(dropped.datagram());
    }

    /** Only a change of routes excuses a packet that comes after a later one. Fault rules are charged for theirs already. */
    private boolean onArrived(TraceEvent.PacketReceived received) {
        Datagram packet = received.datagram();
        if ((packet.trafficClass() & CONGESTION_EXPERIENCED) == CONGESTION_EXPERIENCED) {
            marked.add(received.device());
            if (network.congestion() != Network.Congestion.UNMARKED) {
                sightings.add(Sighting.MARKED_BY_A_SWITCH);
            }
        }
        if (!isCnp(packet) && newestArrived.merge(packet.flow(), packet.id(), Math::max) > packet.id() && hadOutage) {
            sightings.add(Sighting.OVERTAKEN_AFTER_AN_OUTAGE);
            observer.chargeToTheNetwork(packet);
        }
        return true;
    }

    private void onLost(TraceEvent.LostInNetwork lost) {
        boolean byOutage = hadOutage && lost.cause().matches(".*(link|route).*");
        assertThat(byOutage || !network.isLossless(lost.datagram().trafficClass() >> 5))
                .as("a lossless priority's packet from %s was %s", lost.device(), lost.describe())
                .isTrue();
        if (isOurs(lost.datagram())) {
            sightings.add(byOutage ? Sighting.LOST_ON_A_FAILED_LINK : Sighting.DROPPED_BY_A_FULL_SWITCH);
            observer.chargeToTheNetwork(lost.datagram());
        }
    }

    private boolean isOurs(Datagram packet) {
        return devices.containsValue(packet.flow().source());
    }

    private static boolean isCnp(Datagram packet) {
        return Byte.toUnsignedInt(packet.bytes()[0]) == Frame.CONGESTION_NOTICE;
    }
}
