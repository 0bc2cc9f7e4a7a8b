package io.jrxe.engine.congestion;

import java.time.Duration;
import java.util.function.Consumer;

/**
 * DCQCN, from "Congestion Control for Large-Scale RDMA Deployments" (Zhu and others, SIGCOMM 2015). A QP starts at the line
 * rate. Each CNP cuts its rate by up to half, and a timer and a byte counter raise it again.
 *
 * <p>The defaults are the paper's, which were chosen for 40 Gbit/s. Where NVIDIA's adapters have a like parameter, its name is
 * given. Immutable; each method returns a changed copy.
 */
public final class Dcqcn implements CongestionControl {
    private static final long MAX_BITS_PER_SECOND = 3_200_000_000_000L;

    double gain = 1.0 / 256;
    double initialAlpha = 1;
    long alphaTimerNanos = 55_000;
    long increaseTimerNanos = 55_000;
    long byteCounter = 10_000_000;
    int fastRecoverySteps = 5;
    long additiveIncrease = 40_000_000;
    long hyperIncrease = 400_000_000;
    long minRate = 1_000_000;

    private Duration cnpInterval = CongestionControl.super.cnpInterval();
    private int cnpDscp = CongestionControl.super.cnpDscp();

    private Dcqcn() {}

    public static Dcqcn defaults() {
        return new Dcqcn();
    }

    /** The paper's g: how far each CNP moves alpha towards 1, and each quiet period towards 0. The default is 1/256. */
    public Dcqcn gain(double value) {
        return with(copy -> copy.gain = fraction("gain", value));
    }

    /** Alpha at the first CNP, which cuts the rate by half of it ({@code initial_alpha_value}). The default is 1. */
    public Dcqcn initialAlpha(double value) {
        return with(copy -> copy.initialAlpha = fraction("initial alpha", value));
    }

    /** The paper's K: alpha falls after each such time without a CNP ({@code dce_tcp_rtt}). The default is 55 us. */
    public Dcqcn alphaTimer(Duration value) {
        return with(copy -> copy.alphaTimerNanos = period("alpha timer", value));
    }

    /** The paper's T: the rate rises after each such time without a CNP ({@code rpg_time_reset}). The default is 55 us. */
    public Dcqcn increaseTimer(Duration value) {
        return with(copy -> copy.increaseTimerNanos = period("increase timer", value));
    }

    /** The paper's B: the rate also rises after this many bytes without a CNP ({@code rpg_byte_reset}). The default is 10 MB. */
    public Dcqcn byteCounter(long bytes) {
        require(bytes >= 64, "byte counter must be at least 64");
        return with(copy -> copy.byteCounter = bytes);
    }

    /** The paper's F: how many rises only return towards the rate before the cut ({@code rpg_threshold}). The default is 5. */
    public Dcqcn fastRecoverySteps(int value) {
        require(value >= 0 && value <= 1000, "fast recovery must have 0 to 1000 steps");
        return with(copy -> copy.fastRecoverySteps = value);
    }

    /** The paper's R_AI: the step of the target rate after fast recovery ({@code rpg_ai_rate}). The default is 40 Mbit/s. */
    public Dcqcn additiveIncrease(long bitsPerSecond) {
        return with(copy -> copy.additiveIncrease = rate("additive increase", bitsPerSecond));
    }

    /**
     * The step once both the timer and the byte counter are past fast recovery ({@code rpg_hai_rate}). The paper gives no
     * value, and the default is 400 Mbit/s.
     */
    public Dcqcn hyperIncrease(long bitsPerSecond) {
        return with(copy -> copy.hyperIncrease = rate("hyper increase", bitsPerSecond));
    }

    /** No CNP cuts the rate below this ({@code rpg_min_rate}). The default is NVIDIA's, 1 Mbit/s. */
    public Dcqcn minRate(long bitsPerSecond) {
        return with(copy -> copy.minRate = rate("minimum rate", bitsPerSecond));
    }

    /** The paper's N ({@code min_time_between_cnps}). Both timers should be longer than the peer's interval. */
    public Dcqcn cnpInterval(Duration value) {
        require(!value.isNegative() && value.compareTo(Duration.ofSeconds(1)) <= 0, "CNP interval must be 0 to 1 s");
        return with(copy -> copy.cnpInterval = value);
    }

    @Override
    public Duration cnpInterval() {
        return cnpInterval;
    }

    /** See {@link CongestionControl#cnpDscp()}. */
    public Dcqcn cnpDscp(int value) {
        require(value >= 0 && value <= 63, "DSCP for CNPs must be 0 to 63");
        return with(copy -> copy.cnpDscp = value);
    }

    @Override
    public int cnpDscp() {
        return cnpDscp;
    }

    @Override
    public RateControl newRateControl(long lineBitsPerSecond) {
        return new ReactionPoint(this, lineBitsPerSecond);
    }

    private static double fraction(String what, double value) {
        require(value > 0 && value <= 1, what + " must be above 0 and at most 1");
        return value;
    }

    private static long period(String what, Duration value) {
        require(
                value.compareTo(Duration.ofNanos(1000)) >= 0 && value.compareTo(Duration.ofSeconds(1)) <= 0,
                what + " must be 1 us to 1 s");
        return value.toNanos();
    }

    private static long rate(String what, long value) {
        require(value >= 100_000 && value <= MAX_BITS_PER_SECOND, what + " must be 0.1 Mbit/s to 3200 Gbit/s");
        return value;
    }

    private static void require(boolean holds, String rule) {
        if (!holds) {
            throw new IllegalArgumentException("DCQCN's " + rule);
        }
    }

    private Dcqcn with(Consumer<Dcqcn> change) {
        Dcqcn copy = new Dcqcn();
        copy.gain = gain;
        copy.initialAlpha = initialAlpha;
        copy.alphaTimerNanos = alphaTimerNanos;
        copy.increaseTimerNanos = increaseTimerNanos;
        copy.byteCounter = byteCounter;
        copy.fastRecoverySteps = fastRecoverySteps;
        copy.additiveIncrease = additiveIncrease;
        copy.hyperIncrease = hyperIncrease;
        copy.minRate = minRate;
        copy.cnpInterval = cnpInterval;
        copy.cnpDscp = cnpDscp;
        change.accept(copy);
        return copy;
    }
}
