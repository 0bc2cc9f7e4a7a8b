package io.jrxe.cli.capture;

import io.jrxe.analyzer.Analysis;
import io.jrxe.analyzer.finding.Finding;
import io.jrxe.analyzer.replay.Replays;
import io.jrxe.analyzer.summary.Report;
import io.jrxe.cli.support.CommandException;
import io.jrxe.script.Script;
import io.jrxe.script.syntax.SyntaxException;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A script that acts out a finding, and that has passed on the engine.
 *
 * @param id the finding's, which for a cause in the fabric is that of its first symptom
 */
record FindingScript(int id, String text) {
    static FindingScript of(Analysis analysis, Report report, int asked) throws IOException {
        List<Finding> findings = report.findings();
        int id = IntStream.rangeClosed(1, findings.size())
                .filter(each -> each == asked || findings.get(each - 1).cause() == asked)
                .filter(each -> Replays.canReplay(report, findings.get(each - 1)))
                .findFirst()
                .orElseThrow(() -> CommandException.usage(
                        "finding " + asked + ", " + findings.get(asked - 1).code()
                                + ", is no loss or refusal on a reliable connection, so no script can replay it"));
        for (String text : Replays.candidates(analysis, report, findings.get(id - 1))) {
            if (passes(text)) {
                return new FindingScript(id, text);
            }
        }
        throw CommandException.usage("no script was found in which the engine does what finding " + id
                + " shows. --extract saves its frames");
    }

    private static boolean passes(String text) {
        try {
            return Script.parse("replay", text).run().passed();
        } catch (SyntaxException beyondTheLanguage) {
            return false;
        }
    }
}
