package io.jrxe.lab.congestion;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.jrxe.lab.congestion.FluidModel.Means;
import io.jrxe.lab.file.LabFile;
import io.jrxe.lab.simulation.Results;
import io.jrxe.lab.simulation.Simulation;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A settled incast of real packets, against the paper's differential equations. */
class FluidModelTest {
    private static final int SETTLED_MILLIS = 40;
    private static final int MEASURED_MILLIS = 60;
    private static final int LOOKS = 6000;

    @ParameterizedTest
    @CsvSource({"2, 40", "4, 40", "8, 40", "16, 40", "8, 20"})
    void rateCnpsAndQueueAreThoseOfTheModel(int senders, int additiveMbit) {
        FluidModel model = new FluidModel(senders, additiveMbit);
        model.run(SETTLED_MILLIS);
        Means expected = model.run(MEASURED_MILLIS);

        Means measured = simulate(senders, additiveMbit);

        String both = "model %s, packets %s".formatted(expected, measured);
        assertThat(measured.gbit()).as(both).isCloseTo(expected.gbit(), withinPercentage(2));
        assertThat(measured.cnpsPerMilli()).as(both).isCloseTo(expected.cnpsPerMilli(), withinPercentage(15));
        // Marks fall at random, so the queue reaches K_max, and empties after it, where the model's stands still.
        assertThat(measured.queueBytes() / expected.queueBytes()).as(both).isBetween(0.5, 1.5);
    }

    private static Means simulate(int senders, int additiveMbit) {
        String lab = Labs.withCongestion(Labs.incast(senders), "{dcqcn: {additive-mbit: " + additiveMbit + "}}");
        try (Simulation simulation = new Simulation(LabFile.parse(lab), 0)) {
            Duration settled = Duration.ofMillis(SETTLED_MILLIS);
            simulation.runUntil(settled);
            simulation.startMeasuring();
            double queued = 0;
            for (int look = 1; look <= LOOKS; look++) {
                simulation.runUntil(settled.plusNanos(1_000_000L * MEASURED_MILLIS * look / LOOKS));
                queued += simulation.network().port("s1:sink").queueBytes();
            }
            Results results = simulation.results();
            double cnps = results.flows().stream()
                    .mapToDouble(Results.FlowResult::cnps)
                    .sum();
            return new Means(
                    results.gbitPerSecond() * 40 / Labs.FULL_LINK, queued / LOOKS, cnps / senders / MEASURED_MILLIS);
        }
    }
}
