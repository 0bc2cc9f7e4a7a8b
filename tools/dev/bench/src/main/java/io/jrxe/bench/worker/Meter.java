package io.jrxe.bench.worker;

/** The rate at which a count grows once the warm-up is over. */
public final class Meter {
    private final long opensAt;
    private final long length;
    private boolean open;
    private long startTime;
    private long startCount;
    private double perSecond;

    public Meter(MeasuringTimes times, long now) {
        this.opensAt = now + times.warmUpNanos();
        this.length = times.nanos();
    }

    /** Notes the count, and returns whether the measurement needs more. It never ends on a count that has not moved. */
    public boolean record(long now, long count) {
        if (!open) {
            open = now - opensAt >= 0;
            startTime = now;
            startCount = count;
            return true;
        }
        if (now - startTime < length || count == startCount) {
            return true;
        }
        perSecond = (count - startCount) * 1e9 / (now - startTime);
        return false;
    }

    public boolean isWarm() {
        return open;
    }

    public double perSecond() {
        return perSecond;
    }
}
