package io.jrxe.analyzer.decode;

import io.jrxe.wire.IpAddress;
import io.jrxe.wire.capture.CapturedFrame;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** A position in one frame, and what the headers passed so far have said. */
final class Cursor {
    /** Tunnels and tags may nest this deep. */
    private static final int MAX_LAYERS = 16;

    final ByteBuffer buffer;
    final long nanos;
    int at;
    int vlanTag = -1;
    int vantage;
    /** Not null once the cursor has reached a BTH. */
    @Nullable
    Envelope envelope;

    /** Where the ICRC's coverage starts: the IP header, the GRH, or an LRH that no GRH follows. */
    int network;

    /** From the BTH to the ICRC, as the headers before state it. */
    int packetLength;

    private final int end;
    private int layers;

    Cursor(CapturedFrame frame, long nanos) {
        this.nanos = nanos;
        buffer = frame.buffer();
        at = frame.offset();
        end = at + frame.length();
        vantage = frame.interfaceId();
    }

    void arrive(Envelope found, int networkOffset, int length) {
        envelope = found;
        network = networkOffset;
        packetLength = length;
    }

    int remaining() {
        return end - at;
    }

    /** Whether another header of this length can be read. */
    boolean enter(int length) {
        return remaining() >= length && ++layers <= MAX_LAYERS;
    }

    int unsigned8(int index) {
        return buffer.get(at + index) & 0xFF;
    }

    int unsigned16(int index) {
        return buffer.getChar(at + index);
    }

    int signed32(int index) {
        return buffer.getInt(at + index);
    }

    IpAddress ipv4(int index) {
        return IpAddress.ipv4(signed32(index));
    }

    IpAddress ipv6(int index) {
        return new IpAddress(buffer.getLong(at + index), buffer.getLong(at + index + 8));
    }

    String mac(int index) {
        byte[] bytes = new byte[6];
        buffer.get(at + index, bytes);
        return HexFormat.ofDelimiter(":").formatHex(bytes);
    }

    /** Notes something that differs from one point of observation to another. */
    void seenAt(int value) {
        vantage = vantage * 0x0100_0193 + value;
    }
}
