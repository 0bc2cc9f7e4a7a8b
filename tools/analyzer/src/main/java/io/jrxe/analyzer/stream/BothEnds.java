package io.jrxe.analyzer.stream;

import io.jrxe.analyzer.decode.Decoder;
import io.jrxe.analyzer.decode.Event;
import io.jrxe.analyzer.decode.Events;
import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.decode.Packet.Fate;
import io.jrxe.analyzer.decode.Selection;
import io.jrxe.analyzer.stream.MatchWindow.Equals;
import io.jrxe.analyzer.stream.MatchWindow.Sighting;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Merges the captures of a link's two ends: the first capture's packets with their fates, and in their proper places
 * the packets that only the second has.
 */
public final class BothEnds implements Events {
    /** How far apart two sightings of a packet may be once the clock offset is allowed for. */
    private static final long TOLERANCE_NANOS = 250_000_000;

    /** Delay varies, so this close to a capture's start or end a packet may have just missed it. */
    private static final long EDGE_NANOS = 1_000_000;

    /** No resend follows this closely, so of two such sightings the second is the network's copy. */
    private static final long BACK_TO_BACK_NANOS = 1_000;

    private final MatchWindow first;
    private final MatchWindow second;
    private final Clocks clocks;
    private final Selection selection;
    private final Deque<Event> ready = new ArrayDeque<>();
    private final Set<Idle> idle = new HashSet<>();
    private long matched;

    /** A capture was not running before its first frame, or after its last. */
    private record Idle(boolean firstCapture, boolean before) {}

    /** Each decoder comes with the stage that reads it. */
    public BothEnds(
            Decoder firstDecoder, Events firstEvents, Decoder secondDecoder, Clocks clocks, Selection selection) {
        this.first = new MatchWindow(firstDecoder, firstEvents);
        this.second = new MatchWindow(secondDecoder, new MirrorFilter(secondDecoder));
        this.clocks = clocks;
        this.selection = selection;
    }

    public long matched() {
        return matched;
    }

    @Override
    public @Nullable Event next() throws IOException {
        while (ready.isEmpty()) {
            Sighting here = first.head();
            Sighting there = second.head();
            if (here == null && there == null) {
                return null;
            }
            long thereNanos = there == null ? Long.MAX_VALUE : inFirstClock(there.event);
            long now = Math.min(here == null ? Long.MAX_VALUE : here.event.nanos(), thereNanos);
            first.fill(now + 2 * TOLERANCE_NANOS);
            second.fill(now + clocks.lag() + clocks.spreadNanos() + 2 * TOLERANCE_NANOS);
            if (there != null
                    && (here == null || (thereNanos < here.event.nanos() && partnerOf(there, false) == null))) {
                emitSecond(there);
            } else if (here != null) {
                emitFirst(here);
            }
        }
        return ready.poll();
    }

    private long inFirstClock(Event event) {
        return event.nanos()
                - (event instanceof Packet packet ? clocks.lag(Route.of(packet.envelope())) : clocks.lag());
    }

    private void emitFirst(Sighting sighting) {
        Sighting partner = partnerOf(sighting, true);
        Event event = sighting.event;
        if (event instanceof Packet packet && partner != null && partner.event instanceof Packet twin) {
            emitPredecessors(partner);
            partner.done = true;
            matched++;
            first.noteMatch(packet);
            second.noteMatch(packet);
            packet.fate(Fate.DELIVERED);
            if (twin.verdict().isBad() && !packet.verdict().isBad()) {
                twin.adopt(packet.nanos());
                twin.fate(Fate.DELIVERED);
                event = twin;
            }
        } else if (event instanceof Packet packet) {
            packet.fate(fateOfUnmatched(sighting, packet, true));
        }
        sighting.done = true;
        ready.add(event);
    }

    /** Packets keep their order on a route, which is surer than any clock, unless another is seen to overtake this one. */
    private void emitPredecessors(Sighting of) {
        Deque<Sighting> earlier = new ArrayDeque<>();
        for (Sighting at = of.previousOnRoute; at != null && !at.done; at = at.previousOnRoute) {
            earlier.push(at);
        }
        of.previousOnRoute = null;
        for (Sighting sighting : earlier) {
            if (partnerOf(sighting, false) != null) {
                return;
            }
            emitSecond(sighting);
        }
    }

