package io.jrxe.analyzer.transport.explain;

import io.jrxe.analyzer.decode.Pause;
import io.jrxe.analyzer.finding.Code;
import io.jrxe.analyzer.finding.Evidence;
import io.jrxe.analyzer.finding.Occurrence;
import io.jrxe.analyzer.finding.Severity;
import io.jrxe.analyzer.transport.state.AnalysisState;
import io.jrxe.analyzer.transport.state.CongestionSigns;
import io.jrxe.analyzer.transport.state.Pauses;
import io.jrxe.analyzer.transport.state.Sender;
import io.jrxe.analyzer.transport.state.Surroundings;
import io.jrxe.text.Words;
import java.util.List;

/** Puts ECN marks, CNPs and pause frames into words. A few are a working fabric at work; a great many cost throughput. */
public final class CongestionReports {
    public static final int MANY = 100;
    public static final String EFFECT = "Lower throughput and longer latency, and no error.";

    private CongestionReports() {}

    public static void path(Sender sender) {
        CongestionSigns back = sender.peer().congestion;
        long marks = sender.congestion.marks;
        if (marks + back.cnps == 0) {
            return;
        }
        Evidence evidence = new Evidence();
        sender.congestion.frames(back).forEach(evidence::addFrame);
        sender.context.findings.add(sender.occurrence(Code.CONGESTION, severity(marks + back.cnps), "")
                .at(sender.congestion.firstMarkedPsn, evidence)
                .summary("The path from " + sender.name() + " to "
                        + sender.peer().name() + " is congested: the capture has " + Words.count(marks, "ECN mark")
                        + " on it, and " + Words.count(back.cnps, "CNP") + " going back.")
                .effect(EFFECT)
                .advice("Look for many senders to one port, or a slower link on the path."));
    }

    public static void pauses(AnalysisState context) {
        for (Pauses.Port port : context.surroundings.pauses.ports()) {
            Pause pause = port.first;
            context.findings.add(
                    new Occurrence(Occurrence.NO_DIRECTION, Code.CONGESTION, severity(port.stops), pause.source())
                            .at(-1, port.evidence)
                            .summary(pause.source() + " sent " + Words.count(port.stops, pause.name() + " frame")
                                    + " that stopped "
                                    + (pause.perPriority()
                                            ? "priority " + Words.list(List.copyOf(port.priorities))
                                            : "the whole link")
                                    + ".")
                            .effect(EFFECT)
                            .advice("That port's receive buffer was filling. " + ecnAdvice(context.surroundings)));
        }
    }

    public static String ecnAdvice(Surroundings surroundings) {
        if (surroundings.ecnSeen && !surroundings.markSeen) {
            return "The senders allow ECN marks, but the capture has none: check that the switches mark this priority.";
        }
        return surroundings.markSeen
                ? "ECN is on: let the switches mark well below their limits, and check that the senders slow down on CNPs."
                : "Enable ECN, so that senders slow down before a buffer fills.";
    }

    private static Severity severity(long signs) {
        return signs >= MANY ? Severity.WARNING : Severity.NOTE;
    }
}
