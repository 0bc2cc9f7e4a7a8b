package io.jrxe.properties.world;

/** A length as so many path MTUs and a few bytes more or less, so that it stays at an edge when the MTU shrinks. */
public record Size(int mtus, int bytes) {
    /** Above 128 packets at the smallest MTU, where Linux's requester pauses. */
    private static final int LONGEST = 36_000;

    public Size {
        bytes = mtus == 0 ? Math.abs(bytes) : bytes;
    }

    public int at(int mtu) {
        return Math.min(LONGEST, mtus * mtu + bytes);
    }

    boolean isEmpty() {
        return mtus == 0 && bytes == 0;
    }

    @Override
    public String toString() {
        return mtus == 0 ? bytes + " B" : mtus + " MTU" + (bytes == 0 ? "" : "%+d B".formatted(bytes));
    }
}
