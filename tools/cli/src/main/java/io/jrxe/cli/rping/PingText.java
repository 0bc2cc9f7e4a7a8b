package io.jrxe.cli.rping;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** The data of a ping: its number, the characters from A to z starting one later each time, and a NUL. */
final class PingText {
    /** The stock program's bounds. */
    static final int LEAST_BYTES = 23;

    static final int MOST_BYTES = 65_535;

    private static final int CHARACTERS = 'z' - 'A' + 1;

    private PingText() {}

    /** Fills the buffer up to its limit. Pings count from 0. */
    static ByteBuffer fill(ByteBuffer buffer, long ping) {
        byte[] label = ("rdma-ping-" + (int) ping + ": ").getBytes(StandardCharsets.US_ASCII);
        for (int at = 0; at < buffer.limit() - 1; at++) {
            buffer.put(at, at < label.length ? label[at] : (byte) ('A' + (ping + at - label.length) % CHARACTERS));
        }
        return buffer.put(buffer.limit() - 1, (byte) 0);
    }

    /** What comes before the first NUL, one character for each byte. */
    static String read(ByteBuffer buffer) {
        String all = StandardCharsets.ISO_8859_1.decode(buffer.duplicate()).toString();
        int end = all.indexOf('\0');
        return end < 0 ? all : all.substring(0, end);
    }
}
