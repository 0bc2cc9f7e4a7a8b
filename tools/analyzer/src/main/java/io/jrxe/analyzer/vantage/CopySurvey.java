package io.jrxe.analyzer.vantage;

import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.stream.Route;
import io.jrxe.analyzer.vantage.Copies.Lookalike;
import io.jrxe.wire.Operation;
import io.jrxe.wire.Service;
import io.jrxe.wire.Syndrome;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds hosts whose every packet the capture has several times. One repeat may be a resend, but no transport repeats
 * a whole conversation: a responder answers a duplicate with its newest ACK, and never with the old ones in turn.
 */
final class CopySurvey {
    /** Fewer repeats than this, among packets that were seen once, may be the network's doing. */
    private static final int LEAST_FOR_A_STRETCH = 16;

    /** More than one QP has outstanding, so they were not all asked for again at once. */
    private static final int MANY_READS = 32;

    /** How many packets of the sample a stretch of repeats may reach beyond those that show it. */
    private static final int EDGE = 8;

    private static final int LEAST_FOR_A_PACE = 4;
    private static final long LEAST_PACED_NANOS = 200_000;

    private static final long MIRROR_NANOS = 1_000_000;

    /** After this long, the same packets may come from the same program run again. */
    private static final long RERUN_NANOS = 30_000_000_000L;

    private final Sample<Seen> sample = new Sample<>();

    private static final class Seen {
        final Packet first;
        int count;
        long lagNanos;
        boolean elsewhere;
        boolean leaked;

        Seen(Packet first) {
            this.first = first;
        }

        boolean isRepeated() {
            return count > 1;
        }

        boolean isAck() {
            return first.is(Operation.ACKNOWLEDGE) && Syndrome.kind(first.syndrome()) == Syndrome.Kind.ACK;
        }

        boolean isNeverResent() {
            Service service = Service.of(first.opcodeByte());
            return service == Service.UC || (service == Service.UD && !first.isManagement());
        }
    }

    /** {@code dropped} says that the packet has been taken for a mirror's copy already. */
    void accept(Packet packet, long identity, boolean dropped) {
        // CNPs are all alike.
        if (sample.takes(identity) && !packet.is(Operation.CONGESTION_NOTIFICATION)) {
            Seen seen = sample.entry(identity, unused -> new Seen(packet));
            seen.leaked |= seen.count++ > 0 && !dropped;
            seen.lagNanos = Math.abs(packet.nanos() - seen.first.nanos());
            seen.elsewhere |=
                    packet.envelope().vantage() != seen.first.envelope().vantage();
        }
    }

    /** By {@link Route#pair}. */
    Map<Route, Copies> finish() {
        Map<Route, List<Seen>> byHosts = new LinkedHashMap<>();
        for (Seen seen : sample.values()) {
            byHosts.computeIfAbsent(Route.of(seen.first.envelope()).pair(), unused -> new ArrayList<>())
                    .add(seen);
        }
        // A sample spread over many hosts may prove little for each, and much for all together.
        List<Seen> everything = List.copyOf(sample.values());
        Copies overall = sample.isComplete() ? null : judge(everything);
        Map<Route, Copies> found = new LinkedHashMap<>();
        byHosts.forEach((hosts, seen) -> {
            Copies copies = judge(seen);
            if (overall != null
                    && overall.proven()
                    && (copies == null || !copies.proven())
                    && seen.stream().anyMatch(Seen::isRepeated)) {
                // These two may have been captured at more places than the rest.
                copies = overall.withAtLeast(
                        usualCount(seen.stream().filter(Seen::isRepeated).toList()));
            }
            if (copies != null) {
                found.put(hosts, copies);
            }
        });
        return found;
    }

    private static @Nullable Copies judge(List<Seen> all) {
        List<Seen> repeated = all.stream().filter(Seen::isRepeated).toList();
        if (repeated.stream().noneMatch(seen -> seen.leaked)) {
            return null;
        }
        int first = all.indexOf(repeated.get(0));
        int last = all.indexOf(repeated.get(repeated.size() - 1));
        List<Seen> stretch = all.subList(first, last + 1);
        boolean whole = isRepeated(all, 90);
        boolean paced = keepsThePaceOfReads(repeated);
        boolean impossibleAsResends = paced || isImpossibleAsResends(repeated);
        // What only a later clock saw falls into the stretch too.
        if (!whole
                && !(impossibleAsResends
                        && repeated.size() >= Math.max(LEAST_FOR_A_STRETCH, all.size() / 8)
                        && isRepeated(stretch, paced ? 66 : 80))) {
            return null;
        }
        int count = usualCount(repeated);
        List<Long> lags = repeated.stream()
                .filter(seen -> seen.count == count)
                .map(seen -> seen.lagNanos)
                .sorted()
                .toList();
        long lag = lags.get(lags.size() / 2);
        long slack = whole
                ? Long.MAX_VALUE / 4
                : 4 * (nanosOf(stretch, stretch.size() - 1) - nanosOf(stretch, 0)) / stretch.size();
        // The sample skips packets, and at the edges those seen once and those seen twice are mixed.
        long from = Math.min(nanosOf(all, first) - slack, first < EDGE ? Long.MIN_VALUE : nanosOf(all, first - EDGE));
        long to = Math.max(
                nanosOf(all, last) + slack, last + EDGE >= all.size() ? Long.MAX_VALUE : nanosOf(all, last + EDGE));
        int fewest = all.stream().mapToInt(seen -> seen.count).min().orElseThrow();
        boolean partial = fewest == 1 || all.stream().anyMatch(seen -> seen.count % fewest != 0);
        // Where one of several captures had not begun or had ended, a packet has fewer sightings.
        long irregular = repeated.stream()
                .filter(seen -> seen.count > count || (seen.count < count && !impossibleAsResends))
                .count();
        if (5 * irregular > repeated.size()) {
            return impossibleAsResends
                    ? new Copies(
                            Copies.VARYING,
                            lag,
                            MIRROR_NANOS,
                            from,
                            to,
                            partial,
                            lag < MIRROR_NANOS ? Lookalike.NONE : Lookalike.RESENDS)
                    : null;
        }
        boolean answered = repeated.stream()
                        .anyMatch(seen ->
                                seen.first.isResponse() && Syndrome.kind(seen.first.syndrome()) == Syndrome.Kind.ACK)
                && repeated.stream().anyMatch(seen -> !seen.first.isResponse());
        if (!answered && !impossibleAsResends) {
            return null;
        }
        boolean rerun = lag > RERUN_NANOS && lag > nanosOf(stretch, stretch.size() - 1) - nanosOf(stretch, 0);
        return new Copies(
                count,
                lag,
                2 * lags.get(lags.size() - 1) + MIRROR_NANOS,
                from,
                to,
                partial,
                rerun
                        ? Lookalike.SECOND_RUN
                        : impossibleAsResends || isImprobableAsResends(repeated) ? Lookalike.NONE : Lookalike.RESENDS);
    }

