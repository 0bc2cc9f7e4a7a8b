package io.jrxe.engine.core.queue;

import io.jrxe.engine.core.memory.Domain;
import org.jspecify.annotations.Nullable;

/** Posted receives as the responder sees them. It asks only when a packet needs one, so posting rings no doorbell. */
public interface ReceiveQueue {
    /** How many receives are posted and not yet taken. */
    int available();

    /** Moves the oldest receive into {@code target}, if there is one. */
    boolean take(ReceiveWqe target);

    /** Discards every receive. */
    void clear();

    /** The protection domain of a queue that several QPs share, or null for a QP's own queue. */
    default @Nullable Domain sharedDomain() {
        return null;
    }
}
