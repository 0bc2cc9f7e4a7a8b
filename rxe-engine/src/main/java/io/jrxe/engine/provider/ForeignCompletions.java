package io.jrxe.engine.provider;

import io.jrxe.verbs.WorkCompletion;

/** A completion queue that another process polls. */
public interface ForeignCompletions {
    /** Copies a completion in, or returns false if the queue is full. */
    boolean offer(WorkCompletion completion);

    /** How many completions the other process has yet to poll. */
    default int unread() {
        return 0;
    }

    /** How many it can hold, which may be more than was asked for. */
    default int capacity() {
        return Integer.MAX_VALUE;
    }
}