    private void emitSecond(Sighting sighting) {
        partnerOf(sighting, false);
        sighting.done = true;
        if (sighting.event instanceof Packet packet) {
            long nanos = inFirstClock(packet);
            boolean selected = nanos >= selection.fromNanos() && nanos <= selection.toNanos();
            packet.fate(selected ? fateOfUnmatched(sighting, packet, false) : Fate.UNKNOWN);
            if (packet.fate() != Fate.UNKNOWN) {
                packet.adopt(nanos);
                ready.add(packet);
            }
        }
    }

    private @Nullable Sighting partnerOf(Sighting sighting, boolean inFirst) {
        while (!sighting.decided && sighting.event instanceof Packet packet) {
            decideOldest(packet.endToEndIdentity(), Route.of(packet.envelope()), inFirst);
        }
        return sighting.partner;
    }

    /** Resends can be equal byte for byte. Where one end has more of them, time tells which one the other lacks. */
    private void decideOldest(long identity, Route route, boolean inFirst) {
        MatchWindow ownEnd = inFirst ? first : second;
        MatchWindow otherEnd = inFirst ? second : first;
        Equals own = Objects.requireNonNull(ownEnd.equalsOf(identity));
        Equals others = otherEnd.equalsOf(identity);
        Sighting mine = Objects.requireNonNull(own.first);
        if (others == null || others.first == null) {
            ownEnd.decide(identity, own, null);
            return;
        }
        Sighting theirs = others.first;
        long lag = inFirst ? clocks.lag(route) : -clocks.lag(route);
        long distance = distance(mine, theirs, lag);
        boolean tooFar = distance > TOLERANCE_NANOS;
        boolean theirsIsLater = theirs.event.nanos() - lag > mine.event.nanos();
        if (tooFar
                ? theirsIsLater
                : own.count > others.count && distance(mine.nextEqual, theirs, lag) < distance - BACK_TO_BACK_NANOS) {
            ownEnd.decide(identity, own, null);
        } else if (tooFar
                || (others.count > own.count
                        && distance(mine, theirs.nextEqual, lag) < distance - BACK_TO_BACK_NANOS)) {
            otherEnd.decide(identity, others, null);
        } else {
            if (own.count == others.count) {
                clocks.matched(route, (theirs.event.nanos() - mine.event.nanos()) * (inFirst ? 1 : -1));
            }
            ownEnd.decide(identity, own, theirs);
            otherEnd.decide(identity, others, mine);
        }
    }

    private static long distance(@Nullable Sighting mine, @Nullable Sighting theirs, long lag) {
        return mine == null || theirs == null
                ? Long.MAX_VALUE
                : Math.abs(theirs.event.nanos() - lag - mine.event.nanos());
    }

    private Fate fateOfUnmatched(Sighting sighting, Packet packet, boolean inFirst) {
        Route route = Route.of(packet.envelope());
        if (!clocks.bothSee(route)) {
            return Fate.UNKNOWN;
        }
        if (wasIdle(packet, new Idle(!inFirst, true)) || wasIdle(packet, new Idle(!inFirst, false))) {
            return Fate.UNKNOWN;
        }
        boolean unwatched =
                inFirst ? first.isUnwatched(sighting, packet, second) : second.isUnwatched(sighting, packet, first);
        if (clocks.receives(route, inFirst)) {
            return unwatched && !inFirst ? Fate.UNKNOWN : Fate.MISSED_AT_SENDER;
        }
        return unwatched ? Fate.UNKNOWN : Fate.LOST;
    }

    /** A capture that ends early has either been stopped or been cut off by the very loss that is being looked for. */
    private boolean wasIdle(Packet packet, Idle period) {
        if (depth(packet, period) < -EDGE_NANOS) {
            return false;
        }
        MatchWindow own = period.firstCapture ? second : first;
        MatchWindow other = period.firstCapture ? first : second;
        Predicate<Packet> missed = each -> depth(each, period) > 0 && other.equalsOf(each.endToEndIdentity()) == null;
        if (!idle.contains(period)
                && ((!period.before && other.decoder.cutShort())
                        || (missed.test(packet) && clocks.receives(Route.of(packet.envelope()), !period.firstCapture))
                        || own.showsTraffic(packet, missed))) {
            idle.add(period);
        }
        return idle.contains(period);
    }

    /** How long before its first frame, or after its last, the capture that lacks a packet would have seen it. */
    private long depth(Packet packet, Idle period) {
        MatchWindow other = period.firstCapture ? first : second;
        long lag = clocks.lag(Route.of(packet.envelope()));
        long nanos = packet.nanos() + (period.firstCapture ? -lag : lag);
        if (period.before) {
            return -nanos;
        }
        return other.hasEnded() ? nanos - other.decoder.tally().latestNanos() : Long.MIN_VALUE;
    }
}
