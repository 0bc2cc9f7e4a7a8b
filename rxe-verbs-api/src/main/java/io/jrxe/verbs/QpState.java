package io.jrxe.verbs;

/** {@code ibv_qp_state}. */
public enum QpState {
    /** Just made, or wiped. Nothing can be posted. */
    RESET,
    /** Receives can be posted, but packets are dropped. */
    INIT,
    /** Ready to receive: the responder runs. */
    RTR,
    /** Ready to send: the requester runs too. */
    RTS,
    /** Send queue drain: messages already begun finish, and new ones wait. */
    SQD,
    /** Send queue error, on UC and UD only: sends are flushed while receiving goes on, until the move back to RTS. */
    SQE,
    /** Failed: all work is flushed, and only RESET leads out. */
    ERR
}