    private static int usualCount(List<Seen> repeated) {
        return repeated.stream().map(seen -> seen.count).sorted().toList().get(repeated.size() / 2);
    }

    private static long nanosOf(List<Seen> seen, int index) {
        return seen.get(index).first.nanos();
    }

    /** Go-back-N may well repeat most requests, so the ACKs must be repeated too. */
    private static boolean isRepeated(List<Seen> seen, int percent) {
        return Stream.of(seen, seen.stream().filter(Seen::isAck).toList())
                .allMatch(some -> 100 * some.stream().filter(Seen::isRepeated).count() >= (long) percent * some.size());
    }

    private static boolean isImpossibleAsResends(List<Seen> repeated) {
        Set<List<Object>> acknowledgedQps = new HashSet<>();
        Map<Route, Integer> identifications = new HashMap<>();
        for (Seen seen : repeated) {
            Route route = Route.of(seen.first.envelope());
            int identification = seen.first.envelope().identification();
            // A sender that numbers its IP packets gives a resend a new number.
            boolean numbered = identification >= Packet.MAX_SEGMENTS
                    && identifications.computeIfAbsent(route, unused -> identification) != identification;
            if (numbered
                    || seen.elsewhere
                    || seen.isNeverResent()
                    || (seen.isAck() && !acknowledgedQps.add(List.of(route, seen.first.destinationQp())))) {
                return true;
            }
        }
        return false;
    }

    /** READs draw no ACKs to go by. But a requester that goes back asks for them all at once, and not at their first pace. */
    private static boolean keepsThePaceOfReads(List<Seen> repeated) {
        List<Seen> requests = repeated.stream()
                .filter(seen -> !seen.first.isResponse())
                .sorted(Comparator.comparingLong(seen -> seen.lagNanos))
                .toList();
        if (requests.size() < LEAST_FOR_A_PACE || !requests.stream().allMatch(seen -> seen.first.needsResource())) {
            return false;
        }
        List<Seen> middle = requests.subList(requests.size() / 4, requests.size() - requests.size() / 4);
        long spread = middle.get(middle.size() - 1).lagNanos - middle.get(0).lagNanos;
        // Timers that resend one READ of each QP keep the pace too, so it is one QP's that counts.
        return middle.stream()
                .collect(Collectors.groupingBy(
                        seen -> List.of(seen.first.envelope().destination(), seen.first.destinationQp()),
                        Collectors.summarizingLong(seen -> seen.first.nanos())))
                .values()
                .stream()
                .anyMatch(times -> times.getCount() > 2
                        && times.getMax() - times.getMin() > Math.max(LEAST_PACED_NANOS, 16 * spread));
    }

    /** Whether it would take several losses that each had everything sent exactly as often, or a timer quicker than any in use. */
    private static boolean isImprobableAsResends(List<Seen> repeated) {
        List<Seen> requests =
                repeated.stream().filter(seen -> !seen.first.isResponse()).toList();
        long firstRepeat = requests.stream()
                .mapToLong(seen -> seen.first.nanos() + seen.lagNanos)
                .min()
                .orElse(Long.MAX_VALUE);
        // Only a gap in the responses to READs and atomics, or a NAK, makes a requester go back at once.
        boolean tooSoon = !requests.isEmpty()
                && !requests.get(0).first.needsResource()
                && requests.get(0).lagNanos < MIRROR_NANOS / 2
                && repeated.stream().allMatch(seen -> Syndrome.kind(seen.first.syndrome()) == Syndrome.Kind.ACK);
        return tooSoon
                || requests.stream().anyMatch(seen -> seen.first.nanos() > firstRepeat)
                || requests.stream().filter(seen -> seen.first.needsResource()).count() > MANY_READS;
    }
}
