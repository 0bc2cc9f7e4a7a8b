package io.jrxe.analyzer.fabric;

import io.jrxe.analyzer.finding.Code;
import io.jrxe.analyzer.finding.Finding;
import io.jrxe.analyzer.summary.TimeSplit;
import io.jrxe.text.Words;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Losses on several connections that share a host, or that are too widespread to be any host's. */
final class CommonLosses {
    private static final int LEAST_SUSPECTS = 3;

    /** If the losses would take a bad link at one in this many of their hosts, one fault between them is likelier. */
    private static final int HOSTS_PER_SUSPECT = 3;

    private record Suspect(String host, List<Flow> lossy, long connections) {}

    private CommonLosses() {}

    static List<Cause> find(List<Flow> flows, Symptoms symptoms) {
        List<Flow> lossy = lossy(flows, symptoms);
        List<Suspect> suspects = suspects(flows, lossy);
        if (suspects.size() >= LEAST_SUSPECTS && (long) HOSTS_PER_SUSPECT * suspects.size() >= hosts(lossy)) {
            return List.of(describeWidespread(lossy, connections(flows), symptoms));
        }
        // Two connections between the same hosts are clearer as two findings.
        return suspects.stream()
                .filter(each -> connections(each.lossy) > (hosts(each.lossy) <= 2 ? 2 : 1))
                .map(each -> describe(each.host, each.lossy, each.connections, symptoms))
                .toList();
    }

    /** The host with the most lossy connections takes them all, then the next takes from the rest. */
    private static List<Suspect> suspects(List<Flow> flows, List<Flow> lossy) {
        Map<String, List<Flow>> byHost = new LinkedHashMap<>();
        for (Flow flow : flows) {
            Stream.of(flow.to, flow.from)
                    .distinct()
                    .forEach(host -> byHost.computeIfAbsent(host, unused -> new ArrayList<>())
                            .add(flow));
        }
        Set<Flow> left = new HashSet<>(lossy);
        Map<String, Long> counts = new HashMap<>();
        byHost.forEach((host, own) ->
                counts.put(host, connections(own.stream().filter(left::contains).toList())));
        List<Suspect> suspects = new ArrayList<>();
        // Of two hosts with the same losses, the one that has fewer sound connections is the likelier.
        byHost.entrySet().stream()
                .sorted(Comparator.<Map.Entry<String, List<Flow>>>comparingLong(
                                each -> -counts.getOrDefault(each.getKey(), 0L))
                        .thenComparingInt(each -> each.getValue().size()))
                .forEachOrdered(each -> {
                    List<Flow> own =
                            each.getValue().stream().filter(left::contains).toList();
                    own.forEach(left::remove);
                    if (!own.isEmpty()) {
                        suspects.add(new Suspect(each.getKey(), own, connections(each.getValue())));
                    }
                });
        return suspects;
    }

    private static long hosts(List<Flow> flows) {
        return flows.stream()
                .flatMap(flow -> Stream.of(flow.from, flow.to))
                .distinct()
                .count();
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
        for (Flow flow : lossy) {
            for (Finding loss : symptoms.losses(flow)) {
                if (loss.code() != Code.REQUEST_LOST && loss.code() != Code.RESPONSE_LOST) {
                    continue;
                }
                if ((loss.code() == Code.REQUEST_LOST)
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
        cause.headline = connections(lossy) + " connections "
                + (inward + outward == 0 ? "waited in vain for answers " : "lost packets ") + way + ".";
        cause.detail = host + " has " + Words.count(all, "connection") + " in the capture.";
        cause.advice = "Look at what they share: "
                + (peers.size() == 1 ? "the path between the two" : "the link and switch port of " + host)
                + ". CRC errors there mean a bad cable or transceiver, and discards a buffer that overflows.";
        return withLosses(cause, symptoms);
    }

    private static Cause describeWidespread(List<Flow> lossy, long all, Symptoms symptoms) {
        Cause cause = new Cause(Code.COMMON_LOSS, lossy, List.of());
        cause.headline = connections(lossy) + " connections among " + hosts(lossy)
                + " hosts lost packets, with no host in common.";
        cause.detail = "The capture has " + Words.count(all, "connection") + ".";
        cause.advice = "Look between the switches: for a link or switch that failed, CRC errors on an uplink,"
                + " or discards where ECMP put too many flows on one.";
        return withLosses(cause, symptoms);
    }

    private static Cause withLosses(Cause cause, Symptoms symptoms) {
        symptoms.claimLosses(cause);
        cause.costs(Flow.sum(cause.flows, flow -> flow.time.recovery()));
        cause.detail += " These went back "
                + Words.times(cause.symptoms.stream().mapToLong(Finding::count).sum()) + ", resent "
                + Words.count(Flow.sum(cause.flows, flow -> flow.timeline.repeats()), "packet") + " and spent "
                + TimeSplit.percent(cause.lostNanos, Flow.sum(cause.flows, flow -> flow.time.total()))
                + " of their time on recovery.";
        cause.effect = "Delays, while the retries last. Each loss makes its sender repeat all that followed it.";
        return cause;
    }
}
