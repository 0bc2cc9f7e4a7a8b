package io.jrxe.analyzer.fabric;

import io.jrxe.analyzer.finding.Code;
import io.jrxe.analyzer.finding.Severity;
import io.jrxe.analyzer.summary.RequestTotals;
import io.jrxe.analyzer.summary.TimeSplit;
import io.jrxe.text.Words;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Flows much slower than their like: those of the same operation and size of message that run at the same time, and to
 * or from the same host. Latency depends on where the capture was made, so others are no measure.
 */
final class SlowFlows {
    private static final int LEAST_MESSAGES = 16;
    private static final int LEAST_PACKETS = 64;
    private static final long LEAST_EXCESS_NANOS = 200_000;

    /** How many times slower a flow must be by its rate alone, and if its latency stands out too. */
    private static final double SLOWER = 3;

    private static final double SLOWER_WITH_LATENCY = 1.7;
    private static final int LONGER_LATENCY = 4;

    /** What a few more switches add to a round trip. */
    private static final long FEW_HOPS_NANOS = 25_000;

    private record Like(String operation, int sizeClass, String host) {}

    /** {@code host} is the end that it does not share with the typical flow. */
    private record Slow(Flow flow, Flow typical, String host, int others, boolean byIdling) {
        long excessNanos() {
            return byIdling
                    ? flow.time.idle()
                    : (long) ((double) busyNanos(flow) * (1 - busyRate(flow) / busyRate(typical)));
        }
    }

    private final Map<String, List<Flow>> bySender;
    private final Map<String, List<Flow>> byReceiver;
    private final Map<Flow, Slow> slow = new LinkedHashMap<>();

    private SlowFlows(List<Flow> flows) {
        bySender = Flow.group(flows, flow -> flow.from);
        byReceiver = Flow.group(flows, flow -> flow.to);
    }

