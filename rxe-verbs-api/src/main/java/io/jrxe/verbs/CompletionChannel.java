package io.jrxe.verbs;

import java.time.Duration;
import java.util.Optional;

/** Lets a thread sleep until one of several queues has a completion. Closing it fails with {@code EBUSY} while a queue uses it. */
public interface CompletionChannel extends AutoCloseable {
    /**
     * {@code ibv_get_cq_event}: the next queue whose notification has fired. Events need no acknowledgement.
     *
     * @param timeout how long to wait, in the fabric's time; may be zero
     */
    Optional<CompletionQueue> getCqEvent(Duration timeout);

    @Override
    void close();
}
