package io.jrxe.engine.congestion;

/** DCQCN at the sender. The numbers of equations and figures are those of the paper's section 3.1. */
final class ReactionPoint implements RateControl {
    private final Dcqcn parameters;
    private final long lineRate;

    private long currentRate;
    private long targetRate;
    private double alpha;
    private boolean notified;

    // Each CNP starts all of these again.
    private long cnpNanos;
    private long timerExpiries;
    private long byteCounterExpiries;
    private long countedBytes;

    ReactionPoint(Dcqcn parameters, long lineRate) {
        this.parameters = parameters;
        this.lineRate = lineRate;
        this.currentRate = lineRate;
        this.targetRate = lineRate;
        this.alpha = parameters.initialAlpha;
    }

    @Override
    public long bitsPerSecond(long nowNanos) {
        runIncreaseTimer(nowNanos);
        return currentRate;
    }

    /** Equation 1, after equation 2 for each period that has passed in quiet. */
    @Override
    public void onCnp(long nowNanos) {
        runIncreaseTimer(nowNanos);
        if (notified) {
            long quietPeriods = (nowNanos - cnpNanos) / parameters.alphaTimerNanos;
            // Math.pow may differ between machines, and a seed must replay.
            alpha *= StrictMath.pow(1 - parameters.gain, (double) quietPeriods);
        }
        targetRate = currentRate;
        currentRate = Math.max(Math.min(parameters.minRate, lineRate), Math.round(currentRate * (1 - alpha / 2)));
        alpha = (1 - parameters.gain) * alpha + parameters.gain;

        notified = true;
        cnpNanos = nowNanos;
        timerExpiries = 0;
        byteCounterExpiries = 0;
        countedBytes = 0;
    }

    @Override
    public void onSent(long nowNanos, int bytes) {
        runIncreaseTimer(nowNanos);
        countedBytes += bytes;
        while (currentRate < lineRate && countedBytes >= parameters.byteCounter) {
            countedBytes -= parameters.byteCounter;
            byteCounterExpiries++;
            increase();
        }
    }

    /** This stops at the line rate, so a QP that has been idle for a day has little to catch up with. */
    private void runIncreaseTimer(long nowNanos) {
        while (currentRate < lineRate && nowNanos - cnpNanos >= (timerExpiries + 1) * parameters.increaseTimerNanos) {
            timerExpiries++;
            increase();
        }
    }

    /**
     * Fast recovery (equation 3) leaves the target alone, and the two later phases raise it (equation 4). It has F steps, as the
     * text says, where figure 7 would give it one fewer.
     */
    private void increase() {
        if (Math.min(timerExpiries, byteCounterExpiries) > parameters.fastRecoverySteps) {
            targetRate = Math.min(lineRate, targetRate + parameters.hyperIncrease);
        } else if (Math.max(timerExpiries, byteCounterExpiries) > parameters.fastRecoverySteps) {
            targetRate = Math.min(lineRate, targetRate + parameters.additiveIncrease);
        }
        currentRate = targetRate - (targetRate - currentRate) / 2; // rounded up, so that it arrives
    }
}
