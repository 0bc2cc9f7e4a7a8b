package io.jrxe.engine.congestion;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** The paper's equations 1 to 4 and its figure 7, worked out on paper for small cases. */
class DcqcnTest {
    private static final long MBIT = 1_000_000;
    private static final long LINE = 40_000 * MBIT;
    private static final long T = 55_000;

    /** After two CNPs at time 0: a rate of 10 Gbit/s, and a target of 20. */
    private static RateControl cutTwice(Dcqcn dcqcn) {
        RateControl control = dcqcn.newRateControl(LINE);
        control.onCnp(0);
        control.onCnp(0);
        return control;
    }

    @Test
    void startsAtTheLineRateAndHalvesAtTheFirstCnpHoweverLate() {
        RateControl control = Dcqcn.defaults().newRateControl(LINE);
        assertThat(control.bitsPerSecond(0)).isEqualTo(LINE);

        control.onCnp(1000 * T);

        assertThat(control.bitsPerSecond(1001 * T - 1)).isEqualTo(LINE / 2);
    }

    @Test
    void recoversFastFiveTimesAndThenAddsToTheTarget() {
        RateControl control = cutTwice(Dcqcn.defaults());

        assertThat(LongStream.rangeClosed(0, 7).mapToObj(step -> control.bitsPerSecond(step * T) / 1e6))
                .containsExactly(10_000.0, 15_000.0, 17_500.0, 18_750.0, 19_375.0, 19_687.5, 19_863.75, 19_971.875);
    }

    @Test
    void givesTheSameRateHoweverSeldomItIsAsked() {
        assertThat(cutTwice(Dcqcn.defaults()).bitsPerSecond(7 * T)).isEqualTo(19_971_875_000L);
        assertThat(cutTwice(Dcqcn.defaults()).bitsPerSecond(Duration.ofDays(365).toNanos()))
                .isEqualTo(LINE);
    }

    @Test
    void byteCounterRaisesTheRateAndACnpEmptiesIt() {
        RateControl control = cutTwice(Dcqcn.defaults());
        control.onSent(0, 9_999_999);
        assertThat(control.bitsPerSecond(0)).isEqualTo(10_000 * MBIT);
        control.onSent(0, 1);
        assertThat(control.bitsPerSecond(0)).isEqualTo(15_000 * MBIT);

        control.onSent(0, 9_999_999);
        control.onCnp(0);
        control.onSent(0, 1);
        assertThat(control.bitsPerSecond(0)).isEqualTo(7500 * MBIT);
    }

    @Test
    void hyperIncreaseNeedsBothTheTimerAndTheByteCounter() {
        RateControl control = cutTwice(Dcqcn.defaults().fastRecoverySteps(0));
        assertThat(control.bitsPerSecond(T)).isEqualTo((10_000 + 20_040) / 2 * MBIT);

        control.onSent(T, 10_000_000);

        assertThat(control.bitsPerSecond(T)).isEqualTo((15_020 + 20_440) / 2 * MBIT);
    }

    @Test
    void alphaFallsInEachQuietPeriodAndRisesWithEachCnp() {
        RateControl control =
                Dcqcn.defaults().gain(0.5).increaseTimer(Duration.ofSeconds(1)).newRateControl(LINE);
        control.onCnp(0);

        control.onCnp(3 * T - 1); // two whole periods leave 1/4
        assertThat(control.bitsPerSecond(3 * T - 1)).isEqualTo(17_500 * MBIT);
        control.onCnp(3 * T); // 1/8 + 1/2
        assertThat(control.bitsPerSecond(3 * T)).isEqualTo(17_500 * MBIT * 11 / 16);
    }

    @Test
    void neverFallsBelowItsMinimumOrRisesAboveASlowLine() {
        for (long line : List.of(LINE, MBIT / 2)) {
            RateControl control = Dcqcn.defaults().newRateControl(line);
            for (int i = 0; i < 100; i++) {
                control.onCnp(0);
            }
            assertThat(control.bitsPerSecond(0)).isEqualTo(Math.min(MBIT, line));
        }
    }

    @Test
    void refusesParametersThatCouldNotWork() {
        Dcqcn dcqcn = Dcqcn.defaults();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> dcqcn.gain(Double.NaN))
                .withMessage("DCQCN's gain must be above 0 and at most 1");
        assertThatIllegalArgumentException().isThrownBy(() -> dcqcn.increaseTimer(Duration.ZERO));
        assertThatIllegalArgumentException().isThrownBy(() -> dcqcn.additiveIncrease(0));
        assertThatIllegalArgumentException().isThrownBy(() -> dcqcn.byteCounter(0));
        assertThatIllegalArgumentException().isThrownBy(() -> dcqcn.cnpDscp(64));
    }
}
