package io.jrxe.analyzer.fabric;

import io.jrxe.analyzer.finding.Finding;
import io.jrxe.analyzer.finding.Severity;
import io.jrxe.analyzer.summary.Verdict;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Ranks flows and hosts: by the worst finding that concerns each, then by the time that it lost. */
final class Ranking {
    private final List<Flow> flows;
    private final Map<Integer, Integer> findingOfConnection = new HashMap<>();
    private final Map<String, Integer> findingOfHost = new HashMap<>();

    Ranking(List<Flow> flows, List<Finding> findings) {
        this.flows = flows;
        for (int i = 0; i < findings.size(); i++) {
            Finding finding = findings.get(i);
            int id = i + 1;
            if (finding.severity() != Severity.NOTE) {
                finding.connections().forEach(connection -> findingOfConnection.putIfAbsent(connection, id));
                finding.hosts().forEach(host -> findingOfHost.putIfAbsent(host, id));
            }
        }
    }

    private static int rank(int finding) {
        return finding == 0 ? Integer.MAX_VALUE : finding;
    }

    List<Verdict.FlowRow> flows() {
        return flows.stream()
                .map(flow -> new Verdict.FlowRow(
                        flow.connection,
                        flow.direction,
                        flow.from,
                        flow.to,
                        flow.work.bytes(),
                        flow.work.goodput(),
                        flow.work.resends(),
                        flow.marks(),
                        flow.time,
                        findingOfConnection.getOrDefault(flow.connection, 0)))
                .sorted(Comparator.<Verdict.FlowRow>comparingInt(row -> rank(row.finding()))
                        .thenComparingLong(row -> -row.time().lost())
                        .thenComparingDouble(Verdict.FlowRow::goodput))
                .toList();
    }

    List<Verdict.HostRow> hosts() {
        Map<String, List<Flow>> sent = Flow.group(flows, flow -> flow.from);
        Map<String, List<Flow>> received = Flow.group(flows, flow -> flow.to);
        return Stream.concat(sent.keySet().stream(), received.keySet().stream())
                .distinct()
                .map(host -> row(host, sent.getOrDefault(host, List.of()), received.getOrDefault(host, List.of())))
                .sorted(Comparator.<Verdict.HostRow>comparingInt(row -> rank(row.finding()))
                        .thenComparingLong(row -> -row.lostNanos())
                        .thenComparingLong(row -> -row.sentBytes() - row.receivedBytes()))
                .toList();
    }

    private Verdict.HostRow row(String host, List<Flow> sent, List<Flow> received) {
        List<Flow> all = Stream.concat(sent.stream(), received.stream().filter(flow -> !flow.from.equals(host)))
                .toList();
        return new Verdict.HostRow(
                host,
                all.size(),
                Flow.sum(sent, flow -> flow.work.bytes()),
                Flow.sum(received, flow -> flow.work.bytes()),
                Flow.sum(all, flow -> flow.work.resends()),
                Flow.sum(all, Flow::marks),
                Flow.sum(all, flow -> flow.time.lost()),
                findingOfHost.getOrDefault(host, 0));
    }
}
