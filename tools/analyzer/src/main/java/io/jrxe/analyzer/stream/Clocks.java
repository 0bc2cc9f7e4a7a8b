package io.jrxe.analyzer.stream;

import io.jrxe.analyzer.decode.Decoder;
import io.jrxe.analyzer.decode.Event;
import io.jrxe.analyzer.decode.Events;
import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.decode.Selection;
import io.jrxe.analyzer.input.Capture;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How the times of two captures relate, learnt from packets that both have exactly once.
 *
 * <p>For each route this keeps the lag: a packet's time in the second capture less its time in the first. That is the
 * clock offset plus the delay for packets that pass the first capture first, and the offset less the delay for the
 * others. So the route with the greater lag starts at the first capture's end, whatever the offset.
 */
public final class Clocks {
    private static final int INDEXED_PACKETS = 100_000;
    private static final int ENOUGH_MATCHES = 20_000;

    private final Map<Route, Lag> lags = new HashMap<>();
    private final Set<Route> sharedHosts = new HashSet<>();
    private long typicalLag;
    private long spreadNanos;
    private long offsetNanos;

    private static final class Lag {
        long nanos;
        int votes;
        int ballots;
    }

    /** Sightings of one identity in the indexed capture and in the scanned one. The latest of each is kept. */
    private static final class Pair {
        final Route route;
        final long[] nanos = new long[2];
        final int[] count = new int[2];

        Pair(Route route) {
            this.route = route;
        }

        long lag() {
            return nanos[1] - nanos[0];
        }
    }

    private Clocks() {}

    /** Null if the captures have no packet in common. */
    public static @Nullable Clocks compare(Capture first, Capture second, Selection selection) throws IOException {
        List<Capture> captures = List.of(first, second);
        long[] starts = new long[2];
        // One capture may have started long before the other, so either one's beginning may be the common part.
        for (int indexed = 0; indexed < 2; indexed++) {
            List<Pair> pairs = match(captures, indexed, selection.atAnyTime(), starts);
            if (!pairs.isEmpty()) {
                Clocks clocks = new Clocks();
                clocks.learn(pairs);
                clocks.offsetNanos += starts[1] - starts[0];
                return clocks;
            }
        }
        return null;
    }

    private static List<Pair> match(List<Capture> captures, int indexed, Selection selection, long[] starts)
            throws IOException {
        Map<Long, Pair> index = new LinkedHashMap<>();
        for (int side : new int[] {indexed, 1 - indexed}) {
            try (Decoder decoder = new Decoder(captures.get(side), selection, tally -> {})) {
                Events events = new MirrorFilter(decoder);
                int left = side == indexed ? INDEXED_PACKETS : ENOUGH_MATCHES;
                for (Event event = events.next(); event != null && left > 0; event = events.next()) {
                    if (event instanceof Packet packet) {
                        Pair pair = side == indexed
                                ? index.computeIfAbsent(
                                        packet.endToEndIdentity(), unused -> new Pair(Route.of(packet.envelope())))
                                : index.get(packet.endToEndIdentity());
                        if (pair != null) {
                            pair.nanos[side] = packet.nanos();
                            pair.count[side]++;
                            left--;
                        }
                    }
                }
                starts[side] = decoder.tally().firstEpochNanos();
            }
        }
        List<Pair> shared = index.values().stream()
                .filter(pair -> pair.count[1 - indexed] > 0)
                .toList();
        List<Pair> certain =
                shared.stream().filter(pair -> pair.count[0] == pair.count[1]).toList();
        return certain.isEmpty() ? shared : certain;
    }

    private void learn(List<Pair> pairs) {
        Map<Route, List<Long>> byRoute = new HashMap<>();
        Map<Route, Pair> latest = new HashMap<>();
        for (Pair pair : pairs) {
            byRoute.computeIfAbsent(pair.route, unused -> new ArrayList<>()).add(pair.lag());
            // Only neighbours in time are compared, as clocks drift by more than a link's delay within a second.
            Pair opposite = latest.get(pair.route.reversedHosts());
            if (opposite != null && !opposite.route.equals(pair.route)) {
                int vote = Long.signum(pair.lag() - opposite.lag());
                vote(pair.route, vote);
                vote(opposite.route, -vote);
                latest.remove(pair.route.reversedHosts());
            }
            latest.put(pair.route.hosts(), pair);
        }
        long least = Long.MAX_VALUE;
        long most = Long.MIN_VALUE;
        for (Map.Entry<Route, List<Long>> route : byRoute.entrySet()) {
            List<Long> early = route.getValue().stream().limit(99).sorted().toList();
            long median = early.get(early.size() / 2);
            matched(route.getKey(), median);
            least = Math.min(least, median);
            most = Math.max(most, median);
        }
        typicalLag = least / 2 + most / 2;
        offsetNanos = typicalLag;
        spreadNanos = most - least;
    }

    private void vote(Route route, int vote) {
        Lag lag = lags.computeIfAbsent(route, unused -> new Lag());
        lag.votes += vote;
        lag.ballots++;
    }

    /** Follows drift, given the lag of a packet that is surely the same in both captures. */
    void matched(Route route, long lagNanos) {
        typicalLag = lagNanos;
        if (lags.size() < INDEXED_PACKETS || lags.containsKey(route)) {
            lags.computeIfAbsent(route, unused -> new Lag()).nanos = lagNanos;
            if (sharedHosts.add(route.hosts())) {
                sharedHosts.add(route.reversedHosts());
            }
        }
    }

    long lag() {
        return typicalLag;
    }

    /** How far the lags of two routes can differ. It is large if the second capture comes from several hosts. */
    long spreadNanos() {
        return spreadNanos;
    }

    long lag(Route route) {
        Lag lag = lags.get(route);
        return lag == null ? typicalLag : lag.nanos;
    }

    /** Whether both captures see what these two hosts exchange. */
    boolean bothSee(Route route) {
        return sharedHosts.contains(route.hosts());
    }

    /** Whether the given capture is known to be the one at the route's receiving end. */
    boolean receives(Route route, boolean first) {
        Lag lag = lags.get(route);
        return lag != null && 2 * (first ? -lag.votes : lag.votes) > lag.ballots;
    }

    /** How far the second capture's clock is ahead of the first's. */
    public long offsetNanos() {
        return offsetNanos;
    }
}
