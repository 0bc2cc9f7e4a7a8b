package io.jrxe.cli.device;

import io.jrxe.cli.support.CommandException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Memory for messages, and test data in which every seed and every place has its own bytes. */
public final class TestData {
    /** The largest message or region that a command handles. */
    public static final int MAX_BYTES = 1 << 30;

    private static final long GOLDEN_RATIO = 0x9E37_79B9_7F4A_7C15L;

    private TestData() {}

    /** Zeroed memory in this machine's byte order, which is the order of the words that atomics work on. */
    public static ByteBuffer allocate(long bytes) {
        if (bytes > Integer.MAX_VALUE) {
            throw CommandException.usage("the buffers would take " + bytes + " bytes, which is 2 GiB or more");
        }
        try {
            return ByteBuffer.allocateDirect((int) bytes).order(ByteOrder.nativeOrder());
        } catch (OutOfMemoryError e) {
            throw CommandException.usage(
                    "no memory for a buffer of " + bytes + " bytes; raise the JVM's -XX:MaxDirectMemorySize");
        }
    }

    /** Fills the buffer up to its limit, with the same bytes on any machine. */
    public static ByteBuffer fill(ByteBuffer buffer, long seed) {
        ByteBuffer words = buffer.duplicate().order(ByteOrder.LITTLE_ENDIAN);
        long state = mix(seed + GOLDEN_RATIO);
        int at = 0;
        for (; at <= words.limit() - Long.BYTES; at += Long.BYTES) {
            state += GOLDEN_RATIO;
            words.putLong(at, mix(state));
        }
        for (long rest = mix(state + GOLDEN_RATIO); at < words.limit(); at++, rest >>>= 8) {
            words.put(at, (byte) rest);
        }
        return buffer;
    }

    /** Fails the command at the first byte that differs. */
    public static void requireEqual(String what, ByteBuffer expected, ByteBuffer actual) {
        if (actual.limit() != expected.limit()) {
            throw CommandException.failure(what + " has " + actual.limit() + " bytes, not " + expected.limit());
        }
        int at = expected.mismatch(actual);
        if (at >= 0) {
            throw CommandException.failure(String.format(
                    "wrong data in %s: byte %d is 0x%02x, not 0x%02x", what, at, actual.get(at), expected.get(at)));
        }
    }

    private static long mix(long value) {
        long mixed = (value ^ value >>> 32) * GOLDEN_RATIO;
        return mixed ^ mixed >>> 29;
    }
}
