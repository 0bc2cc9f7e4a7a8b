package io.jrxe.properties.world;

import io.jrxe.verbs.Access;
import java.util.Optional;

/** What a work request does. Every switch over it is exhaustive, so the compiler lists what a new one needs. */
public enum Verb {
    WRITE,
    READ,
    SEND,
    FETCH_ADD,
    COMPARE_SWAP;

    public boolean isAtomic() {
        return this == FETCH_ADD || this == COMPARE_SWAP;
    }

    /** Whether it counts against IRD and ORD, and completes only through a response of its own. */
    public boolean takesSlot() {
        return switch (this) {
            case READ, FETCH_ADD, COMPARE_SWAP -> true;
            case WRITE, SEND -> false;
        };
    }

    /** What the responder's QP and region must both allow. */
    public Optional<Access> right() {
        return switch (this) {
            case SEND -> Optional.empty();
            case WRITE -> Optional.of(Access.REMOTE_WRITE);
            case READ -> Optional.of(Access.REMOTE_READ);
            case FETCH_ADD, COMPARE_SWAP -> Optional.of(Access.REMOTE_ATOMIC);
        };
    }
}
