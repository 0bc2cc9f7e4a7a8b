package io.jrxe.wire;

/** Packet sequence numbers: 24 bits that wrap, so they are compared by distance and never with {@code <}. */
public final class Psn {
    public static final int MASK = 0xFF_FFFF;

    /** Half the number space, which is the most PSNs a requester may have outstanding. */
    public static final int WINDOW = 1 << 23;

    /** Where a PSN stands relative to the one a responder expects. */
    public enum Order {
        EXPECTED,
        AHEAD,
        DUPLICATE
    }

    private Psn() {}

    /** The low 24 bits of a count that does not wrap. */
    public static int of(long sequence) {
        return (int) sequence & MASK;
    }

    public static int add(int psn, int count) {
        return (psn + count) & MASK;
    }

    /** How many steps forward lead from one PSN to the other: 0 to 2^24 - 1. */
    public static int distance(int from, int to) {
        return (to - from) & MASK;
    }

    public static Order classify(int psn, int expected) {
        int distance = distance(expected, psn);
        if (distance == 0) {
            return Order.EXPECTED;
        }
        return distance <= WINDOW ? Order.AHEAD : Order.DUPLICATE;
    }

    /** The first count at or after {@code base} whose low 24 bits are {@code psn}. */
    public static long atOrAfter(long base, int psn) {
        return base + distance(of(base), psn);
    }

    /** The last count at or before {@code base} whose low 24 bits are {@code psn}. */
    public static long atOrBefore(long base, int psn) {
        return base - distance(psn, of(base));
    }

    /** How many PSNs a message uses. An empty one still takes a packet. */
    public static int packets(long length, int mtu) {
        return length <= mtu ? 1 : (int) ((length + mtu - 1) / mtu);
    }
}
