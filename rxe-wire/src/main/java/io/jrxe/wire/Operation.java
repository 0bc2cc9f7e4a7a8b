package io.jrxe.wire;

/** What a packet asks for or answers, whatever its service and its place in the message. */
public enum Operation {
    SEND,
    RDMA_WRITE,
    RDMA_READ_REQUEST,
    RDMA_READ_RESPONSE,
    ACKNOWLEDGE,
    ATOMIC_ACKNOWLEDGE,
    COMPARE_SWAP,
    FETCH_ADD,
    FLUSH,
    ATOMIC_WRITE,
    CONGESTION_NOTIFICATION;

    /** Whether the packet travels from responder to requester. */
    public boolean isResponse() {
        return this == RDMA_READ_RESPONSE || this == ACKNOWLEDGE || this == ATOMIC_ACKNOWLEDGE;
    }

    /** Whether this is a request answered by an atomic acknowledgement. */
    public boolean isAtomic() {
        return this == COMPARE_SWAP || this == FETCH_ADD;
    }

    /** Whether this request takes a responder resource, and so counts against IRD and ORD. */
    public boolean needsResponderResource() {
        return this == RDMA_READ_REQUEST || isAtomic() || this == FLUSH || this == ATOMIC_WRITE;
    }

    /** Whether data may follow the headers. */
    public boolean carriesPayload() {
        return this == SEND || this == RDMA_WRITE || this == RDMA_READ_RESPONSE || this == ATOMIC_WRITE;
    }
}
