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
    /** Failed: all work is flushed, and only RESET leads out. */
    ERR
}
