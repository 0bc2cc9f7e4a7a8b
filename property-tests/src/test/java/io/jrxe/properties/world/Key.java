package io.jrxe.properties.world;

/** The kinds of R_Key. All of them lead to the same memory. */
public enum Key {
    REGION,
    ZERO_BASED_REGION,
    CHOSEN_IOVA_REGION,
    TYPE_1_WINDOW,
    TYPE_2_WINDOW;

    public boolean isWindow() {
        return this == TYPE_1_WINDOW || this == TYPE_2_WINDOW;
    }
}
