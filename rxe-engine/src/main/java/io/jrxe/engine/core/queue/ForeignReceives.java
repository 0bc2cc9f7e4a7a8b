package io.jrxe.engine.core.queue;

import io.jrxe.verbs.RecvWr;

/** A receive queue that another process fills, without telling anyone. */
public interface ForeignReceives {
    int available();

    /** The receive at this distance from the oldest. */
    RecvWr peek(int index);

    /** Gives up the oldest receive, which has been peeked at. */
    void remove();
}
