package io.jrxe.bench.report;

import io.jrxe.bench.worker.Sample;
import java.util.List;
import java.util.Optional;

/** The lines with their figures and verdicts. */
public record Table(List<Target> lines, Measurements results) {
    public boolean isAllMet() {
        return lines.stream().map(this::verdict).allMatch(one -> one == Verdict.MET || one == Verdict.REPORTED);
    }

    public String toMarkdown() {
        StringBuilder text = new StringBuilder("| Row | Case | jrxe | Compared with | Ratio | Target | Result |\n");
        text.append("|---|---|---|---|---|---|---|\n");
        for (Target line : lines) {
            Figure reference = line.reference();
            List<String> cells = List.of(
                    "`" + line.row() + "`",
                    line.subject().label(),
                    show(line.subject()),
                    reference == null ? "" : reference.label() + ": " + show(reference),
                    reference == null ? "" : judged(line).map(Unit.TIMES::show).orElse(""),
                    line.goal().describe(reference == null ? line.subject().unit() : Unit.TIMES),
                    verdict(line).markdown);
            text.append("| ").append(String.join(" | ", cells)).append(" |\n");
        }
        results.failures()
                .forEach((probe, reason) ->
                        text.append("\nNot measured, " + probe.name() + ": `" + reason.replace('`', '\'') + "`\n"));
        return text.toString();
    }

    Verdict verdict(Target line) {
        return judged(line).map(sample -> line.goal().judge(sample.median())).orElse(Verdict.NOT_MEASURED);
    }

    private Optional<Sample> judged(Target line) {
        Optional<Sample> subject = results.sample(line.subject());
        Figure reference = line.reference();
        if (reference == null) {
            return subject;
        }
        return results.sample(reference)
                .filter(divisor -> divisor.lowest() > 0)
                .flatMap(divisor -> subject.map(sample -> sample.over(divisor)));
    }

    private String show(Figure figure) {
        return results.sample(figure).map(figure.unit()::show).orElse("not measured");
    }
}