    static List<Cause> find(List<Flow> flows) {
        SlowFlows search = new SlowFlows(flows);
        List<Flow> steady = flows.stream().filter(SlowFlows::isSteady).toList();
        Flow.group(steady, flow -> like(flow, flow.to)).values().forEach(search::compare);
        Flow.group(steady, flow -> like(flow, flow.from)).values().forEach(search::compare);
        // Flows that have their hosts' links to themselves, as in a ring, can only be compared with each other.
        List<Flow> apart = steady.stream()
                .filter(flow -> search.flowsOf(flow.from, true) + search.flowsOf(flow.to, false) == 2
                        && !search.isAnswered(flow))
                .toList();
        Flow.group(apart, flow -> like(flow, "")).values().forEach(search::compare);
        Set<String> senders =
                search.slow.keySet().stream().map(flow -> flow.from).collect(Collectors.toSet());
        Set<String> receivers =
                search.slow.keySet().stream().map(flow -> flow.to).collect(Collectors.toSet());
        // A host whose flows are slow both ways is likelier at fault than the one that sends to it.
        search.slow.replaceAll((flow, each) -> senders.contains(flow.to) && !receivers.contains(flow.from)
                ? new Slow(flow, each.typical, flow.to, each.others, each.byIdling)
                : each);
        return search.slow.values().stream()
                .collect(Collectors.groupingBy(Slow::host, LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .map(SlowFlows::describe)
                .toList();
    }

    private static boolean isSteady(Flow flow) {
        return flow.work.goodput() > 0
                && busyNanos(flow) > 0
                && flow.work.operations().size() == 1
                && (flow.work.messages() >= LEAST_MESSAGES
                        || flow.data.traffic().packets() >= LEAST_PACKETS);
    }

    private static Like like(Flow flow, String host) {
        long size = flow.work.bytes() / flow.work.messages();
        return new Like(
                flow.work.operations().keySet().iterator().next(), Long.numberOfLeadingZeros(size + size / 2), host);
    }

    private static boolean idles(Flow flow) {
        return 2 * flow.time.idle() > flow.time.total();
    }

    /** A sender that has little to send is no fault. */
    private static long busyNanos(Flow flow) {
        return flow.time.total() - flow.time.idle();
    }

    private static double busyRate(Flow flow) {
        return flow.work.goodput() * (double) flow.time.total() / (double) busyNanos(flow);
    }

    private static long latency(Flow flow) {
        RequestTotals.Latency latency = flow.work.latency();
        return latency == null ? 0 : latency.p50();
    }

    private int flowsOf(String host, boolean sending) {
        return (sending ? bySender : byReceiver).getOrDefault(host, List.of()).size();
    }

    /** Calls and their replies are no measure of each other. */
    private boolean isAnswered(Flow flow) {
        return byReceiver.getOrDefault(flow.from, List.of()).stream().anyMatch(back -> back.from.equals(flow.to));
    }

    private void compare(List<Flow> alike) {
        Flow typical = alike.stream()
                .sorted(Comparator.comparingDouble(SlowFlows::busyRate))
                .toList()
                .get(alike.size() / 2);
        for (Flow flow : alike) {
            // Flows that share a host's link each get less of it.
            double sharing = Math.max(
                    1,
                    Math.max(
                            (double) flowsOf(flow.from, true) / flowsOf(typical.from, true),
                            (double) flowsOf(flow.to, false) / flowsOf(typical.to, false)));
            double slower = Math.min(busyRate(typical) / busyRate(flow), typical.work.goodput() / flow.work.goodput())
                    / sharing;
            boolean late = latency(typical) > 0
                    && (double) latency(flow) >= LONGER_LATENCY * sharing * (double) latency(typical);
            boolean byItsPace = slower >= (late ? SLOWER_WITH_LATENCY : SLOWER);
            boolean byIdling = !byItsPace
                    && idles(flow)
                    && !idles(typical)
                    && typical.work.goodput() >= SLOWER * sharing * flow.work.goodput();
            Slow found = new Slow(
                    flow,
                    typical,
                    flow.from.equals(typical.from) && !flow.to.equals(typical.to) ? flow.to : flow.from,
                    alike.size() - 1,
                    byIdling);
            if ((byItsPace || byIdling)
                    && !isMerelyFarther(flow, typical)
                    && found.excessNanos() >= LEAST_EXCESS_NANOS
                    && 2 * flow.overlapNanos(typical) >= Math.min(flow.time.total(), typical.time.total())) {
                slow.putIfAbsent(flow, found);
            }
        }
    }

    /** A flow that waits for each answer goes as fast as its distance allows, and a healthy fabric has several distances. */
    private static boolean isMerelyFarther(Flow flow, Flow typical) {
        return 4 * flow.time.peer() >= flow.time.total()
                && flow.time.lost() == 0
                && latency(typical) > 0
                && latency(flow) - latency(typical) < FEW_HOPS_NANOS;
    }

    private static Cause describe(List<Slow> sameHost) {
        Slow worst = Collections.max(
                sameHost,
                Comparator.<Slow, Boolean>comparing(each -> !each.byIdling).thenComparingLong(Slow::excessNanos));
        Flow flow = worst.flow;
        TimeSplit time = flow.time;
        Cause cause =
                new Cause(Code.SLOW_FLOW, sameHost.stream().map(Slow::flow).toList(), List.of(worst.host));
        cause.costs(sameHost.stream().mapToLong(Slow::excessNanos).sum());
        sameHost.forEach(each -> each.flow.timeline.frames().forEach(cause.evidence::addFrame));
        cause.headline = "T" + flow.name().substring(1) + " is slow: " + Words.rate(flow.work.goodput()) + " against "
                + Words.rate(worst.typical.work.goodput()) + " for its like"
                + (latency(flow) > 0 && latency(worst.typical) > 0
                        ? ", and a message takes " + Words.time(latency(flow)) + " against "
                                + Words.time(latency(worst.typical))
                        : "")
                + ".";
        cause.detail = "It was compared with " + Words.count(worst.others, "other flow") + ". Its "
                + Words.time(time.total()) + " went to: " + time.describe() + "."
                + (sameHost.size() > 1 ? " In all, " + sameHost.size() + " flows of " + worst.host + " are slow." : "");
        cause.effect = "Whatever waits for all flows, such as a collective, runs at this one's pace.";
        if (worst.byIdling) {
            cause.severity = Severity.NOTE;
            cause.advice =
                    "Its sender has little to send, or waits for answers on a long path before the capture point. Capture at "
                            + flow.requester.source() + " to tell which.";
        } else if (isExplained(flow)) {
            cause.advice = "Most of the delay is pauses, recovery or RNR waits: see this connection's other findings.";
        } else if (flow.cnps() > 0) {
            cause.advice =
                    "CNPs tell its sender to slow down. Look for a link that it shares with other flows, as when ECMP puts several on one uplink, or for a slower one.";
        } else if (time.peer() > time.sending()) {
            cause.advice =
                    "It mostly waits for answers. Look for a longer or queued path beyond the capture point, a busy responder, or a send queue too shallow for the delay.";
        } else {
            cause.advice = "Its packets come far apart. Check " + worst.host
                    + " for a slower link or PCIe slot and for a rate limit, and the path for a slower hop.";
        }
        return cause;
    }

    /** Whether the flow is slow by something that has a finding of its own. */
    static boolean isExplained(Flow flow) {
        return 2 * flow.time.lost() > busyNanos(flow);
    }
}
