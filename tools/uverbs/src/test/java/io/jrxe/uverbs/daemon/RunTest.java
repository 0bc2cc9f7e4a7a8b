package io.jrxe.uverbs.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.engine.Warning;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A program that fails in a loop must not bury its own output. */
class RunTest {
    private final List<String> lines = new ArrayList<>();
    private final Run run = new Run(1, new RecordedOutput(lines), 0, 0);

    private RunSummary summary() {
        run.conclude(0, 0);
        return RunSummary.parse(lines.remove(lines.size() - 1).substring(Run.SUMMARY.length()));
    }

    @Test
    void aNoteIsOneLineAndComesOnce() {
        IntStream.range(0, 1000).forEach(i -> run.note("it failed\nsummary 0\r"));
        assertThat(lines).containsExactly("note it failed summary 0 ");
    }

    @Test
    void aFloodIsThinnedAfterItsFirstNotesAndTheRestAreCounted() {
        IntStream.range(0, 10_000).forEach(i -> run.note("failure " + i));
        long omitted = summary().omitted();

        assertThat(lines.get(199)).isEqualTo("note failure 199");
        assertThat(omitted).isGreaterThan(9000).isEqualTo(10_000 - lines.size());
    }

    @Test
    void theLastProbesComeOnlyWithTheSummary() {
        IntStream.range(0, 10).forEach(i -> run.noteProbe("probe\t" + i + "\n"));

        assertThat(summary().lastProbes()).containsExactly("probe 7 ", "probe 8 ", "probe 9 ");
        assertThat(lines).isEmpty();
    }

    @Test
    void eachKindOfWarningIsShownThreeTimesAndAllAreCounted() {
        for (int i = 0; i < 10; i++) {
            run.warn(new Warning(Warning.Kind.CQ_TOO_SMALL, "rxe0", "CQ " + i));
            run.warn(new Warning(Warning.Kind.SLOW_PATH, "rxe0", "socket " + i));
        }
        assertThat(summary())
                .extracting(RunSummary::misuses, RunSummary::omitted)
                .containsExactly(10L, 14L);
        assertThat(lines).hasSize(6);
    }
}
