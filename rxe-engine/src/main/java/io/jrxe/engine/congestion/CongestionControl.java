package io.jrxe.engine.congestion;

import java.time.Duration;

/**
 * How a device deals with congestion on its connected QPs. With one, the device sends ECN-capable packets, answers marked
 * ones with congestion notification packets (CNPs), and holds each QP to the rate of its {@link RateControl}.
 */
@FunctionalInterface
public interface CongestionControl {
    /** Called for each connection, before its first packet leaves or its first CNP is handled. */
    RateControl newRateControl(long lineBitsPerSecond);

    /**
     * The shortest time between two CNPs from one QP, which must be 0 to 1 s. Marks that arrive sooner are answered together
     * when it is over. The default is 50 us.
     */
    default Duration cnpInterval() {
        return Duration.ofNanos(50_000);
    }

    /** The DSCP of CNPs, 0 to 63. The default is 48, which is priority 6, so that they overtake the queues that cause them. */
    default int cnpDscp() {
        return 48;
    }
}
