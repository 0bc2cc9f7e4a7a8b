package io.jrxe.analyzer.fabric;

import io.jrxe.analyzer.finding.Code;
import io.jrxe.analyzer.finding.Finding;
import io.jrxe.analyzer.finding.Severity;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;

/** The findings of single connections that no common cause has accounted for yet. */
final class Symptoms {
    static final Set<Code> LOSSES = EnumSet.of(Code.REQUEST_LOST, Code.RESPONSE_LOST, Code.TIMEOUT, Code.UNANSWERED);

    private final Map<Integer, List<Finding>> byConnection = new TreeMap<>();

    Symptoms(List<Finding> findings) {
        findings.forEach(this::add);
    }

    void add(Finding finding) {
        byConnection
                .computeIfAbsent(finding.connection(), unused -> new ArrayList<>())
                .add(finding);
    }

    List<Finding> losses(Flow flow) {
        return of(flow.connection).stream()
                .filter(each -> each.direction() == flow.direction
                        && each.severity() != Severity.NOTE
                        && LOSSES.contains(each.code()))
                .toList();
    }

    /** Those of the link for connection 0. */
    List<Finding> of(int connection) {
        return byConnection.getOrDefault(connection, List.of());
    }

    void claim(Cause cause, int connection, Predicate<Finding> test) {
        cause.symptoms.addAll(take(connection, test));
    }

    List<Finding> take(int connection, Predicate<Finding> test) {
        List<Finding> taken = of(connection).stream().filter(test).toList();
        if (!taken.isEmpty()) {
            of(connection).removeIf(test);
        }
        return taken;
    }

    void claimLosses(Cause cause) {
        cause.flows.forEach(flow -> claim(cause, flow.connection, losses(flow)::contains));
    }

    void claimMarks(Cause cause) {
        cause.flows.forEach(flow -> claim(cause, flow.connection, each -> each.code() == Code.CONGESTION));
    }

    List<Finding> unclaimed() {
        return byConnection.values().stream().flatMap(List::stream).toList();
    }
}
