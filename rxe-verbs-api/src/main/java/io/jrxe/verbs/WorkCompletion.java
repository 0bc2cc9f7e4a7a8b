package io.jrxe.verbs;

/** {@code ibv_wc}: the outcome of one work request. */
public interface WorkCompletion {
    long wrId();

    WcStatus status();

    /** Hardware leaves this undefined after a failure, so portable code goes by {@link #wrId} then. */
    WcOpcode opcode();

    /** The bytes transferred, or 0 after a failure. For a WRITE with immediate data it is the WRITE's length. */
    long byteLength();

    int qpNumber();

    boolean hasImmediate();

    /** The sender's immediate data, if {@link #hasImmediate}. */
    int immediate();

    /** For a failure, a sentence with the cause and its numbers; otherwise empty. The wording may change. */
    String explanation();

    default boolean isSuccess() {
        return status() == WcStatus.SUCCESS;
    }

    /**
     * This completion, if it is a success.
     *
     * @throws VerbsException {@code EIO}, with the status and explanation
     */
    default WorkCompletion orThrow() {
        if (!isSuccess()) {
            throw new VerbsException(Errno.EIO, "wr_id " + wrId() + " failed with " + status() + ": " + explanation());
        }
        return this;
    }
}
