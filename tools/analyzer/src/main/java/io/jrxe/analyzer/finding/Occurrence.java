package io.jrxe.analyzer.finding;

import org.jspecify.annotations.Nullable;

/** One time that something happened. {@link Findings} groups it with its repeats. */
public final class Occurrence {
    /** The direction of a finding that concerns the link rather than a connection. */
    public static final int NO_DIRECTION = -1;

    record Kind(int direction, Code code, Severity severity, String variant) {}

    final Kind kind;
    int psn = -1;
    Evidence evidence = new Evidence();

    @Nullable
    Loss loss;

    String summary = "";
    String effect = "";
    String advice = "";
    long resent;
    long lostNanos;

    @Nullable
    Code failure;

    /**
     * Occurrences that agree in all of these are repeats.
     *
     * @param direction the serial number of the direction whose requests it concerns
     * @param variant tells apart causes that share a code
     */
    public Occurrence(int direction, Code code, Severity severity, String variant) {
        kind = new Kind(direction, code, severity, variant);
    }

    public Occurrence at(int firstPsn, Evidence frames) {
        psn = firstPsn;
        evidence = frames;
        return this;
    }

    public Occurrence marking(@Nullable Loss lost) {
        loss = lost;
        return this;
    }

    public Occurrence summary(String text) {
        summary = text;
        return this;
    }

    public Occurrence effect(String text) {
        effect = text;
        return this;
    }

    public Occurrence advice(String text) {
        advice = text;
        return this;
    }

    /** Names the error, if any, in which the recovery from this loss ended. */
    public Occurrence endingIn(@Nullable Code error) {
        failure = error;
        return this;
    }

    public Occurrence costing(long resentPackets, long nanos) {
        resent = resentPackets;
        lostNanos = nanos;
        return this;
    }
}
