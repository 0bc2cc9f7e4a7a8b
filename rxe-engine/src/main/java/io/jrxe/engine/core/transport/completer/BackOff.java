package io.jrxe.engine.core.transport.completer;

import io.jrxe.wire.Timeouts;

/**
 * When a ConnectX-6 resends, as measured in unionxic/rdma-fault-characterization (harness/ack_timeout). Early resends come
 * at growing intervals, and together use up one retry. Regular timeouts follow, at twice the QP's timeout.
 */
final class BackOff {
    /** The waits of one published trial with a timeout of 20, in units of a timeout of 10. Others differ in the first few. */
    private static final int[] EARLY_WAITS = {5, 4, 8, 16, 24, 48, 128, 192, 512, 1024};

    private static final long UNIT_NANOS = Timeouts.ackTimeoutNanos(10);
    /** The firmware takes any lower timeout for this one. */
    private static final int LEAST_TIMEOUT = 16;

    private BackOff() {}

    /** How many of the waits are early ones: those that are no longer than the timeout. */
    static int earlyWaits(int timeout) {
        int count = 0;
        while (count < EARLY_WAITS.length && EARLY_WAITS[count] * UNIT_NANOS <= nominalNanos(timeout)) {
            count++;
        }
        return count;
    }

    /** The wait after so many have passed without progress. The first regular one is cut to the next early one. */
    static long waitNanos(int timeout, int passed) {
        long regular = 2 * nominalNanos(timeout);
        return passed <= earlyWaits(timeout) && passed < EARLY_WAITS.length
                ? Math.min(regular, EARLY_WAITS[passed] * UNIT_NANOS)
                : regular;
    }

    private static long nominalNanos(int timeout) {
        return Timeouts.ackTimeoutNanos(Math.max(timeout, LEAST_TIMEOUT));
    }
}
