package io.jrxe.uverbs.cm;

import io.jrxe.uverbs.abi.Fields;
import io.jrxe.uverbs.abi.ShimReply;
import io.jrxe.uverbs.abi.Struct;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.VerbsException;

/** One command: its fields, and the room for its response. */
final class CmCommand {
    /** Linux maps nothing below this. */
    private static final long LOWEST_ADDRESS = 4096;

    final Fields in;

    /** How many bytes of fields the header speaks of. */
    final int length;

    final int room;

    private final ShimReply reply;

    /** Reads the header after its first field. */
    CmCommand(Fields in, ShimReply reply) {
        this.length = in.u16();
        this.room = in.u16();
        this.in = in;
        this.reply = reply;
        if (length > in.remaining()) {
            throw new VerbsException(
                    Errno.EINVAL, "the header announces " + length + " B, but only " + in.remaining() + " follow");
        }
    }

    /** Reads where the response goes, and refuses the command unless this much of it fits. */
    long responseAddress(int leastBytes) {
        requireRoom(leastBytes);
        long address = in.u64();
        if (address < LOWEST_ADDRESS) {
            throw new VerbsException(Errno.EFAULT, "the response is to go to 0x" + Long.toHexString(address));
        }
        return address;
    }

    void requireRoom(int leastBytes) {
        if (room < leastBytes) {
            throw new VerbsException(Errno.ENOSPC, "the response needs " + leastBytes + " B, and has " + room);
        }
    }

    void respond(long address, Struct response) {
        reply.store(address, room, response);
    }

    /** A handle or a count, which is stored whole whatever the room. */
    void respond(long address, int number) {
        reply.store(address, Integer.BYTES, new Struct().u32(number));
    }
}
