package io.jrxe.verbs;

/** Rights over a memory region, and the remote operations that a QP accepts. Local read needs no right. */
public enum Access {
    LOCAL_WRITE,
    REMOTE_WRITE,
    REMOTE_READ,
    REMOTE_ATOMIC;

    /** Local write and the three remote rights. */
    public static Access[] all() {
        return new Access[] {LOCAL_WRITE, REMOTE_WRITE, REMOTE_READ, REMOTE_ATOMIC};
    }
}
