package io.jrxe.wire;

import java.nio.ByteBuffer;
import java.util.zip.CRC32;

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

    private final CRC32 crc = new CRC32();
    private final byte[] masked =
            new byte[PREFIX_LENGTH + MAX_IPV4_HEADER_LENGTH + Framing.UDP_LENGTH + BthView.LENGTH];
    private final ByteBuffer maskedBuffer = ByteBuffer.wrap(masked).putLong(-1L);

    public Icrc() {}

    /**
     * The ICRC that a packet has in this flow with IPv4 identification 0 and don't-fragment set. {@link FragmentWord}
     * converts it for any other.
     */
    public int of(Flow flow, PacketView packet) {
        maskedBuffer.position(PREFIX_LENGTH);
        Framing.putIpAndUdp(maskedBuffer, flow, 0, FragmentWord.DEFAULT, packet.length());
        return finish(maskedBuffer.position(), true, packet.buffer(), packet.offset(), packet.length());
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
        return finish(PREFIX_LENGTH + headers, udp, buffer, offset + headers, length - headers);
    }

    private int finish(int bthAt, boolean udp, ByteBuffer buffer, int offset, int length) {
        maskIpHeader();
        if (udp) {
            maskedBuffer.putShort(bthAt - 2, (short) -1); // UDP checksum
        }
        buffer.get(offset, masked, bthAt, BthView.LENGTH);
        masked[bthAt + BthView.CONGESTION_OFFSET] = ONES;
        crc.reset();
        crc.update(masked, 0, bthAt + BthView.LENGTH);

        int position = buffer.position();
        int limit = buffer.limit();
        crc.update(buffer.limit(offset + length - LENGTH).position(offset + BthView.LENGTH));
        buffer.limit(limit).position(position);
        return (int) crc.getValue();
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
