package io.jrxe.analyzer.fabric;

import io.jrxe.analyzer.finding.Code;
import io.jrxe.analyzer.summary.TimeSplit;
import io.jrxe.analyzer.transport.explain.CongestionReports;
import io.jrxe.analyzer.transport.state.Pauses;
import io.jrxe.analyzer.transport.state.Surroundings;
import io.jrxe.text.Words;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** What pause frames cost, and losses on priorities that they do not protect. */
final class PauseCauses {
    /** A pause that takes less of a flow's time than one part in this many is flow control at work. */
    private static final int NOTICEABLE = 20;

    private static final long LEAST_NANOS = 100_000;

    private final Surroundings surroundings;
    private final Symptoms symptoms;

    PauseCauses(Surroundings surroundings, Symptoms symptoms) {
        this.surroundings = surroundings;
        this.symptoms = symptoms;
    }

    static boolean wasHeldUp(Flow flow) {
        return flow.time.pause() >= LEAST_NANOS && NOTICEABLE * flow.time.pause() >= flow.time.total();
    }

    List<Cause> stalls(List<Flow> flows) {
        List<Cause> causes = new ArrayList<>();
        Flow.group(flows.stream().filter(PauseCauses::wasHeldUp).toList(), flow -> flow.timeline.priority())
                .forEach((priority, held) -> causes.add(stall(priority, held)));
        return causes;
    }

    private Cause stall(int priority, List<Flow> held) {
        Map<String, String> hostsByMac = surroundings.hostsByMac();
        Set<String> receivers = held.stream().map(flow -> flow.to).collect(Collectors.toSet());
        Predicate<Pauses.Port> isReceiver =
                port -> receivers.contains(hostsByMac.getOrDefault(port.first.source(), ""));
        // A switch passes on the pauses of a host, so the host comes first.
        List<Pauses.Port> ports = surroundings.pauses.ports().stream()
                .filter(port -> port.priorities.contains(priority))
                .sorted(Comparator.<Pauses.Port, Boolean>comparing(isReceiver::test)
                        .thenComparingLong(port -> port.stops)
                        .reversed())
                .toList();
        List<String> hosts = ports.stream()
                .filter(isReceiver)
                .map(port -> hostsByMac.getOrDefault(port.first.source(), ""))
                .toList();
        Cause cause = new Cause(Code.PAUSE_STALL, held, hosts);
        cause.costs(Flow.sum(held, flow -> flow.time.pause()));
        ports.forEach(port -> cause.evidence.add(port.evidence));
        String who = hosts.size() > 1
                ? hosts.get(0) + " and " + Words.count(hosts.size() - 1L, "other host")
                : hosts.size() == 1
                        ? hosts.get(0) + " (" + ports.get(0).first.source() + ")"
                        : ports.size() == 1 ? "port " + ports.get(0).first.source() : ports.size() + " ports";
        long longest = held.stream()
                .mapToLong(flow -> flow.timeline.longestPauseNanos())
                .max()
                .orElse(0);
        cause.headline = "Pauses of "
                + (ports.stream().allMatch(port -> port.first.perPriority())
                        ? "priority " + priority
                        : "the whole link")
                + " from " + who + " held up " + Words.count(held.size(), "flow") + " for "
                + TimeSplit.percent(cause.lostNanos, Flow.sum(held, flow -> flow.time.total()))
                + (held.size() == 1 ? " of its time." : " of their time.");
        cause.detail = "The capture has "
                + Words.count(ports.stream().mapToLong(port -> port.stops).sum(), "pause frame")
                + (ports.size() > 1
                        ? ", " + ports.get(0).stops + " of them from "
                                + ports.get(0).first.source()
                        : "") + ", and the longest standstill lasted " + Words.time(longest) + ".";
        cause.effect =
                "Everything on that priority and link waits, whatever its destination. A pause that outlasts the retries fails the connection.";
        cause.advice = hosts.isEmpty()
                ? "Follow the pause counters downstream to where the pauses begin: a congested port or a host that does not keep up. "
                        + CongestionReports.ecnAdvice(surroundings)
                : "That host does not take packets as fast as they come: check its PCIe link, memory and NIC. If it is a router, look behind it. A PFC watchdog on the switch limits the harm.";
        Set<String> sources = ports.stream().map(port -> port.first.source()).collect(Collectors.toSet());
        symptoms.claim(
                cause,
                0,
                each -> each.code() == Code.CONGESTION
                        && sources.contains(each.summary().split(" ", 2)[0]));
        // A timer that runs out during a pause has found no loss.
        held.stream()
                .filter(flow -> flow.time.pause() > flow.time.recovery())
                .forEach(flow -> symptoms.claim(
                        cause,
                        flow.connection,
                        each -> each.direction() == flow.direction
                                && (each.code() == Code.TIMEOUT || each.code() == Code.UNANSWERED)));
        return cause;
    }

    List<Cause> mismatches(List<Flow> flows) {
        Set<Integer> paused = new TreeSet<>();
        surroundings.pauses.ports().forEach(port -> paused.addAll(port.priorities));
        List<Flow> exposed = flows.stream()
                .filter(flow -> !paused.isEmpty()
                        && !paused.contains(flow.timeline.priority())
                        && symptoms.losses(flow).stream().anyMatch(loss -> loss.code() != Code.UNANSWERED))
                .toList();
        List<Cause> causes = new ArrayList<>();
        Flow.group(exposed, flow -> flow.timeline.priority()).forEach((priority, lossy) -> {
            Cause cause = new Cause(Code.PRIORITY_MISMATCH, lossy, Flow.senders(lossy));
            cause.costs(Flow.sum(lossy, flow -> flow.time.recovery()));
            surroundings.pauses.ports().forEach(port -> cause.evidence.add(port.first));
            cause.headline = Words.count(lossy.size(), "flow") + " lost packets on priority " + priority
                    + ", while PFC paused only priority " + Words.list(List.copyOf(paused)) + ".";
            cause.detail = "The first is " + lossy.get(0).name() + ", with DSCP "
                    + Words.list(lossy.get(0).requester.traffic().dscp())
                    + ". The priority is taken from the VLAN tag, or else as the DSCP divided by 8.";
            cause.effect =
                    "These flows travel in a lossy class: a full buffer drops their packets instead of pausing them.";
            cause.advice =
                    "Give the QPs the traffic class of the lossless priority, and check that hosts and switches map DSCP to priority alike.";
            symptoms.claimLosses(cause);
            causes.add(cause);
        });
        return causes;
    }
}
