package io.jrxe.uverbs.verbs;

/** {@code ibv_event_type}, numbered from 0, less that of work queues, which the device lacks. The engine raises only some. */
public enum AsyncEventType {
    CQ_ERR(Subject.CQ),
    QP_FATAL(Subject.QP),
    QP_REQ_ERR(Subject.QP),
    QP_ACCESS_ERR(Subject.QP),
    COMM_EST(Subject.QP),
    SQ_DRAINED(Subject.QP),
    PATH_MIG(Subject.QP),
    PATH_MIG_ERR(Subject.QP),
    DEVICE_FATAL(Subject.DEVICE),
    PORT_ACTIVE(Subject.PORT),
    PORT_ERR(Subject.PORT),
    LID_CHANGE(Subject.PORT),
    PKEY_CHANGE(Subject.PORT),
    SM_CHANGE(Subject.PORT),
    SRQ_ERR(Subject.SRQ),
    SRQ_LIMIT_REACHED(Subject.SRQ),
    QP_LAST_WQE_REACHED(Subject.QP),
    CLIENT_REREGISTER(Subject.PORT),
    GID_CHANGE(Subject.PORT);

    /** What an event is about. */
    public enum Subject {
        CQ,
        QP,
        SRQ,
        PORT,
        DEVICE
    }

    public final Subject subject;

    AsyncEventType(Subject subject) {
        this.subject = subject;
    }

    @SuppressWarnings("EnumOrdinal") // the order is the library's
    int code() {
        return ordinal();
    }
}
