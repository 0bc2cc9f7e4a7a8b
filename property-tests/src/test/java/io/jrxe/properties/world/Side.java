package io.jrxe.properties.world;

/** One of a world's two devices. */
public enum Side {
    A,
    B;

    public Side other() {
        return this == A ? B : A;
    }
}
