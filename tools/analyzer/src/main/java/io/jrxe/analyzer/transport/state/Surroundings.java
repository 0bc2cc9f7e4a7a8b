package io.jrxe.analyzer.transport.state;

import io.jrxe.analyzer.decode.Envelope;
import io.jrxe.analyzer.decode.IcmpError;
import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.decode.Pause;
import io.jrxe.analyzer.stream.Route;
import io.jrxe.wire.IpAddress;
import io.jrxe.wire.frame.FrameReader;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What happened outside a connection that can explain its silence. */
public final class Surroundings {
    private static final int MAX_ROUTES = 1 << 18;

    /** What one host has sent to another. */
    public static final class Host {
        public long latestNanos = Long.MIN_VALUE;

        /** The largest payload that the other host is known to have received. */
        public int largestDelivered = -1;

        /** The most packets that one ACK of the other host has covered. */
        public long longestRunDelivered;

        /** Whether its resends have been seen to back off. */
        public boolean backsOff;

        public @Nullable IcmpError error;

        /** The latest ACK or NAK for a PSN that no request used. */
        public @Nullable Packet strayAnswer;

        /** The PSN of a stray answer that a finding has put down to unequal starting PSNs, or -1. */
        public int explainedStrayPsn = -1;

        /** The sending host, whatever it sends to. */
        public final Station station;

        long goodIcrcs;
        long badIcrcs;

        Host(Station station) {
            this.station = station;
        }

        /** Whether a wrong ICRC is the exception here, and so means damage rather than a habit of the sender. */
        public boolean hasGoodIcrcs() {
            return goodIcrcs >= badIcrcs;
        }
    }

    /** What one host has sent to anybody. */
    public static final class Station {
        public long latestNanos = Long.MIN_VALUE;
    }

    private final Map<Route, Host> hosts = new HashMap<>();
    private final Map<IpAddress, Station> stations = new HashMap<>();

    private final Map<Long, Set<String>> addressesByMac = new HashMap<>();
    public final Pauses pauses = new Pauses();
    public @Nullable Pause latestPause;

    /** Whether any packet has allowed ECN marks. */
    public boolean ecnSeen;

    /** Whether any packet has had one, or drawn a CNP. */
    public boolean markSeen;

    /** Notes whose packets come from which Ethernet port. */
    public void noteSender(Envelope envelope) {
        if (addressesByMac.size() < MAX_ROUTES) {
            Set<String> addresses = addressesByMac.computeIfAbsent(envelope.sourceMac(), unused -> new HashSet<>(2));
            if (addresses.size() < 2) {
                addresses.add(envelope.sourceText());
            }
        }
    }

    /** The hosts by their MAC addresses. An address that several hosts' packets come from is a router's, and is left out. */
    public Map<String, String> hostsByMac() {
        Map<String, String> found = new HashMap<>();
        addressesByMac.forEach((mac, addresses) -> {
            if (addresses.size() == 1) {
                found.put(FrameReader.macText(mac), addresses.iterator().next());
            }
        });
        return found;
    }

    public Host host(Route route) {
        if (hosts.size() >= MAX_ROUTES) {
            hosts.clear();
            stations.clear();
        }
        return hosts.computeIfAbsent(
                route.hosts(), unused -> new Host(stations.computeIfAbsent(route.source(), address -> new Station())));
    }

    /** Notes an ACK or NAK that fits no connection's requests. */
    public void acceptStray(Packet answer) {
        host(Route.of(answer.envelope())).strayAnswer = answer;
    }

    public void accept(IcmpError error) {
        host(new Route(error.source(), error.destination(), 0)).error = error;
    }

    public void accept(Pause pause) {
        pauses.accept(pause);
        if (pause.stops()) {
            latestPause = pause;
        }
    }
}
