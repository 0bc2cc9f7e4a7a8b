package io.jrxe.verbs;

/** {@code ibv_send_flags}. */
public enum SendFlag {
    SIGNALED,
    FENCE,
    SOLICITED
}
