package io.jrxe.analyzer.vantage;

/**
 * How a capture repeats what two hosts exchange.
 *
 * @param sightings of each packet, or {@link #VARYING}
 * @param lagNanos the usual time from a packet's first sighting to its last
 * @param reachNanos a later repeat is no copy
 * @param fromNanos the start of the stretch that is repeated, as captures seldom start and stop together
 * @param partial whether some packets lack a sighting that others have
 */
record Copies(
        int sightings,
        long lagNanos,
        long reachNanos,
        long fromNanos,
        long toNanos,
        boolean partial,
        Lookalike lookalike) {
    static final int VARYING = Integer.MAX_VALUE;

    /** What else would look the same. A second run is analyzed as new connections, so it makes up no findings. */
    enum Lookalike {
        NONE,
        RESENDS,
        SECOND_RUN
    }

    Copies withAtLeast(int least) {
        return new Copies(Math.max(least, sightings), lagNanos, reachNanos, fromNanos, toNanos, partial, lookalike);
    }

    boolean proven() {
        return lookalike == Lookalike.NONE;
    }
}
