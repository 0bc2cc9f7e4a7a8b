package io.jrxe.uverbs.client;

import io.jrxe.uverbs.abi.ShimReply;
import io.jrxe.uverbs.abi.ShimRequest;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.VerbsException;

/** What one of a program's descriptors stands for. */
public interface OpenFile {
    default void write(ShimRequest request, ShimReply reply) {
        throw new VerbsException(Errno.EINVAL, "descriptor " + request.descriptor() + " takes no commands");
    }

    default void read(long address, int room, ShimReply reply) {
        throw new VerbsException(Errno.EINVAL, "the descriptor has no events to read");
    }

    /** The process is gone, though its descriptors are still to close. This may be called in the middle of a packet. */
    default void silence() {}

    /** Frees what it holds. No fault rule can make this fail. */
    void close();
}
