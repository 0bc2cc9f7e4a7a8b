package io.jrxe.analyzer.vantage;

import io.jrxe.analyzer.finding.Code;
import io.jrxe.analyzer.finding.Finding;
import io.jrxe.analyzer.finding.Severity;
import io.jrxe.analyzer.stream.Route;
import io.jrxe.analyzer.summary.ConnectionSummary;
import io.jrxe.analyzer.summary.DirectionSummary;
import io.jrxe.text.Words;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** What the way a capture was made has done to it: packets that it has several times, and clocks that disagree. */
public final class Distortions {
    public static final Distortions NONE = new Distortions(Map.of(), Map.of());

    /** What the analyzer infers from repeats and from the order of the two directions. */
    private static final Set<Code> INFERRED = EnumSet.of(
            Code.REQUEST_LOST,
            Code.RESPONSE_LOST,
            Code.TIMEOUT,
            Code.UNANSWERED,
            Code.IRD_EXCEEDED,
            Code.CM_RETRY,
            Code.RPC_CREDITS_EXHAUSTED,
            Code.RPC_CREDITS_EXCEEDED,
            Code.PROTOCOL_VIOLATION);

    /** What needs the exact order, which no correction restores. */
    private static final Set<Code> NEEDS_EXACT_ORDER = EnumSet.of(
            Code.IRD_EXCEEDED, Code.PROTOCOL_VIOLATION, Code.RPC_CREDITS_EXHAUSTED, Code.RPC_CREDITS_EXCEEDED);

    /** Sightings closer than this are as good as by one clock. */
    private static final long SAME_CLOCK_NANOS = 100_000;

    final Map<Route, Copies> copies;
    final Map<Route, Long> leads;

    Distortions(Map<Route, Copies> copies, Map<Route, Long> leads) {
        this.copies = copies;
        this.leads = leads;
    }

    /** The part that a second pass can make up for. No offset helps where answers lead in both directions. */
    public Distortions correctable() {
        Map<Route, Copies> proven = new LinkedHashMap<>(copies);
        proven.values().removeIf(each -> !each.proven());
        Map<Route, Long> oneWay = new LinkedHashMap<>(leads);
        oneWay.keySet().removeIf(route -> leads.containsKey(route.reversedHosts()));
        return new Distortions(proven, oneWay);
    }

    public boolean isEmpty() {
        return copies.isEmpty() && leads.isEmpty();
    }

    /** Whether times mislead. Captures seldom stop together, so the packets that only a later clock saw come after a false silence. */
    public boolean skewsTime() {
        return !leads.isEmpty() || copies.values().stream().anyMatch(each -> each.lagNanos() >= SAME_CLOCK_NANOS);
    }

    private boolean misplacesPackets() {
        return copies.values().stream().anyMatch(each -> each.partial() && each.lagNanos() >= SAME_CLOCK_NANOS);
    }

    /** What only a later clock saw is out of its place and passes for resends, but it cannot make up a NAK. */
    private static boolean restsOnRepeatsAlone(Finding finding, List<ConnectionSummary> connections) {
        return INFERRED.contains(finding.code())
                && finding.connection() > 0
                && connections.get(finding.connection() - 1).directions().stream()
                        .allMatch(direction -> direction.traffic().naks() == 0);
    }

    /** Makes notes of the findings that these distortions, left as they are or after their correction, could have caused. */
    public List<Finding> discount(List<Finding> findings, List<ConnectionSummary> connections, boolean corrected) {
        Set<List<String>> doubted = new HashSet<>();
        Stream.concat(leads.keySet().stream(), corrected ? Stream.empty() : passingForResends())
                .forEach(route -> {
                    doubted.add(List.of(
                            route.source().toString(), route.destination().toString()));
                    doubted.add(List.of(
                            route.destination().toString(), route.source().toString()));
                });
        boolean outOfPlace = corrected && misplacesPackets();
        return findings.stream()
                .map(finding -> {
                    if (outOfPlace && restsOnRepeatsAlone(finding, connections)) {
                        return finding.inDoubt();
                    }
                    boolean inferred = corrected
                            ? finding.severity() == Severity.WARNING && NEEDS_EXACT_ORDER.contains(finding.code())
                            : INFERRED.contains(finding.code());
                    if (!inferred || finding.connection() == 0) {
                        return finding;
                    }
                    DirectionSummary forward =
                            connections.get(finding.connection() - 1).forward();
                    return doubted.contains(List.of(forward.source(), forward.destination()))
                            ? finding.inDoubt()
                            : finding;
                })
                .toList();
    }

    private Stream<Route> passingForResends() {
        return copies.entrySet().stream()
                .filter(each -> each.getValue().lookalike() != Copies.Lookalike.SECOND_RUN)
                .map(Map.Entry::getKey);
    }

    /** One line for each kind, which says what was done about it. */
    public List<String> warnings(boolean corrected) {
        List<String> lines = new ArrayList<>();
        String notes = "The capture is in doubt, so findings that rest on repeats or order are only notes";
        Map<Route, Copies> proven = correctable().copies;
        if (!proven.isEmpty()) {
            lines.add(describe(proven)
                    + ", as when two ends' captures are merged or a port is mirrored more than once. "
                    + (corrected ? "Only the first sightings were used" : notes)
                    + (corrected && misplacesPackets() ? ", and losses that no NAK confirms are only notes" : "")
                    + "; give two ends' captures as FILE --other-end FILE");
        } else if (!copies.isEmpty()) {
            lines.add(describe(copies)
                    + ", and the capture cannot tell whether they were sent again, or two ends' captures were merged"
                    + (passingForResends().findAny().isPresent() ? ". " + notes : ""));
        }
        if (!leads.isEmpty()) {
            Map.Entry<Route, Long> worst = Collections.max(leads.entrySet(), Map.Entry.comparingByValue());
            lines.add("answers from " + worst.getKey().source() + " come up to " + Words.time(worst.getValue())
                    + " before their requests" + others(leads.size())
                    + ", as when each direction has its own tap and clock. "
                    + (corrected ? "They were moved to follow them, and latencies mean little" : notes));
        }
        return lines;
    }

    private static String describe(Map<Route, Copies> some) {
        Map.Entry<Route, Copies> first = some.entrySet().iterator().next();
        int sightings = first.getValue().sightings();
        return "nearly every packet between " + first.getKey().source() + " and "
                + first.getKey().destination() + others(some.size()) + " appears "
                + (sightings == Copies.VARYING ? "several times" : Words.times(sightings)) + ", "
                + Words.time(first.getValue().lagNanos()) + " apart";
    }

    private static String others(int pairs) {
        return pairs == 1 ? "" : " (likewise for " + Words.count(pairs - 1L, "more pair") + " of hosts)";
    }
}
