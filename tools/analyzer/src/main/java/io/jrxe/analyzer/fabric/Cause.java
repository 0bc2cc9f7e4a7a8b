package io.jrxe.analyzer.fabric;

import io.jrxe.analyzer.finding.Code;
import io.jrxe.analyzer.finding.Evidence;
import io.jrxe.analyzer.finding.Finding;
import io.jrxe.analyzer.finding.Severity;
import io.jrxe.analyzer.transport.explain.CongestionReports;
import io.jrxe.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BinaryOperator;

/** A finding about the fabric, in the making, with the findings of single connections that it accounts for. */
final class Cause {
    private static final int FRAMES_PER_SYMPTOM = 4;

    final Code code;
    final List<Flow> flows;
    final List<String> hosts;
    final List<Finding> symptoms = new ArrayList<>();
    final Evidence evidence = new Evidence();
    Severity severity = Severity.WARNING;

    /** One sentence that can stand alone. */
    String headline = "";

    String detail = "";
    String effect = CongestionReports.EFFECT;
    String advice = "";
    long lostNanos;

    /** What it is ranked by: the time that it cost, and no less than what it led to. */
    long weight;

    Cause(Code code, List<Flow> flows, List<String> hosts) {
        this.code = code;
        this.flows = flows;
        this.hosts = hosts;
    }

    void costs(long nanos) {
        lostNanos = nanos;
        weight = nanos;
    }

    void rankAbove(Cause consequence) {
        weight = Math.max(weight, consequence.weight + 1);
        if (severity == Severity.WARNING && consequence.gravest() == Severity.ERROR) {
            severity = Severity.ERROR;
        }
    }

    private Severity gravest() {
        return symptoms.stream().map(Finding::severity).reduce(severity, BinaryOperator.maxBy(Severity::compareTo));
    }

    Finding finding() {
        for (Finding symptom : symptoms) {
            symptom.frames().stream().limit(FRAMES_PER_SYMPTOM).forEach(evidence::addFrame);
            symptom.otherEndFrames().stream().limit(FRAMES_PER_SYMPTOM).forEach(frame -> evidence.addFrame(-frame));
        }
        long failed = symptoms.stream()
                .filter(each -> each.severity() == Severity.ERROR)
                .map(Finding::connection)
                .distinct()
                .count();
        Flow only = flows.size() == 1 ? flows.get(0) : null;
        return new Finding(
                code,
                gravest(),
                only == null ? 0 : only.connection,
                only == null ? 0 : only.direction,
                -1,
                1,
                List.of(),
                evidence.frames(false),
                evidence.frames(true),
                List.of(),
                (headline + " " + detail).strip(),
                failed == 0 ? effect : Words.count(failed, "connection") + " failed with IBV_WC_RETRY_EXC_ERR.",
                advice,
                symptoms.stream().mapToLong(Finding::resent).sum(),
                lostNanos,
                flows.stream().map(flow -> flow.connection).distinct().sorted().toList(),
                hosts,
                0);
    }
}
