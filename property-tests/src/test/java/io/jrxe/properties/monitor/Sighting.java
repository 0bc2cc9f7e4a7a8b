package io.jrxe.properties.monitor;

/** Something that happened in a run. Coverage checks count these, to show that the generators reach them. */
public enum Sighting {
    RESEND,
    RESEND_FROM_MID_MESSAGE,
    READ_REPLAY,
    PARTIAL_READ_REPLAY,
    ATOMIC_REPLAY,
    REPLAY_AFTER_RESIZE,
    RNR_NAK,
    SEQUENCE_NAK,
    FATAL_NAK,
    PSN_WRAP,
    PSN_WRAP_IN_MID_MESSAGE,
    ORD_REACHED,
    ORD_128_REACHED,
    SLOT_REUSED,
    SLOT_TAKEN_IN_RTR,
    RING_RESIZED_IN_USE,
    RESIZE_REFUSED,
    STOPPED_IN_MID_FLIGHT,
    TRAFFIC_BOTH_WAYS,
    RETRY_EXCEEDED,
    RNR_RETRY_EXCEEDED
}
