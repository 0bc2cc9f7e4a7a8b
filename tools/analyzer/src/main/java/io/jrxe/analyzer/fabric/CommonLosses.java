package io.jrxe.analyzer.fabric;

import io.jrxe.analyzer.finding.Code;
import io.jrxe.analyzer.finding.Finding;
import io.jrxe.analyzer.summary.TimeSplit;
import io.jrxe.text.Words;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Losses on several connections that share a host. */
final class CommonLosses {
    private CommonLosses() {}

    /** The host with the most lossy connections takes them all, then the next takes from the rest. */
    static List<Cause> find(List<Flow> flows, Symptoms symptoms) {
        Map<String, List<Flow>> byHost = new LinkedHashMap<>();
        for (Flow flow : flows) {
            Stream.of(flow.to, flow.from)
                    .distinct()
                    .forEach(host -> byHost.computeIfAbsent(host, unused -> new ArrayList<>())
                            .add(flow));
        }
        Map<String, Long> counts = new HashMap<>();
        byHost.forEach((host, own) -> counts.put(host, connections(lossy(own, symptoms))));
        List<Cause> causes = new ArrayList<>();
        // Of two hosts with the same losses, the one that has fewer sound connections is the likelier.
        byHost.entrySet().stream()
                .sorted(Comparator.<Map.Entry<String, List<Flow>>>comparingLong(
                                each -> -counts.getOrDefault(each.getKey(), 0L))
                        .thenComparingInt(each -> each.getValue().size()))
                .forEachOrdered(each -> {
                    List<Flow> lossy = lossy(each.getValue(), symptoms);
                    // Two connections between the same hosts are clearer as two findings.
                    boolean onePeer = lossy.stream()
                                    .flatMap(flow -> Stream.of(flow.from, flow.to))
                                    .distinct()
                                    .count()
                            <= 2;
                    if (connections(lossy) > (onePeer ? 2 : 1)) {
                        causes.add(describe(each.getKey(), lossy, connections(each.getValue()), symptoms));
                    }
                });
        return causes;
    }

    private static List<Flow> lossy(List<Flow> flows, Symptoms symptoms) {
        return flows.stream().filter(flow -> !symptoms.losses(flow).isEmpty()).toList();
    }

    private static long connections(List<Flow> flows) {
        return flows.stream().mapToInt(flow -> flow.connection).distinct().count();
    }

    private static Cause describe(String host, List<Flow> lossy, long all, Symptoms symptoms) {
        long inward = 0;
        long outward = 0;
        long unplaced = 0;
        for (Flow flow : lossy) {
            for (Finding loss : symptoms.losses(flow)) {
                if (loss.code() != Code.REQUEST_LOST && loss.code() != Code.RESPONSE_LOST) {
                    unplaced += loss.count();
                } else if ((loss.code() == Code.REQUEST_LOST)
                        == flow.requester.destination().equals(host)) {
                    inward += loss.count();
                } else {
                    outward += loss.count();
                }
            }
        }
        List<String> peers = lossy.stream()
                .map(flow -> flow.to.equals(host) ? flow.from : flow.to)
                .distinct()
                .toList();
        String peer = peers.size() == 1 ? peers.get(0) : Words.count(peers.size(), "host");
        String way = inward > 4 * outward
                ? "on the way from " + peer + " to " + host
                : outward > 4 * inward ? "on the way from " + host + " to " + peer : "between " + host + " and " + peer;
        Cause cause = new Cause(
                Code.COMMON_LOSS,
                lossy,
                peers.size() == 1 ? Stream.of(host, peer).distinct().toList() : List.of(host));
        cause.costs(Flow.sum(lossy, flow -> flow.time.recovery()));
        cause.headline = connections(lossy) + " connections "
                + (inward + outward == 0 ? "waited in vain for answers " : "lost packets ") + way + ".";
        cause.detail = host + " has " + Words.count(all, "connection") + " in the capture. These went back "
                + Words.times(inward + outward + unplaced) + ", resent "
                + Words.count(Flow.sum(lossy, flow -> flow.timeline.repeats()), "packet") + " and spent "
                + TimeSplit.percent(cause.lostNanos, Flow.sum(lossy, flow -> flow.time.total()))
                + " of their time on recovery.";
        cause.effect = "Delays, while the retries last. Each loss makes its sender repeat all that followed it.";
        cause.advice = "Look at what they share: "
                + (peers.size() == 1 ? "the path between the two" : "the link and switch port of " + host)
                + ". CRC errors there mean a bad cable or transceiver, and discards a buffer that overflows.";
        symptoms.claimLosses(cause);
        return cause;
    }
}
