package io.jrxe.analyzer.vantage;

/**
 * How a capture repeats what two hosts exchange.
 *
 * @param sightings of each packet, or {@link #VARYING}
 * @param lagNanos the usual time from a packet's first sighting to its last
 * @param reachNanos a later repeat is no copy
 * @param fromNanos the start of the stretch that is repeated, as captures seldom start and stop together
 * @param proven false if resends after a lost answer, or a second run of the same program, would look the same
 */
record Copies(int sightings, long lagNanos, long reachNanos, long fromNanos, long toNanos, boolean proven) {
    static final int VARYING = Integer.MAX_VALUE;
}
