package io.jrxe.engine.fault;

import java.util.Locale;

/** The calls that {@link FaultRule#fail} can make fail, named as in libibverbs. */
public enum VerbsCall {
    QUERY_DEVICE,
    QUERY_PORT,
    ALLOC_PD,
    DEALLOC_PD,
    REG_MR,
    DEREG_MR,
    CREATE_COMP_CHANNEL,
    DESTROY_COMP_CHANNEL,
    CREATE_CQ,
    DESTROY_CQ,
    POLL_CQ,
    REQ_NOTIFY_CQ,
    CREATE_QP,
    /** Also {@code connect}, which counts as one call. */
    MODIFY_QP,
    QUERY_QP,
    DESTROY_QP,
    POST_SEND,
    POST_RECV;

    /** The name in lower case, such as "reg_mr". */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
