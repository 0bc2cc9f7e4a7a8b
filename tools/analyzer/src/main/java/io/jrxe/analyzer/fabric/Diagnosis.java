package io.jrxe.analyzer.fabric;

import io.jrxe.analyzer.finding.Code;
import io.jrxe.analyzer.finding.Finding;
import io.jrxe.analyzer.finding.Severity;
import io.jrxe.analyzer.summary.ConnectionSummary;
import io.jrxe.analyzer.summary.Verdict;
import io.jrxe.analyzer.transport.state.Surroundings;
import io.jrxe.text.Words;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The findings of all connections, grouped by their common causes and ranked.
 *
 * @param findings the causes, worst first, and after them the findings that they account for
 */
public record Diagnosis(List<Finding> findings, Verdict verdict) {
    private static final int MAX_SENTENCES = 3;

    /** A host that pauses for this part of the time is the reason for the queue before it. */
    private static final int PAUSES_EXPLAIN_QUEUE = 10;

    private static final int PAUSES_EXPLAIN_SLOWNESS = 4;

    private static final Set<Code> EXPLAIN_REFUSAL = Set.of(Code.RPC_CHUNK_INVALIDATED, Code.RPC_CHUNK_OVERRUN);

    /** A finding at the top level, and those beneath it. */
    private record Entry(Finding finding, String headline, long weight, List<Finding> symptoms) {}

    /** {@code timesHold} is false if the capture's clocks disagree, so that no flow can be called slow. */
    public static Diagnosis of(
            List<ConnectionSummary> connections, List<Finding> single, Surroundings surroundings, boolean timesHold) {
        List<Flow> flows = new ArrayList<>();
        for (int i = 0; i < connections.size(); i++) {
            for (int direction = 0; direction < 2; direction++) {
                if (connections.get(i).directions().get(direction).work().messages() > 0) {
                    flows.add(new Flow(i + 1, direction, connections.get(i)));
                }
            }
        }
        Symptoms symptoms = new Symptoms(single);
        List<Cause> causes = commonCauses(flows, symptoms, surroundings);
        if (timesHold) {
            addSlowFlows(flows, causes);
        }
        List<Entry> entries = new ArrayList<>();
        causes.forEach(cause -> entries.add(new Entry(cause.finding(), cause.headline, cause.weight, cause.symptoms)));
        for (Finding finding : single) {
            if (finding.severity() == Severity.ERROR && EXPLAIN_REFUSAL.contains(finding.code())) {
                symptoms.take(finding.connection(), finding::equals);
                List<Finding> refusals =
                        symptoms.take(finding.connection(), each -> each.code() == Code.REMOTE_ACCESS_ERROR);
                entries.add(new Entry(finding, finding.summary(), 0, refusals));
            }
        }
        symptoms.unclaimed()
                .forEach(finding -> entries.add(new Entry(
                        finding, finding.summary().split("(?<=\\.) ", 2)[0], finding.lostNanos(), List.of())));
        entries.sort(Comparator.<Entry, Severity>comparing(entry -> entry.finding.severity())
                .thenComparingLong(Entry::weight)
                .reversed()
                .thenComparingLong(entry -> entry.finding.frames().isEmpty()
                        ? Long.MAX_VALUE
                        : entry.finding.frames().get(0)));
        List<Finding> findings =
                new ArrayList<>(entries.stream().map(Entry::finding).toList());
        for (int i = 0; i < entries.size(); i++) {
            int id = i + 1;
            entries.get(i).symptoms.stream()
                    .sorted(Comparator.comparing(Finding::severity)
                            .thenComparingLong(Finding::lostNanos)
                            .reversed())
                    .forEach(symptom -> findings.add(symptom.causedBy(id)));
        }
        Ranking ranking = new Ranking(flows, findings);
        return new Diagnosis(findings, new Verdict(sentences(entries), ranking.flows(), ranking.hosts()));
    }

    /** The more specific causes take their symptoms first. */
    private static List<Cause> commonCauses(List<Flow> flows, Symptoms symptoms, Surroundings surroundings) {
        PauseCauses pfc = new PauseCauses(surroundings, symptoms);
        List<Cause> pauses = pfc.stalls(flows);
        List<Cause> mismatches = pfc.mismatches(flows);
        List<Cause> incasts = Incasts.find(flows, pauses, symptoms, surroundings);
        for (Cause pause : pauses) {
            Set<String> receivers = pause.flows.stream().map(flow -> flow.to).collect(Collectors.toSet());
            boolean heavy = PAUSES_EXPLAIN_QUEUE * pause.lostNanos >= Flow.sum(pause.flows, flow -> flow.time.total());
            for (Cause incast : incasts) {
                if (heavy && pause.hosts.containsAll(incast.hosts)) {
                    pause.rankAbove(incast);
                } else if (receivers.containsAll(incast.hosts)) {
                    incast.rankAbove(pause);
                }
            }
        }
        return Stream.of(
                        pauses,
                        mismatches,
                        incasts,
                        UnansweredMarks.find(flows, symptoms),
                        CommonLosses.find(flows, symptoms))
                .flatMap(List::stream)
                .collect(Collectors.toCollection(ArrayList::new));
    }

    /** A flow that is slow by a cause which has been named goes beneath that cause, or at least after it. */
    private static void addSlowFlows(List<Flow> flows, List<Cause> causes) {
        Map<Flow, Cause> causeOf = new HashMap<>();
        causes.stream()
                .filter(cause -> cause.severity != Severity.NOTE)
                .forEach(cause -> cause.flows.forEach(flow -> causeOf.putIfAbsent(flow, cause)));
        for (Cause slow : SlowFlows.find(flows)) {
            boolean explained = slow.flows.stream().allMatch(SlowFlows::isExplained);
            Cause common = causeOf.get(slow.flows.get(0));
            if (common != null && (explained || slowsDown(common, slow.flows.get(0)))) {
                common.symptoms.add(slow.finding());
            } else {
                slow.weight = explained ? -1 : slow.weight;
                causes.add(slow);
            }
        }
    }

    /** A queue before the capture point evens out a paused flow, so only part of its pauses shows. */
    private static boolean slowsDown(Cause cause, Flow flow) {
        return (cause.code == Code.INCAST && flow.cnps() > 0)
                || (cause.code == Code.PAUSE_STALL && PAUSES_EXPLAIN_SLOWNESS * flow.time.pause() >= flow.time.total());
    }

    private static List<String> sentences(List<Entry> entries) {
        List<String> troubles = entries.stream()
                .filter(entry -> entry.finding.severity() != Severity.NOTE)
                .map(Entry::headline)
                .toList();
        List<String> sentences = new ArrayList<>(troubles.subList(0, Math.min(MAX_SENTENCES, troubles.size())));
        if (troubles.size() > MAX_SENTENCES) {
            sentences.add(
                    "The findings name " + Words.count(troubles.size() - (long) MAX_SENTENCES, "more cause") + ".");
        }
        return sentences;
    }
}
