package io.jrxe.analyzer.transport.recovery;

/** Which frames held the latest READ responses, so that one that is asked for again can be pointed at. */
final class RecentResponses {
    private static final int CAPACITY = 64;

    /** Pairs of sequence number and frame. A QP that never reads pays nothing. */
    private long[] slots = {};

    void add(long sequence, long frame) {
        if (slots.length == 0) {
            slots = new long[2 * CAPACITY];
        }
        slots[slot(sequence)] = sequence;
        slots[slot(sequence) + 1] = frame;
    }

    /** The frame, or 0 if it is forgotten. */
    long frameOf(long sequence) {
        return slots.length > 0 && slots[slot(sequence)] == sequence ? slots[slot(sequence) + 1] : 0;
    }

    private static int slot(long sequence) {
        return 2 * Math.floorMod(sequence, CAPACITY);
    }
}
