package io.jrxe.cli.script;

import io.jrxe.cli.support.ExitStatus;
import io.jrxe.cli.support.JsonLine;
import io.jrxe.engine.trace.TraceEvent;
import io.jrxe.script.recording.Check;
import io.jrxe.script.recording.Recording;
import io.jrxe.script.recording.Step;
import io.jrxe.script.syntax.Form;
import io.jrxe.script.syntax.Statement;
import io.jrxe.script.syntax.SyntaxException;
import io.jrxe.text.Words;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;

/** Prints how each script came out: as a report, as a row in a table of rules, or as JSON. */
final class ResultPrinter {
    private static final int LADDER_ROWS = 40;

    private final PrintWriter out;
    private final boolean json;
    private final boolean table;
    private final boolean ladder;
    private final boolean trace;
    private int passed;
    private int failed;
    private int unread;

    ResultPrinter(PrintWriter out, boolean json, boolean table, boolean ladder, boolean trace) {
        this.out = out;
        this.json = json;
        this.table = table;
        this.ladder = ladder;
        this.trace = trace;
    }

    void add(Recording recording) {
        passed += recording.passed() ? 1 : 0;
        failed += recording.passed() ? 0 : 1;
        if (trace) {
            recording.steps().forEach(this::printStep);
        }
        if (json) {
            out.println(toJson(recording));
        } else if (table) {
            printRow(recording);
        } else if (recording.passed()) {
            line("passed  " + recording.source() + ": " + Words.count(recording.count(Check.Outcome.MET), "expectation")
                    + abruptEnd(recording));
        } else {
            out.print("FAILED  " + recording.report(ladder ? Integer.MAX_VALUE : LADDER_ROWS));
        }
        if (ladder && (table || recording.passed())) {
            out.println("\n" + recording.ladder(Integer.MAX_VALUE));
        }
        out.flush();
    }

    void addSyntaxError(SyntaxException e) {
        unread++;
        if (json) {
            out.println(new JsonLine()
                    .put("script", e.source())
                    .put("passed", false)
                    .put(
                            "syntax_error",
                            new JsonLine()
                                    .put("line", e.line())
                                    .put("column", e.column())
                                    .put("problem", e.problem())));
            out.flush();
        }
    }

    /** Returns the exit status. */
    int finish(int leftOut) {
        if (!json && passed + failed > 0 && (table || passed + failed + unread > 1)) {
            out.println("\n"
                    + (table
                            ? Words.count(passed, "rule") + " kept, " + failed + " broken"
                            : passed + " passed, " + failed + " failed")
                    + (unread > 0 ? "; " + unread + " could not be read" : "")
                    + (leftOut > 0 ? "; " + leftOut + " more cannot be tested from outside" : ""));
            out.flush();
        }
        return unread > 0 ? ExitStatus.USAGE : failed == 0 ? ExitStatus.FINE : ExitStatus.FAILURE;
    }

    /** A script that is written for its capture tends to end with the work, and then has none of its packets. */
    private static String abruptEnd(Recording recording) {
        List<Statement> statements = recording.program().statements();
        Statement last = statements.get(statements.size() - 1);
        return (last.form() == Form.POST || last.form() == Form.INJECT) && !last.has("refused")
                ? "; time stops at line " + last.line() + ", so add 'wait 1ms' to see what follows"
                : "";
    }

    private void printRow(Recording recording) {
        line(String.format(
                        "%-7s %-40s %s",
                        recording.passed() ? "kept" : "BROKEN",
                        recording.source(),
                        recording.program().title())
                .strip());
        recording.failure().ifPresent(check -> {
            line("          line " + check.statement().line() + ":  "
                    + check.statement().text());
            line("          expected: " + check.expected());
            line("          actual:   " + check.actual());
        });
    }

    private void printStep(Step step) {
        if (step.kind() == Step.Kind.STATEMENT) {
            line(String.format(
                    "%4d: %s", step.statement().line(), step.statement().text()));
        }
        for (TraceEvent event : step.events()) {
            line(String.format(
                    Locale.ROOT, "%14.3f us  %s  %s", event.timeNanos() / 1e3, event.device(), event.describe()));
        }
    }

    private static JsonLine toJson(Recording recording) {
        JsonLine line = new JsonLine()
                .put("script", recording.source())
                .put("title", recording.program().title())
                .put("passed", recording.passed())
                .put("met", recording.count(Check.Outcome.MET))
                .put("unseen", recording.count(Check.Outcome.UNSEEN))
                .put("packets", recording.packets().size());
        recording
                .failure()
                .ifPresent(check -> line.put(
                        "failure",
                        new JsonLine()
                                .put("line", check.statement().line())
                                .put("statement", check.statement().text())
                                .put("expected", check.expected())
                                .put("actual", check.actual())));
        return line;
    }

    private void line(String text) {
        out.println(Words.printable(text));
    }
}
