package io.jrxe.analyzer.stream;

import io.jrxe.analyzer.decode.Envelope;
import io.jrxe.analyzer.decode.Event;
import io.jrxe.analyzer.decode.Events;
import io.jrxe.analyzer.decode.Packet;
import io.jrxe.wire.Operation;
import io.jrxe.wire.Syndrome;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Leaves out second sightings of a packet, and keeps resends.
 *
 * <p>A resend over IPv6, or from a sender with a constant IPv4 identification, has the same bytes as the original. So
 * an equal packet is a copy only if it was seen somewhere else, or its sender numbers its packets, or this route shows
 * most packets twice, or it follows at once with nothing in between that could have prompted it.
 */
public final class MirrorFilter implements Events {
    private static final long AT_ONCE_NANOS = 500_000;
    private static final long SAME_PLACE_NANOS = 20_000_000;
    private static final long DOUBLED_NANOS = 1_000_000;
    private static final long ELSEWHERE_NANOS = 200_000_000;
    /** A route that doubles its packets has shown it by then. */
    private static final int EARLY_PACKETS = 16;

    private static final int WAYS = 4;
    private static final int BUCKETS = 1 << 16;
    private static final int PAGE_BUCKETS = 1 << 8;
    private static final int MAX_ROUTES = 100_000;

    // Each sighting is four longs of one table, which spares the collector a long-lived object per packet.
    private static final int IDENTITY = 0;
    private static final int NANOS = 1;
    private static final int CIRCUMSTANCES = 2;
    private static final int ORDINAL = 3;
    private static final int SIGHTING = 4;
    private static final long COPIED = 1L << 31;

    /** The half of an identity that does not depend on the payload. */
    private static final long HEADERS = -1L << 32;

    private final Events source;
    private final Listener listener;

    /** Pages are made when first used, so a small capture takes little memory. */
    private final long[][] pages = new long[BUCKETS / PAGE_BUCKETS][0];

    private final byte[] nextWay = new byte[BUCKETS];
    private final Map<Route, Habits> routes = new HashMap<>();
    private long copies;

    /** What the packets from one host to another have shown. */
    private static final class Habits {
        Habits reverse = this;
        int requests;
        int responses;
        int identification = -1;
        boolean numbered;
        boolean drewNak;
        long resendingUntil = Long.MIN_VALUE;
        long originals;
        long doubled;

        /** Whether most of the first so many packets were seen twice. */
        boolean isDoubled(long packets) {
            return doubled > 0 && 4 * doubled >= 3 * packets;
        }
    }

    /** Hears of every packet, and whether it was left out. */
    public interface Listener {
        void accept(Packet packet, long identity, boolean copy);
    }

    public MirrorFilter(Events source) {
        this(source, (packet, identity, copy) -> {});
    }

    public MirrorFilter(Events source, Listener listener) {
        this.source = source;
        this.listener = listener;
    }

    public long copies() {
        return copies;
    }

    @Override
    public @Nullable Event next() throws IOException {
        Event event = source.next();
        while (event instanceof Packet packet && isCopy(packet)) {
            copies++;
            event = source.next();
        }
        return event;
    }

    private boolean isCopy(Packet packet) {
        long identity = packet.identity();
        boolean copy = isCopy(packet, identity ^ (packet.icrc() & ~HEADERS));
        listener.accept(packet, identity, copy);
        return copy;
    }

