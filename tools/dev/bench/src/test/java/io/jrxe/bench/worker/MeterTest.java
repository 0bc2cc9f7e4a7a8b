package io.jrxe.bench.worker;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class MeterTest {
    private static final long SECOND = 1_000_000_000;

    private final Meter meter = new Meter(new MeasuringTimes(1, 2), 0);

    @Test
    void theWarmUpDoesNotCount() {
        assertThat(meter.record(SECOND / 2, 1)).isTrue();
        assertThat(meter.record(SECOND, 5000)).isTrue();
        assertThat(meter.record(2 * SECOND, 5100)).isTrue();
        assertThat(meter.record(5 * SECOND, 5400)).isFalse();
        assertThat(meter.perSecond()).isEqualTo(100);
    }

    @Test
    void itWaitsForTheCountToMove() {
        meter.record(SECOND, 7);
        assertThat(meter.record(9 * SECOND, 7)).isTrue();
    }
}
