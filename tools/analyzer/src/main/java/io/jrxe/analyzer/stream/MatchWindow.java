package io.jrxe.analyzer.stream;

import io.jrxe.analyzer.decode.Decoder;
import io.jrxe.analyzer.decode.Event;
import io.jrxe.analyzer.decode.Events;
import io.jrxe.analyzer.decode.Packet;
import io.jrxe.wire.Service;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The stretch of one capture that is being matched against another. */
final class MatchWindow {
    private static final int MAX_WAITING = 50_000;
    private static final int PROOF_DISTANCE = 256;

    /** An event that waits for its turn. */
    static final class Sighting {
        final Event event;

        @Nullable
        Sighting partner;

        @Nullable
        Sighting previousOnRoute;

        @Nullable
        Sighting nextEqual;

        /** The next packet between the same two hosts, in either direction. */
        @Nullable
        Sighting nextOfPair;

        boolean decided;
        boolean done;

        Sighting(Event event) {
            this.event = event;
        }
    }

    /** The undecided sightings of one identity, oldest first. */
    static final class Equals {
        @Nullable
        Sighting first;

        @Nullable
        Sighting last;

        int count;
    }

    final Decoder decoder;
    private final Events events;
    private final Deque<Sighting> waiting = new ArrayDeque<>();
    private final Map<Long, Equals> undecided = new HashMap<>();
    private final Map<Route, Sighting> latestOnRoute = new HashMap<>();
    private final Map<Route, Sighting> latestOfPair = new HashMap<>();

    /** The routes that have had an unmatched packet since their two hosts last had a matched one. */
    private final Set<Route> unmatched = new HashSet<>();

    private boolean ended;

    MatchWindow(Decoder decoder, Events events) {
        this.decoder = decoder;
        this.events = events;
    }

    /** Reads until a sighting is later than the given time, in this capture's own clock. */
    void fill(long untilNanos) throws IOException {
        while (!ended
                && waiting.size() < MAX_WAITING
                && (waiting.isEmpty() || waiting.getLast().event.nanos() <= untilNanos)) {
            Event event = events.next();
            if (event == null) {
                ended = true;
                return;
            }
            Sighting sighting = new Sighting(event);
            waiting.add(sighting);
            if (event instanceof Packet packet) {
                index(sighting, packet);
            }
        }
    }

    private void index(Sighting sighting, Packet packet) {
        sighting.previousOnRoute = latestOnRoute.put(Route.of(packet.envelope()), sighting);
        Sighting before = latestOfPair.put(Route.of(packet.envelope()).pair(), sighting);
        if (before != null) {
            before.nextOfPair = sighting;
        }
        Equals equals = undecided.computeIfAbsent(packet.endToEndIdentity(), unused -> new Equals());
        if (equals.last == null) {
            equals.first = sighting;
        } else {
            equals.last.nextEqual = sighting;
        }
        equals.last = sighting;
        equals.count++;
    }

    /** The oldest sighting that is not done. */
    @Nullable
    Sighting head() throws IOException {
        fill(Long.MIN_VALUE);
        while (!waiting.isEmpty() && waiting.getFirst().done) {
            Sighting gone = waiting.removeFirst();
            gone.previousOnRoute = null;
            gone.partner = null;
            gone.nextOfPair = null;
            if (gone.event instanceof Packet packet) {
                latestOnRoute.remove(Route.of(packet.envelope()), gone);
                latestOfPair.remove(Route.of(packet.envelope()).pair(), gone);
            }
            fill(Long.MIN_VALUE);
        }
        return waiting.peekFirst();
    }

    @Nullable
    Equals equalsOf(long identity) {
        return undecided.get(identity);
    }

    /** Settles the oldest undecided sighting of an identity. */
    void decide(long identity, Equals equals, @Nullable Sighting partner) {
        Sighting sighting = Objects.requireNonNull(equals.first);
        sighting.decided = true;
        sighting.partner = partner;
        equals.first = sighting.nextEqual;
        sighting.nextEqual = null;
        if (--equals.count == 0) {
            undecided.remove(identity);
        }
    }

    void noteMatch(Packet packet) {
        if (!unmatched.isEmpty()) {
            unmatched.remove(Route.of(packet.envelope()).hosts());
            unmatched.remove(Route.of(packet.envelope()).reversedHosts());
        }
    }

    /**
     * Whether the other capture lacks both directions between an unmatched packet's hosts. No loss does that: it was not
     * watching these two, as when it is made of several hosts' captures that ran at different times.
     */
    boolean isUnwatched(Sighting sighting, Packet packet, MatchWindow other) {
        Route route = Route.of(packet.envelope());
        if (route.port() != 0) {
            return false;
        }
        Route back = route.reversedHosts();
        unmatched.add(route);
        Sighting next = sighting.nextOfPair;
        for (int i = 0; i < PROOF_DISTANCE && !unmatched.contains(back) && next != null; i++) {
            if (!(next.event instanceof Packet coming)
                    || next.done
                    || next.partner != null
                    || other.equalsOf(coming.endToEndIdentity()) != null) {
                break;
            }
            if (back.carries(coming.envelope())) {
                return true;
            }
            next = next.nextOfPair;
        }
        return unmatched.contains(back);
    }

    boolean hasEnded() {
        return ended;
    }

    /**
     * Whether the next packets that the other end missed show a conversation or an unreliable stream, which a capture that was
     * running at the other end could not have missed entirely.
     */
    boolean showsTraffic(Packet from, Predicate<Packet> missed) {
        Route route = Route.of(from.envelope());
        int seen = 0;
        int unreliable = 0;
        for (Iterator<Sighting> each = waiting.iterator(); each.hasNext() && seen++ < PROOF_DISTANCE; ) {
            Sighting sighting = each.next();
            if (sighting.partner == null && sighting.event instanceof Packet packet && missed.test(packet)) {
                Route other = Route.of(packet.envelope());
                if (!other.equals(route) && other.hosts().equals(route.reversedHosts())) {
                    return true;
                }
                Service service = Service.of(packet.opcodeByte());
                unreliable += service == Service.UC || service == Service.UD ? 1 : 0;
            }
        }
        return unreliable > 2;
    }
}
