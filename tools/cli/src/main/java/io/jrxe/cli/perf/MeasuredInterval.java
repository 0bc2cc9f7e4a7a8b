package io.jrxe.cli.perf;

import java.time.Duration;

/** The measured part of a run. It opens and closes at a completion, so that it holds whole messages only. */
final class MeasuredInterval {
    private final long opensAfter;
    private final long lengthNanos;
    private boolean open;
    private boolean over;
    private long start;
    private long end;
    private long messages;

    MeasuredInterval(long now, Duration warmUp, Duration length) {
        this.opensAfter = now + warmUp.toNanos();
        this.lengthNanos = length.toNanos();
        this.open = warmUp.isZero();
        this.start = now;
    }

    /** Notes that some messages have just completed, and returns whether they count. */
    boolean record(long now, int completed) {
        if (over) {
            return false;
        }
        if (!open) {
            open = now - opensAfter >= 0;
            start = now;
            return false;
        }
        messages += completed;
        end = now;
        over = now - start >= lengthNanos;
        return true;
    }

    boolean isOver() {
        return over;
    }

    long messages() {
        return messages;
    }

    double seconds() {
        return (end - start) / 1e9;
    }
}
