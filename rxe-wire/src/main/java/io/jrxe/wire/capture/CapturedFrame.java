package io.jrxe.wire.capture;

import java.nio.ByteBuffer;

/**
 * One record of a capture. The bytes belong to the reader, which overwrites them when it reads on.
 *
 * @param linkType the LINKTYPE number, which tells what the first header is
 * @param interfaceId the interface within its pcapng section; 0 in pcap
 * @param buffer big-endian, whatever the file's byte order
 * @param length how many bytes were kept
 * @param originalLength how many there were before any snap length cut them
 */
public record CapturedFrame(
        long epochNanos, int linkType, int interfaceId, ByteBuffer buffer, int offset, int length, int originalLength) {

    /** A copy of the bytes that were kept. */
    public byte[] bytes() {
        byte[] bytes = new byte[length];
        buffer.get(offset, bytes);
        return bytes;
    }
}
