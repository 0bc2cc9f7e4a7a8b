package io.jrxe.analyzer.fabric;

import io.jrxe.analyzer.finding.Code;
import io.jrxe.analyzer.summary.Marking;
import io.jrxe.text.Words;
import java.util.ArrayList;
import java.util.List;

/** Congestion control that is broken at one end: marks that draw no CNP, or CNPs that slow nobody. */
final class UnansweredMarks {
    /** A receiver spaces its CNPs, but answers the first mark at once. */
    private static final int LEAST_MARKS = 20;

    private static final int LEAST_CNPS = 50;

    /** A sender regains its rate within about this time, so rarer CNPs need leave no trace. */
    private static final long RECOVERY_NANOS = 500_000;

    private UnansweredMarks() {}

    static List<Cause> find(List<Flow> flows, Symptoms symptoms) {
        List<Cause> causes = new ArrayList<>();
        Flow.group(flows, flow -> flow.to).forEach((host, inbound) -> {
            List<Flow> marked = inbound.stream()
                    .filter(flow -> flow.marks() > 0 && flow.back.traffic().packets() > 0)
                    .toList();
            long marks = Flow.sum(marked, Flow::marks);
            if (marks >= LEAST_MARKS && Flow.sum(inbound, Flow::cnps) == 0) {
                Cause cause = cause(marked, List.of(host), symptoms);
                cause.headline = host + " answered " + marks + " ECN marks with no CNP.";
                cause.advice =
                        "Enable congestion notification for this priority on that host's adapter. CNPs have a priority of their own, so make sure that the capture would see them.";
                causes.add(cause);
            }
        });
        List<Flow> deaf = flows.stream().filter(UnansweredMarks::ignoresCnps).toList();
        if (!deaf.isEmpty()) {
            List<String> senders = Flow.senders(deaf);
            Flow first = deaf.get(0);
            Cause cause = cause(deaf, senders, symptoms);
            cause.headline = Flow.sum(deaf, Flow::cnps) + " CNPs did not slow " + senders.get(0)
                    + (senders.size() > 1 ? " and " + Words.count(senders.size() - 1L, "other sender") : "") + ".";
            cause.detail = "Before its first CNP " + first.name() + " ran at "
                    + Words.rate(first.data.marking().rateBefore()) + ", and after it at "
                    + Words.rate(first.data.marking().rateAfter()) + ".";
            cause.advice =
                    "Enable congestion control for this priority on the sender's adapter, and check that CNPs reach it.";
            causes.add(cause);
        }
        return causes;
    }

    /** Behind a full link a flow's rate is its share whatever the sender does, so there the queue must have stayed full too. */
    private static boolean ignoresCnps(Flow flow) {
        Marking marking = flow.data.marking();
        return flow.cnps() >= Math.max(LEAST_CNPS, flow.time.total() / RECOVERY_NANOS)
                && marking.rateBefore() > 0
                && marking.rateAfter() >= 0.95 * marking.rateBefore()
                && (flow.marks() == 0
                        || 10 * flow.marks() >= 8 * flow.data.traffic().packets());
    }

    private static Cause cause(List<Flow> flows, List<String> hosts, Symptoms symptoms) {
        Cause cause = new Cause(Code.ECN_UNANSWERED, flows, hosts);
        cause.effect = "Nothing slows the senders, so the queue grows until the switch pauses or drops.";
        flows.forEach(flow -> flow.data.marking().frames().forEach(cause.evidence::addFrame));
        symptoms.claimMarks(cause);
        return cause;
    }
}
