package io.jrxe.uverbs.netlink;

import io.jrxe.uverbs.abi.Fields;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.VerbsException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;

/** One message from a program: an {@code nlmsghdr}, and what follows it. */
record Question(int type, int flags, int sequence, Fields body) {
    static final int HEADER_BYTES = 16;

    private static final int WANTS_ACK = 0x4;
    private static final int DUMP = 0x300;
    private static final int ATTRIBUTE_HEADER_BYTES = 4;

    static Question read(Fields in) {
        int length = in.count();
        if (length < HEADER_BYTES) {
            throw new VerbsException(Errno.EINVAL, "a netlink message of " + length + " B has no room for its header");
        }
        int type = in.u16();
        int flags = in.u16();
        int sequence = in.u32();
        return new Question(type, flags, sequence, fieldsOf(padded(in.skip(4), length - HEADER_BYTES)));
    }

    static Fields fieldsOf(byte[] bytes) {
        return new Fields(ByteBuffer.wrap(bytes));
    }

    static int paddingAfter(int length) {
        return -length & 3;
    }

    boolean isDump() {
        return (flags & DUMP) != 0;
    }

    boolean wantsAck() {
        return (flags & WANTS_ACK) != 0;
    }

    /** The rest of the body, by type. Like the kernel, this stops at what is not an attribute. */
    Map<Integer, byte[]> attributes() {
        Map<Integer, byte[]> attributes = new HashMap<>();
        while (body.remaining() >= ATTRIBUTE_HEADER_BYTES) {
            int length = body.u16() - ATTRIBUTE_HEADER_BYTES;
            int kind = body.u16();
            if (length < 0 || length > body.remaining()) {
                break;
            }
            attributes.put(kind, padded(body, length));
        }
        return attributes;
    }

    private static byte[] padded(Fields in, int length) {
        byte[] bytes = in.bytes(length);
        in.skip(Math.min(paddingAfter(length), in.remaining()));
        return bytes;
    }
}
