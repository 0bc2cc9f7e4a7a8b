package io.jrxe.engine.runtime;

import io.jrxe.engine.core.Timeline;
import java.util.function.BooleanSupplier;

/** Time moves only when a caller polls or waits, and then jumps straight to the next deadline. */
public final class VirtualDriver extends Driver {
    private static final long END_OF_TIME = Long.MAX_VALUE / 2;

    /** Whether a poll, or a wait of no time, leaves everything as it is. */
    private final boolean stepped;

    public VirtualDriver(Timeline timeline, boolean stepped) {
        super(timeline);
        this.stepped = stepped;
    }

    @Override
    public void poll() {
        if (!stepped && timeline.nextDeadline() != Timeline.NEVER) {
            runInstant();
        }
    }

    @Override
    void startOutput() {}

    @Override
    public void signal() {}

    /** Captures start in 1970, so that they repeat byte for byte. */
    @Override
    public long epochNanos() {
        return 0;
    }

    @Override
    public void shutDown() {}

    @Override
    void readClock() {}

    @Override
    boolean awaitNanos(BooleanSupplier condition, long timeoutNanos) {
        if (stepped && timeoutNanos == 0) {
            return false;
        }
        long deadline = Math.max(timeline.now(), Math.min(timeline.now() + timeoutNanos, END_OF_TIME));
        while (timeline.nextDeadline() <= deadline) {
            runInstant();
            if (holds(condition)) {
                return true;
            }
        }
        // A wait without limit has no end to move to, and must not use up the time that later work needs.
        if (timeoutNanos < LONGEST_WAIT.toNanos()) {
            timeline.advanceTo(deadline);
        }
        return false;
    }

    /** Runs everything due at the next deadline, including what that makes due. */
    private void runInstant() {
        timeline.advanceTo(timeline.nextDeadline());
        boolean more = true;
        while (more) {
            more = timeline.fireNext(timeline.now());
        }
    }
}
