package io.jrxe.analyzer.finding;

import java.util.Locale;

/** The kinds of finding. Scripts depend on their names, which docs/reference/analyzer.md explains. */
public enum Code {
    REQUEST_LOST,
    RESPONSE_LOST,
    TIMEOUT,
    UNANSWERED,
    RECEIVER_NOT_READY,
    IRD_EXCEEDED,
    INVALID_REQUEST,
    REMOTE_ACCESS_ERROR,
    REMOTE_OPERATIONAL_ERROR,
    MTU_MISMATCH,
    BAD_ICRC,
    CM_REJECTED,
    CM_RETRY,
    CONGESTION,
    CAPTURE_GAP,
    PROTOCOL_VIOLATION,
    LINUX_QUIRK,
    INCAST,
    PAUSE_STALL,
    SLOW_FLOW,
    COMMON_LOSS,
    PRIORITY_MISMATCH,
    ECN_UNANSWERED,
    RPC_ERROR,
    RPC_CREDITS_EXHAUSTED,
    RPC_CREDITS_EXCEEDED,
    RPC_CHUNK_INVALIDATED,
    RPC_CHUNK_OVERRUN;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