    private boolean isCopy(Packet packet, long identity) {
        Envelope envelope = packet.envelope();
        Habits habits = habits(Route.of(envelope).hosts());

        int bucket = (packet.psn()
                        + packet.destinationQp() * 0x9E37
                        + (int) envelope.source().low() * 0x79B9)
                & (BUCKETS - 1);
        int prompts = (packet.isResponse() ? habits.reverse.requests : habits.reverse.responses) & Integer.MAX_VALUE;
        if (pages[bucket / PAGE_BUCKETS].length == 0) {
            pages[bucket / PAGE_BUCKETS] = new long[PAGE_BUCKETS * WAYS * SIGHTING];
        }
        long[] table = pages[bucket / PAGE_BUCKETS];
        int slot = find(table, bucket % PAGE_BUCKETS, identity, -1L);
        if (slot >= 0 && repeatsWithoutCause(packet, habits, table, slot, prompts)) {
            return true;
        }
        // A resend has other bytes if its memory has changed meanwhile.
        if (find(table, bucket % PAGE_BUCKETS, identity, HEADERS) >= 0) {
            habits.resendingUntil = packet.nanos() + DOUBLED_NANOS;
        }
        if (slot < 0) {
            slot = (bucket % PAGE_BUCKETS * WAYS + (nextWay[bucket]++ & (WAYS - 1))) * SIGHTING;
            table[slot + ORDINAL] = habits.originals;
            habits.originals += recurs(packet) ? 0 : 1;
            habits.numbered = habits.identification > 0
                    && envelope.identification() != habits.identification
                    && packet.segment() == 0;
            habits.identification = packet.segment() == 0 ? envelope.identification() : 0;
        }
        table[slot + IDENTITY] = identity;
        table[slot + NANOS] = packet.nanos();
        table[slot + CIRCUMSTANCES] = (long) envelope.vantage() << 32 | prompts;
        if (packet.isResponse()) {
            habits.responses++;
            habits.reverse.drewNak |= Syndrome.kind(packet.syndrome()) != Syndrome.Kind.ACK;
        } else {
            habits.requests++;
        }
        return false;
    }

    private static boolean repeatsWithoutCause(Packet packet, Habits habits, long[] table, int slot, int prompts) {
        long age = Math.abs(packet.nanos() - table[slot + NANOS]);
        long circumstances = table[slot + CIRCUMSTANCES];
        if ((int) (circumstances >> 32) != packet.envelope().vantage()) {
            return age < ELSEWHERE_NANOS;
        }
        boolean firstRepeat = (circumstances & COPIED) == 0;
        boolean recurs = recurs(packet);
        long ordinal = table[slot + ORDINAL];
        boolean resending = packet.nanos() < habits.resendingUntil;
        // With segmentation offload a low identification may well recur.
        boolean numbered =
                habits.numbered && packet.envelope().identification() >= Packet.MAX_SEGMENTS && age < SAME_PLACE_NANOS;
        // Packets that recur are copies only where other packets have copies too.
        boolean habitual = firstRepeat
                && age < DOUBLED_NANOS
                && (habits.isDoubled(ordinal)
                        || ((recurs || packet.isResponse())
                                && habits.reverse.isDoubled(Math.max(2, habits.reverse.originals))));
        // Near the responder, a NAK passes before the packets whose resends it prompts.
        boolean early = ordinal < EARLY_PACKETS && !packet.isResponse() && !habits.drewNak;
        boolean unprompted = !recurs
                && !resending
                && age < AT_ONCE_NANOS
                && ((int) circumstances & Integer.MAX_VALUE) == prompts
                && (ordinal + 1 == habits.originals || early);
        boolean copy = numbered || habitual || unprompted;
        if (copy && firstRepeat) {
            table[slot + CIRCUMSTANCES] |= COPIED;
            habits.doubled += recurs ? 0 : 1;
        }
        return copy;
    }

    /** Equal ACKs come in runs, and a connection's CNPs are all alike. */
    private static boolean recurs(Packet packet) {
        return packet.is(Operation.ACKNOWLEDGE) || packet.is(Operation.CONGESTION_NOTIFICATION);
    }

    private static int find(long[] table, int bucket, long identity, long mask) {
        for (int way = 0; way < WAYS; way++) {
            int slot = (bucket * WAYS + way) * SIGHTING;
            if (((table[slot + IDENTITY] ^ identity) & mask) == 0) {
                return slot;
            }
        }
        return -1;
    }

    private Habits habits(Route route) {
        Habits habits = routes.get(route);
        if (habits == null) {
            if (routes.size() >= MAX_ROUTES) {
                routes.clear();
            }
            habits = new Habits();
            routes.put(route, habits);
            habits.reverse = routes.computeIfAbsent(route.reversedHosts(), unused -> new Habits());
            habits.reverse.reverse = habits;
        }
        return habits;
    }
}
