package io.jrxe.analyzer.fabric;

import io.jrxe.analyzer.finding.Code;
import io.jrxe.analyzer.finding.Severity;
import io.jrxe.analyzer.summary.Timeline;
import io.jrxe.analyzer.transport.explain.CongestionReports;
import io.jrxe.analyzer.transport.state.Surroundings;
import io.jrxe.text.Words;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Several senders that congest the way to one host. Sending to one host is no fault: it takes marks, pauses or a buffer's drops. */
final class Incasts {
    /** A flow that one pause stopped for this part of all its pauses met a stall, and not a busy port. */
    private static final int ONE_LONG_PAUSE = 4;

    private static final int LEAST_FURTHER_DROPS = 8;

    private Incasts() {}

    static List<Cause> find(List<Flow> flows, List<Cause> pauses, Symptoms symptoms, Surroundings surroundings) {
        Set<String> pausing =
                pauses.stream().flatMap(cause -> cause.hosts.stream()).collect(Collectors.toSet());
        List<Cause> causes = new ArrayList<>();
        Flow.group(flows, flow -> flow.to).forEach((host, inbound) -> {
            boolean overflows =
                    inbound.stream().anyMatch(flow -> !symptoms.losses(flow).isEmpty()) && dropsComeInRuns(inbound);
            Predicate<Flow> throttled = flow -> !pausing.contains(host)
                    && PauseCauses.wasHeldUp(flow)
                    && ONE_LONG_PAUSE * flow.timeline.longestPauseNanos() < flow.time.pause();
            List<Flow> touched = concurrent(inbound.stream()
                    .filter(flow -> flow.marks() + flow.cnps() > 0
                            || throttled.test(flow)
                            || (overflows && !symptoms.losses(flow).isEmpty()))
                    .toList());
            if (Flow.senders(touched).size() > 1) {
                causes.add(describe(
                        host, touched, overflows, touched.stream().anyMatch(throttled), symptoms, surroundings));
            }
        });
        return causes;
    }

    /**
     * A bad link loses a packet here and there. A full buffer goes on dropping while the sender learns of the first loss,
     * so much of what is resent has never been seen.
     */
    private static boolean dropsComeInRuns(List<Flow> flows) {
        long recoveries = Flow.sum(flows, flow -> flow.timeline.recoveries());
        long further = Flow.sum(flows, flow -> flow.timeline.missing()) - recoveries;
        long repeats = Flow.sum(flows, flow -> flow.timeline.repeats());
        // A packet goes missing only once, so after many rounds the fairer measure is the packets that there are.
        long distinct = Flow.sum(flows, flow -> flow.data.traffic().packets()) - repeats + further;
        return recoveries > 0
                && further >= LEAST_FURTHER_DROPS
                && 6 * further >= Math.min(repeats - recoveries, distinct);
    }

    /** Those that were under way at the same time as another. */
    private static List<Flow> concurrent(List<Flow> flows) {
        List<Flow> byStart = flows.stream()
                .sorted(Comparator.comparingLong(flow -> flow.timeline.startNanos()))
                .toList();
        List<Flow> together = new ArrayList<>();
        long reach = Long.MIN_VALUE;
        for (int i = 0; i < byStart.size(); i++) {
            Timeline own = byStart.get(i).timeline;
            if (own.startNanos() <= reach
                    || (i + 1 < byStart.size() && byStart.get(i + 1).timeline.startNanos() <= own.endNanos())) {
                together.add(byStart.get(i));
            }
            reach = Math.max(reach, own.endNanos());
        }
        return together;
    }

    private static Cause describe(
            String host,
            List<Flow> flows,
            boolean overflows,
            boolean throttled,
            Symptoms symptoms,
            Surroundings surroundings) {
        Cause cause = new Cause(Code.INCAST, flows, List.of(host));
        long marks = Flow.sum(flows, Flow::marks);
        long cnps = Flow.sum(flows, Flow::cnps);
        int senders = Flow.senders(flows).size();
        StringJoiner signs = new StringJoiner(", ");
        if (marks + cnps > 0) {
            signs.add(Words.count(marks, "ECN mark")).add(Words.count(cnps, "CNP"));
        }
        if (throttled) {
            signs.add("pauses that hold the senders back");
        }
        if (overflows) {
            signs.add("drops in runs with " + Words.count(Flow.sum(flows, flow -> flow.timeline.repeats()), "packet")
                    + " resent");
            cause.effect =
                    "A buffer overflows, and go-back-N then sends much of the traffic twice. Timeouts can stall a flow or fail it.";
            symptoms.claimLosses(cause);
        }
        symptoms.claimMarks(cause);
        cause.severity =
                overflows || throttled || marks + cnps >= CongestionReports.MANY ? Severity.WARNING : Severity.NOTE;
        cause.lostNanos =
                Flow.sum(flows, flow -> (overflows ? flow.time.recovery() : 0) + (throttled ? flow.time.pause() : 0));
        // Each would have needed only its share of the time, had it been alone.
        cause.weight = cause.severity == Severity.NOTE
                ? 0
                : Math.max(
                        cause.lostNanos,
                        Flow.sum(flows, flow -> flow.time.total() - flow.time.idle()) / senders * (senders - 1));
        flows.forEach(flow -> flow.data.marking().frames().forEach(cause.evidence::addFrame));
        if (marks + cnps == 0 && !overflows) {
            flows.forEach(flow -> flow.timeline.frames().forEach(cause.evidence::addFrame));
        }
        List<Double> rates =
                flows.stream().map(flow -> flow.work.goodput()).sorted().toList();
        cause.headline = senders + " senders congest the way to " + host + ": " + signs + ".";
        String least = Words.rate(rates.get(0));
        String most = Words.rate(rates.get(rates.size() - 1));
        cause.detail = "Their " + flows.size() + " flows got "
                + (least.equals(most) ? least : "between " + least + " and " + most) + " each.";
        cause.advice = "Stagger or limit the senders, or give " + host + " a faster link. "
                + (overflows || throttled
                        ? CongestionReports.ecnAdvice(surroundings)
                        : cnps > 0
                                ? "The CNPs tell the senders to slow down, so their low rates may be congestion control at work."
                                : "The marks cost no packets by themselves.")
                + (overflows ? " PFC on this priority prevents the drops." : "");
        return cause;
    }
}
