package io.jrxe.analyzer.transport.state;

import io.jrxe.wire.Psn;

/** Signed distances between 24-bit numbers that wrap, for an observer who cannot know which came first. */
public final class SerialDistance {
    private SerialDistance() {}

    /** The shorter way from one PSN or MSN to another: negative if it leads back. */
    public static int between(int from, int to) {
        int forward = Psn.distance(from, to);
        return forward < Psn.WINDOW ? forward : forward - 2 * Psn.WINDOW;
    }
}
