package io.jrxe.engine.congestion;

/**
 * Decides how fast one QP may send its requests and READ responses. Rates and sizes are those on the wire, with every header
 * and the gap between frames. Times are the fabric's, and never go back.
 *
 * <p>It needs no timer: each call brings the time, so it can catch up with whatever fell due since the last one. It is called
 * by one thread at a time, in the middle of the device's work, and must neither block nor call the verbs. If it throws, its QP
 * enters ERR.
 */
public interface RateControl {
    /**
     * The rate from now on. It is asked before each packet, and at least every 50 us while a packet waits. The line rate or
     * more means no limit, and less than 1 kbit/s counts as that.
     */
    long bitsPerSecond(long nowNanos);

    /** The peer has seen a packet of this QP with the ECN mark for congestion. */
    void onCnp(long nowNanos);

    /** A packet has left. */
    default void onSent(long nowNanos, int bytes) {}
}
