package io.jrxe.analyzer.transport.state;

import io.jrxe.analyzer.decode.IcmpError;
import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.decode.Pause;
import io.jrxe.analyzer.stream.Route;
import io.jrxe.wire.IpAddress;
import java.util.HashMap;
import java.util.Map;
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

    public @Nullable Pause latestPause;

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
        if (pause.stops()) {
            latestPause = pause;
        }
    }
}
