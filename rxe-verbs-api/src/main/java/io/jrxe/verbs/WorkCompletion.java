package io.jrxe.verbs;

import java.util.Optional;
import java.util.OptionalInt;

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

    /** The key that the SEND which filled this receive has invalidated, if any. */
    OptionalInt invalidatedKey();

    /**
     * For a UD receive, the way back to the sender, as {@code ibv_init_ah_from_wc} gives it. Such a receive begins with
     * {@link UdDestination#GRH_LENGTH} bytes of IP header, which {@link #byteLength} counts.
     */
    Optional<AddressVector> source();

    /** For a UD receive, the sender's QP; otherwise 0. */
    int sourceQpNumber();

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
