package io.jrxe.verbs;

import java.time.Duration;

/** A completion that each poll overwrites in place. A cursor belongs to one thread at a time. */
public interface CompletionCursor extends WorkCompletion {
    /** Polls once. If there is a completion, this cursor becomes it. */
    boolean next();

    /** Waits for the next completion and becomes it, or returns false after {@code timeout} of the fabric's time. */
    boolean next(Duration timeout);
}
