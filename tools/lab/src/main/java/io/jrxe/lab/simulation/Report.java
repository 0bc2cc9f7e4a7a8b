package io.jrxe.lab.simulation;

import io.jrxe.engine.topology.Deadlock;
import io.jrxe.engine.topology.PortCounters;
import io.jrxe.lab.simulation.Results.FlowResult;
import io.jrxe.text.Words;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** A simulation's results as text and as JSON. */
public final class Report {
    private static final int MOST_ROWS = 32;
    private static final int MOST_FAILURES = 5;
    private static final MathContext SIX_DIGITS = new MathContext(6);

    private Report() {}

    public static List<String> text(Results results) {
        List<String> lines = new ArrayList<>();
        String delivered = results.gbitPerSecond() == 0
                ? "nothing"
                : String.format(
                        Locale.ROOT,
                        "%.2f Gbit/s of payload, with a fairness of %.3f",
                        results.gbitPerSecond(),
                        results.fairness());
        lines.add(String.format(
                "From %s to %s, %s delivered %s.",
                Words.time(results.from().toNanos()),
                Words.time(results.until().toNanos()),
                Words.count(results.flows().size(), "flow"),
                delivered));
        addFlows(results.flows(), lines);
        addPorts(results.ports(), lines);
        addDropCauses(results.ports(), lines);
        addStalls(results, lines);
        if (results.hasFailure()) {
            lines.add("");
            addSome(
                    results.deadlocks().stream().map(found -> "At " + Words.time(found.timeNanos()) + ": " + found),
                    lines);
            addSome(
                    results.flows().stream()
                            .flatMap(
                                    flow -> flow
                                            .error()
                                            .map(error -> flow.from() + " to " + flow.to() + " failed: " + error)
                                            .stream()),
                    lines);
        }
        return lines;
    }

