package io.jrxe.engine.core.transport.config;

import io.jrxe.engine.congestion.CongestionControl;

/**
 * A device's congestion control, with its answers read once and checked.
 *
 * @param latenessNanos how late a timer may be without costing a QP any of its rate
 */
public record CongestionSettings(CongestionControl control, long cnpIntervalNanos, int cnpDscp, long latenessNanos) {
    /** A thread that sleeps wakes late, and then sends a burst to make up for it. */
    private static final long REAL_LATENESS_NANOS = 1_000_000;

    public static CongestionSettings of(CongestionControl control, boolean realTime) {
        long interval = control.cnpInterval().toNanos();
        int dscp = control.cnpDscp();
        Limits.requireRange("CNP interval in ns", interval, 0, 1_000_000_000);
        Limits.requireRange("DSCP for CNPs", dscp, 0, 63);
        return new CongestionSettings(control, interval, dscp, realTime ? REAL_LATENESS_NANOS : 0);
    }
}
