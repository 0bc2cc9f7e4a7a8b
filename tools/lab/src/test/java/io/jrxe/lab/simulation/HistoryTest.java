package io.jrxe.lab.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.jrxe.engine.topology.PortCounters;
import io.jrxe.lab.Lab;
import io.jrxe.lab.file.LabFile;
import java.time.Duration;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HistoryTest {
    private static final Duration TIME = Duration.ofMillis(2);

    private static Lab incast(String options, String congestion) {
        return LabFile.parse("""
                switches: {s1: {buffer: 256k, ecn: true, %s}}
                hosts: {h: {count: 3, nics: [{to: s1, gbit: 40, congestion: %s}]}}
                flows: [{from: h1, to: h3}, {from: h2, to: h3, start: 500us}]
                """.formatted(options, congestion));
    }

    @ParameterizedTest
    @ValueSource(longs = {0, 700_000, 1_234_567, 1_999_999})
    void recordingChangesNoFigure(long skipNanos) {
        Lab lab = incast("pfc: true", "dcqcn");
        Duration skip = Duration.ofNanos(skipNanos);
        try (Simulation simulation = new Simulation(lab, 3)) {
            History.record(simulation, TIME, skip);

            assertThat(simulation.results()).isEqualTo(Simulation.run(lab, 3, TIME, skip));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"pfc: true", "pfc: false"})
    void itAddsUpToTheFiguresOfTheWholeTimeWhateverIsSkipped(String options) {
        Lab lab = incast(options, "none");
        Results whole = Simulation.run(lab, 0, TIME, Duration.ZERO);
        try (Simulation simulation = new Simulation(lab, 0)) {
            History history = History.record(simulation, TIME, Duration.ofMillis(1));

            assertThat(LongStream.of(history.bitsPerSecond(1)).limit(50)).containsOnly(0L);
            assertThat(mean(history.bitsPerSecond(0)))
                    .isCloseTo(whole.flows().get(0).gbitPerSecond() * 1e9, withinPercentage(0.01));
            for (int i = 0; i < whole.ports().size(); i++) {
                PortCounters port = whole.ports().get(i);
                assertThat(LongStream.of(history.drops(i)).sum()).isEqualTo(port.drops());
                assertThat(mean(history.percentPaused(i)))
                        .isCloseTo(100.0 * port.pausedNanos() / TIME.toNanos(), within(0.5));
                assertThat(LongStream.of(history.queueBytes(i)).max().orElseThrow())
                        .isBetween(port.maxQueueBytes() - 9000, port.maxQueueBytes());
            }
        }
    }

    @Test
    void aShortRunShowsNoRateFarAboveTheLinks() {
        Lab lab = LabFile.parse("{star: {hosts: 2, gbit: 10}, flows: [{from: h1, to: h2}]}");
        try (Simulation simulation = new Simulation(lab, 0)) {
            long[] rates = History.record(simulation, Duration.ofMillis(1), Duration.ZERO)
                    .bitsPerSecond(0);

            assertThat(LongStream.of(rates).skip(1)).isNotEmpty().allMatch(rate -> rate > 8.8e9 && rate < 10.8e9);
        }
    }

    @Test
    void aVeryShortTimeHasNoEmptyInterval() {
        try (Simulation simulation = new Simulation(incast("pfc: true", "none"), 0)) {
            assertThat(History.record(simulation, Duration.ofNanos(3), Duration.ZERO)
                            .bitsPerSecond(0))
                    .containsExactly(0, 0, 0);
        }
    }

    private static double mean(long[] values) {
        return LongStream.of(values).average().orElseThrow();
    }
}
