package io.jrxe.properties.model;

/** What every world is held to. A failure names the promise that was broken. */
public enum Promise {
    COMPLETES_ONCE_AND_IN_ORDER,
    STATUS_IS_ALLOWED,
    MEMORY_IS_ALLOWED,
    NO_ATOMIC_RUNS_TWICE,
    ONLY_GRANTED_RANGES_CHANGE,
    NO_KEY_WORKS_ONCE_CLOSED,
    NO_MORE_THAN_ORD_OUTSTANDING,
    RING_HOLDS_THE_NEWEST_IRD,
    STATES_AND_EVENTS_ARE_RIGHT,
    PACKETS_FOLLOW_THE_RULES;

    /** Throws unless the condition holds. The text is a format. */
    @SuppressWarnings("AnnotateFormatMethod") // the annotation is not on the class path
    public void require(boolean holds, String otherwise, Object... arguments) {
        if (!holds) {
            throw new AssertionError(this + " is broken: " + otherwise.formatted(arguments));
        }
    }
}
