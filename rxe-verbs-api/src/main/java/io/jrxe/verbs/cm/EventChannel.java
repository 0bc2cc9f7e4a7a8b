package io.jrxe.verbs.cm;

import java.time.Duration;
import java.util.Optional;

/** {@code rdma_event_channel}. Closing it fails with {@code EBUSY} while an id uses it. */
public interface EventChannel extends AutoCloseable {
    /** {@code rdma_create_id}. */
    CmId createId(PortSpace space);

    /**
     * {@code rdma_get_cm_event}. Events need no acknowledgement, and closing an id withdraws its unread ones.
     *
     * @param timeout how long to wait, in the fabric's time; may be zero
     */
    Optional<CmEvent> getEvent(Duration timeout);

    @Override
    void close();
}
