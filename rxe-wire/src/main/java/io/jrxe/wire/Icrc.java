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
    private final byte[] masked =
            new byte[PREFIX_LENGTH + MAX_IPV4_HEADER_LENGTH + Framing.UDP_LENGTH + BthView.LENGTH];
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
        // The bytes are taken as they lie, in one call, since each call of the JVM's routine is slow to start.
        crc.reset();
        return finish(packet.buffer(), packet.offset(), packet.length()) ^ correctionFor(flow, packet);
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
        // These headers differ from packet to packet, so a correction could not be used again.
        int throughBth = headers + BthView.LENGTH;
        buffer.get(offset, masked, PREFIX_LENGTH, throughBth);
        masked[PREFIX_LENGTH + headers + BthView.CONGESTION_OFFSET] = ONES;
        maskHeaders(headers, udp);
        startWithMasked(throughBth);
        return finish(buffer, offset + throughBth, length - throughBth);
    }

    /** Takes in the rest of a packet, all but its ICRC. */
    private int finish(ByteBuffer buffer, int offset, int length) {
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

    /** What turns a plain CRC into the ICRC: the masked headers before it, and ones for its congestion byte. */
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
        int headers = Framing.ipAndUdpLength(flow.isIpv4());
        maskHeaders(headers, true);
        startWithMasked(headers);
        int atCongestion = CrcAlgebra.advance((int) crc.getValue(), BthView.CONGESTION_OFFSET) ^ (~congestion & 0xFF);
        int correction = CrcAlgebra.advance(atCongestion, packet.length() - LENGTH - BthView.CONGESTION_OFFSET);
        flows[oldest] = flow;
        shapes[oldest] = shape;
        corrections[oldest] = correction;
        oldest = (oldest + 1) % REMEMBERED;
        return correction;
    }

    private void startWithMasked(int length) {
        crc.reset();
        crc.update(masked, 0, PREFIX_LENGTH + length);
    }

    /** The length is that of the headers before the BTH. */
    private void maskHeaders(int length, boolean udp) {
        maskIpHeader();
        if (udp) {
            maskedBuffer.putShort(PREFIX_LENGTH + length - 2, (short) -1); // UDP checksum
        }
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