    public static Map<String, Object> json(Results results) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("from_ns", results.from().toNanos());
        json.put("until_ns", results.until().toNanos());
        json.put("gbit_s", rounded(results.gbitPerSecond()));
        json.put("fairness", rounded(results.fairness()));
        json.put("flows", results.flows().stream().map(Report::json).toList());
        json.put("ports", results.ports().stream().map(Report::json).toList());
        json.put("deadlocks", results.deadlocks().stream().map(Report::json).toList());
        return json;
    }

    private static Map<String, Object> json(FlowResult flow) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("from", flow.from());
        json.put("to", flow.to());
        json.put("gbit_s", rounded(flow.gbitPerSecond()));
        json.put("bytes", flow.bytes());
        json.put("retransmits", flow.retransmits());
        json.put("cnps", flow.cnps());
        flow.finished().ifPresent(time -> json.put("finished_ns", time.toNanos()));
        flow.error().ifPresent(error -> json.put("error", error));
        return json;
    }

    private static Map<String, Object> json(PortCounters port) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("name", port.name());
        json.put("frames", port.frames());
        json.put("bytes", port.bytes());
        json.put("max_queue_bytes", port.maxQueueBytes());
        json.put("drops", port.drops());
        port.dropCause().ifPresent(cause -> json.put("drop_cause", cause));
        json.put("marks", port.marks());
        json.put("pauses", port.pauses());
        json.put("paused_ns", port.pausedNanos());
        return json;
    }

    private static Map<String, Object> json(Deadlock deadlock) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("time_ns", deadlock.timeNanos());
        json.put("priority", deadlock.priority());
        json.put("ports", deadlock.ports());
        return json;
    }

    private static BigDecimal rounded(double value) {
        return new BigDecimal(value, SIX_DIGITS);
    }

    private static void addFlows(List<FlowResult> flows, List<String> lines) {
        boolean anyFinished = flows.stream().anyMatch(flow -> flow.finished().isPresent());
        addTable(
                List.of("flow", "Gbit/s", "retransmits", "CNPs", anyFinished ? "finished" : ""),
                flows,
                Comparator.comparingDouble(FlowResult::gbitPerSecond),
                "slowest",
                flow -> List.of(
                        flow.from() + " to " + flow.to(),
                        String.format(Locale.ROOT, "%.2f", flow.gbitPerSecond()),
                        flow.retransmits(),
                        flow.cnps(),
                        flow.finished().map(time -> Words.time(time.toNanos())).orElse("")),
                lines);
    }

    /** A port that had nothing but a packet or two to wait for is of no interest. */
    private static void addPorts(List<PortCounters> ports, List<String> lines) {
        List<PortCounters> congested = ports.stream()
                .filter(port -> port.maxQueueBytes() > 10_000
                        || port.drops() + port.marks() + port.pauses() + port.pausedNanos() > 0)
                .toList();
        if (congested.isEmpty()) {
            lines.addAll(List.of("", "No port was congested."));
            return;
        }
        addTable(
                List.of("port", "longest queue", "drops", "marks", "pauses sent", "paused for"),
                congested,
                Comparator.comparingLong(PortCounters::drops)
                        .thenComparingLong(PortCounters::maxQueueBytes)
                        .thenComparingLong(PortCounters::pausedNanos)
                        .reversed(),
                "most congested",
                port -> List.of(
                        port.name(),
                        Math.round(port.maxQueueBytes() / 1000.0) + " KB",
                        port.drops(),
                        port.marks(),
                        port.pauses(),
                        port.pausedNanos() == 0 ? "0" : Words.time(port.pausedNanos())),
                lines);
    }

    private static void addDropCauses(List<PortCounters> ports, List<String> lines) {
        List<String> causes = ports.stream()
                .flatMap(port ->
                        port.dropCause().map(cause -> port.name() + " dropped packets because " + cause + ".").stream())
                .toList();
        if (!causes.isEmpty()) {
            lines.add("");
            addSome(causes.stream(), lines);
        }
    }

    /** A run is often shorter than one ACK timeout, and its low rates then tell more of its length than of the network. */
    private static void addStalls(Results results, List<String> lines) {
        List<Long> quietSince = results.flows().stream()
                .filter(flow -> flow.finished().isEmpty() && flow.error().isEmpty())
                .map(flow -> flow.quietSince().toNanos())
                .filter(nanos -> nanos < results.until().toNanos() / 2)
                .toList();
        if (!quietSince.isEmpty() && results.ports().stream().anyMatch(port -> port.drops() > 0)) {
            lines.add("");
            lines.add(Words.count(quietSince.size(), "flow") + " completed no message after "
                    + Words.time(Collections.max(quietSince)) + ".");
            lines.add(
                    "After a loss that draws no NAK, a flow waits for its ACK timer: 67 ms, unless it sets 'timeout'.");
        }
    }

    private static <T> void addTable(
            List<String> heads,
            List<T> items,
            Comparator<T> worstFirst,
            String worst,
            Function<T, List<?>> cells,
            List<String> lines) {
        boolean cut = items.size() > MOST_ROWS;
        List<List<?>> rows = new ArrayList<>(List.of(heads));
        (cut ? items.stream().sorted(worstFirst).limit(MOST_ROWS) : items.stream())
                .map(cells)
                .forEach(rows::add);
        StringBuilder format = new StringBuilder();
        for (int i = 0; i < heads.size(); i++) {
            int column = i;
            int width = rows.stream()
                    .mapToInt(row -> row.get(column).toString().length())
                    .reduce(1, Math::max);
            format.append(i == 0 ? "%-" : "  %").append(width).append('s');
        }
        lines.add("");
        rows.forEach(
                row -> lines.add(String.format(format.toString(), row.toArray()).stripTrailing()));
        if (cut) {
            lines.add("These are the " + MOST_ROWS + " " + worst + " of " + items.size() + "; --json lists them all.");
        }
    }

    private static void addSome(Stream<String> failures, List<String> lines) {
        List<String> all = failures.toList();
        all.stream().limit(MOST_FAILURES).map(Words::printable).forEach(lines::add);
        if (all.size() > MOST_FAILURES) {
            lines.add("There are " + (all.size() - MOST_FAILURES) + " more like these; --json lists them all.");
        }
    }
}
