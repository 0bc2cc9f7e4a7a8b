package io.jrxe.wire;

import java.nio.ByteBuffer;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * The invariant CRC: ordinary CRC-32 over eight 0xFF bytes and then everything from the IP header through the pad, with
 * the fields that routers may change set to all ones. An instance allocates nothing and is not thread-safe.
 */
public final class Icrc {
    public static final int LENGTH = 4;

    /** Stands in for InfiniBand's local route header. */
    private static final int PREFIX_LENGTH = 8;

    private static final int MAX_IPV4_HEADER_LENGTH = 60;
    private static final int NEXT_HEADER_BTH = 0x1B;
    private static final byte ONES = (byte) 0xFF;

    /** A stream has few kinds of packet: its first, middle and last, and an ACK. */
    private static final int REMEMBERED = 4;

    private final CRC32 crc = new CRC32();
    private final byte[] masked = new byte[PREFIX_LENGTH + MAX_IPV4_HEADER_LENGTH + Framing.UDP_LENGTH];
    private final ByteBuffer maskedBuffer = ByteBuffer.wrap(masked).putLong(-1L);

    // The latest corrections, each for one flow and one shape: a length and a congestion byte.
    private final @Nullable Flow[] flows = new Flow[REMEMBERED];
    private final long[] shapes = new long[REMEMBERED];
    private final int[] corrections = new int[REMEMBERED];
    private int oldest;

    public Icrc() {}

    /**
     * The ICRC that a packet has in this flow with IPv4 identification 0 and don't-fragment set. {@link FragmentWord}
     * converts it for any other.
     */
    public int of(Flow flow, PacketView packet) {
        return plainCrc(packet.buffer(), packet.offset(), packet.length()) ^ correctionFor(flow, packet);
    }

    /**
     * The ICRC for captured bytes that start at an IPv4 header, an IPv6 header or the GRH of RoCEv1.
     *
     * @param length from that header to the ICRC, both included; it must hold every header up to the BTH
     */
    public int ofIpPacket(ByteBuffer buffer, int offset, int length) {
        boolean ipv4 = (buffer.get(offset) & 0xF0) == 0x40;
        boolean udp = ipv4 || buffer.get(offset + 6) != NEXT_HEADER_BTH;
        int headers = (ipv4 ? 4 * (buffer.get(offset) & 0xF) : Framing.IPV6_LENGTH) + (udp ? Framing.UDP_LENGTH : 0);
        buffer.get(offset, masked, PREFIX_LENGTH, headers);
        int bth = offset + headers;
        return plainCrc(buffer, bth, length - headers)
                ^ correction(headers, udp, buffer.get(bth + BthView.CONGESTION_OFFSET), length - headers);
    }

    /** The CRC of a packet's bytes as they lie, in one call, since each call of the JVM's routine is slow to start. */
    private int plainCrc(ByteBuffer buffer, int offset, int length) {
        crc.reset();
        if (buffer.hasArray()) {
            crc.update(buffer.array(), buffer.arrayOffset() + offset, length - LENGTH);
        } else {
            int position = buffer.position();
            int limit = buffer.limit();
            crc.update(buffer.limit(offset + length - LENGTH).position(offset));
            buffer.limit(limit).position(position);
        }
        return (int) crc.getValue();
    }

    @SuppressWarnings("ReferenceEquality") // an equal flow only costs the work again
    private int correctionFor(Flow flow, PacketView packet) {
        byte congestion = packet.buffer().get(packet.offset() + BthView.CONGESTION_OFFSET);
        long shape = (long) packet.length() << Byte.SIZE | (congestion & 0xFF);
        for (int i = 0; i < REMEMBERED; i++) {
            if (shapes[i] == shape && flows[i] == flow) {
                return corrections[i];
            }
        }
        Framing.putIpAndUdp(maskedBuffer.position(PREFIX_LENGTH), flow, 0, FragmentWord.DEFAULT, packet.length());
        int correction = correction(Framing.ipAndUdpLength(flow.isIpv4()), true, congestion, packet.length());
        flows[oldest] = flow;
        shapes[oldest] = shape;
        corrections[oldest] = correction;
        oldest = (oldest + 1) % REMEMBERED;
        return correction;
    }

    /** What turns a plain CRC into the ICRC: the headers in {@code masked} before it, and ones for its congestion byte. */
    private int correction(int headersLength, boolean udp, byte congestion, int packetLength) {
        maskIpHeader();
        if (udp) {
            maskedBuffer.putShort(PREFIX_LENGTH + headersLength - 2, (short) -1); // UDP checksum
        }
        crc.reset();
        crc.update(masked, 0, PREFIX_LENGTH + headersLength);
        int atCongestion = CrcAlgebra.advance((int) crc.getValue(), BthView.CONGESTION_OFFSET) ^ (~congestion & 0xFF);
        return CrcAlgebra.advance(atCongestion, packetLength - LENGTH - BthView.CONGESTION_OFFSET);
    }

    private void maskIpHeader() {
        int ip = PREFIX_LENGTH;
        if ((masked[ip] & 0xF0) == 0x40) {
            masked[ip + 1] = ONES; // type of service
            masked[ip + 8] = ONES; // time to live
            maskedBuffer.putShort(ip + 10, (short) -1); // header checksum
        } else {
            maskedBuffer.putInt(ip, maskedBuffer.getInt(ip) | 0x0FFF_FFFF); // traffic class and flow label
            masked[ip + 7] = ONES; // hop limit
        }
    }
}
