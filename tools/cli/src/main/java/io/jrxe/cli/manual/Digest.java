package io.jrxe.cli.manual;

import io.jrxe.cli.support.JsonLine;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.zip.CRC32;

/** Enough of a message for its sender to recognise it: its first bytes in hex, and the CRC-32 of them all. */
record Digest(String head, long crc32) {
    private static final int HEAD_BYTES = 32;

    static Digest of(ByteBuffer message) {
        byte[] head = new byte[Math.min(HEAD_BYTES, message.limit())];
        message.get(0, head);
        CRC32 crc = new CRC32();
        crc.update(message.duplicate());
        return new Digest(HexFormat.of().formatHex(head), crc.getValue());
    }

    void addTo(JsonLine json) {
        json.put("crc32", crc32).put("head", head);
    }

    @Override
    public String toString() {
        return String.format("CRC-32 0x%08x", crc32) + (head.isEmpty() ? "" : ", starts " + head);
    }
}
