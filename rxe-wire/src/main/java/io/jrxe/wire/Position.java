package io.jrxe.wire;

/** A packet's place in its message. */
public enum Position {
    FIRST,
    MIDDLE,
    LAST,
    ONLY;

    /** The position of a packet that does or does not start, and end, its message. */
    public static Position of(boolean starts, boolean ends) {
        if (starts) {
            return ends ? ONLY : FIRST;
        }
        return ends ? LAST : MIDDLE;
    }

    public boolean starts() {
        return this == FIRST || this == ONLY;
    }

    public boolean ends() {
        return this == LAST || this == ONLY;
    }
}
