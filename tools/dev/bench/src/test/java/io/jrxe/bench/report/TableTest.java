package io.jrxe.bench.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.bench.probe.NotMeasured;
import io.jrxe.bench.probe.Probe;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class TableTest {
    private final List<String> runs = new ArrayList<>();

    @Test
    void theRatioIsTheMedianOfEachRoundsOwn() {
        Table table = table(
                3, new Target("write", figure("ours", 10, 30, 12), figure("bare", 40, 40, 15), Goal.atLeast(0.7)));

        assertThat(table.toMarkdown())
                .endsWith("| `write` | ours | 12 Gbit/s (10 to 30) | bare: 40 Gbit/s (15 to 40)"
                        + " | 0.75 x (0.25 to 0.8) | at least 0.7 x | met |\n");
        assertThat(table.isAllMet()).isTrue();
    }

    @Test
    void aSharedProbeRunsOnceInEachRound() {
        Figure ours = figure("ours", 1, 1);
        table(2, new Target("a", ours, figure("bare", 1, 1), Goal.NONE), new Target("b", ours, null, Goal.NONE));

        assertThat(runs).containsExactly("ours", "bare", "ours", "bare");
    }

    @Test
    void oneMissFailsTheTable() {
        Figure ours = figure("ours", 1, 4);
        Table table =
                table(2, new Target("a", ours, null, Goal.atLeast(2.5)), new Target("b", ours, null, Goal.below(2.5)));

        assertThat(table.lines()).map(table::verdict).containsExactly(Verdict.MET, Verdict.MISSED);
        assertThat(table.isAllMet()).isFalse();
    }

    @Test
    void aProbeThatFailsOnceGivesItsReasonAndNoFigures() {
        Table table = table(3, new Target("a", figure("ours", 5), figure("bare", 1, 1, 1), Goal.atLeast(1)));

        assertThat(table.toMarkdown())
                .contains("| ours | not measured |", "**not measured**", "Not measured, ours: `wrong data`");
        assertThat(table.isAllMet()).isFalse();
        assertThat(runs).containsExactly("ours", "bare", "ours", "bare", "bare");
    }

    @Test
    void aReferenceOfZeroGivesNoVerdict() {
        Target line = new Target("a", figure("ours", 1), figure("bare", 0), Goal.atLeast(1));
        assertThat(table(1, line).verdict(line)).isEqualTo(Verdict.NOT_MEASURED);
    }

    @Test
    void unitsScaleAndKeepThreeDigits() {
        assertThat(Unit.KIBIBYTES.show(8192)).isEqualTo("8 KiB");
        assertThat(Unit.MILLIONS_A_SECOND.show(1_416_576)).isEqualTo("1.42 M/s");
        assertThat(Unit.PERCENT.show(0.000588)).isEqualTo("0.0588%");
    }

    private static Table table(int rounds, Target... lines) {
        Function<Probe, Map<String, Double>> withoutALab = probe -> probe.body().apply(null);
        return new Table(List.of(lines), Measurements.collect(List.of(lines), rounds, withoutALab, progress -> {}));
    }

    /** Gives these values in turn, and then fails. */
    private Figure figure(String name, Integer... values) {
        Iterator<Integer> next = List.of(values).iterator();
        Probe probe = new Probe(name, lab -> {
            runs.add(name);
            if (!next.hasNext()) {
                throw new NotMeasured("wrong data");
            }
            return Map.of("gbit_s", next.next().doubleValue());
        });
        return new Figure(name, probe, "gbit_s", Unit.GIGABITS);
    }
}
