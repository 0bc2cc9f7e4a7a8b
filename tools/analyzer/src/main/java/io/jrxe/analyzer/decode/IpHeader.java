package io.jrxe.analyzer.decode;

import io.jrxe.wire.Framing;
import io.jrxe.wire.IpAddress;
import org.jspecify.annotations.Nullable;

/** The fields of an IPv4 or IPv6 header that matter here. */
record IpHeader(
        int offset,
        IpAddress source,
        IpAddress destination,
        int protocol,
        int trafficClass,
        int identification,
        boolean fragmented) {

    /** Reads and passes the header. Null if there is none, or no transport header follows it. */
    static @Nullable IpHeader read(Cursor cursor) {
        if (!cursor.enter(Framing.IPV4_LENGTH)) {
            return null;
        }
        return switch (cursor.unsigned8(0) >> 4) {
            case 4 -> readIpv4(cursor);
            case 6 -> readIpv6(cursor);
            default -> null;
        };
    }

    private static @Nullable IpHeader readIpv4(Cursor cursor) {
        int length = 4 * (cursor.unsigned8(0) & 0xF);
        int fragment = cursor.unsigned16(6);
        if (length < Framing.IPV4_LENGTH || (fragment & 0x1FFF) != 0) {
            return null;
        }
        IpHeader header = new IpHeader(
                cursor.at,
                cursor.ipv4(12),
                cursor.ipv4(16),
                cursor.unsigned8(9),
                cursor.unsigned8(1),
                cursor.unsigned16(4),
                (fragment & 0x2000) != 0);
        cursor.seenAt(cursor.unsigned8(8));
        cursor.at += length;
        return header;
    }

    private static @Nullable IpHeader readIpv6(Cursor cursor) {
        if (cursor.remaining() < Framing.IPV6_LENGTH) {
            return null;
        }
        IpHeader header = new IpHeader(
                cursor.at,
                cursor.ipv6(8),
                cursor.ipv6(24),
                cursor.unsigned8(6),
                cursor.unsigned16(0) >> 4 & 0xFF,
                0,
                false);
        cursor.seenAt(cursor.unsigned8(7));
        cursor.at += Framing.IPV6_LENGTH;
        // Mapped addresses stand for IPv4 here, and no IPv6 packet may carry one.
        return header.source.isIpv4() || header.destination.isIpv4() ? null : header;
    }
}
