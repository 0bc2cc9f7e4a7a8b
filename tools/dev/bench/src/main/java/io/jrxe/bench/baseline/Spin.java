package io.jrxe.bench.baseline;

import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Waits for a packet as the device does. */
final class Spin {
    private static final int POLLS_BEFORE_YIELD = 32;
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(30);

    private Spin() {}

    /** Spins, and then yields, until the poll finds something. Silence ends the program. */
    @SuppressWarnings("ThreadPriorityCheck")
    static void until(BooleanSupplier poll) {
        long yieldingSince = 0;
        for (long polls = 1; !poll.getAsBoolean(); polls++) {
            if (polls == POLLS_BEFORE_YIELD) {
                yieldingSince = System.nanoTime();
            } else if (polls > POLLS_BEFORE_YIELD) {
                Thread.yield();
                if (System.nanoTime() - yieldingSince > PATIENCE_NANOS) {
                    throw new IllegalStateException("the peer is silent: it has gone, or a packet was lost");
                }
            }
        }
    }
}
