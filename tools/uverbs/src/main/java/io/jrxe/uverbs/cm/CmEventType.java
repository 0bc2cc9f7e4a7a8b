package io.jrxe.uverbs.cm;

import io.jrxe.verbs.Errno;

/** {@code rdma_cm_event_type}, numbered from 0. The engine raises only some. */
public enum CmEventType {
    ADDR_RESOLVED,
    ADDR_ERROR,
    ROUTE_RESOLVED,
    ROUTE_ERROR,
    CONNECT_REQUEST,
    CONNECT_RESPONSE,
    CONNECT_ERROR,
    UNREACHABLE,
    REJECTED,
    ESTABLISHED,
    DISCONNECTED,
    DEVICE_REMOVAL,
    MULTICAST_JOIN,
    MULTICAST_ERROR,
    ADDR_CHANGE,
    TIMEWAIT_EXIT;

    private static final int REFUSED_BY_PROGRAM = 28;

    /** Whether it hands the library a new id or a group, which only a real request or join can supply. */
    public boolean bringsAnObject() {
        return this == CONNECT_REQUEST || this == MULTICAST_JOIN;
    }

    /** A status that such an event can have. */
    public int usualStatus() {
        return switch (this) {
            case ADDR_ERROR, ROUTE_ERROR, CONNECT_ERROR, UNREACHABLE, MULTICAST_ERROR -> -Errno.ETIMEDOUT.number();
            case REJECTED -> REFUSED_BY_PROGRAM;
            default -> 0;
        };
    }

    boolean reachesListeners() {
        return this == DEVICE_REMOVAL || this == ADDR_CHANGE;
    }

    @SuppressWarnings("EnumOrdinal") // the order is the library's
    int code() {
        return ordinal();
    }
}
