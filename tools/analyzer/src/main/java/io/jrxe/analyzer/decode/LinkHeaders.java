package io.jrxe.analyzer.decode;

/** Passes what a capture's link type puts first in each frame. Every method returns the {@link EtherType} that follows. */
final class LinkHeaders {
    private LinkHeaders() {}

    static int pass(Cursor cursor, int linkType) {
        return switch (linkType) {
            case 1 -> EtherType.ETHERNET;
            case 12, 14, 101, 228, 229 -> EtherType.IP;
            case 0, 108 -> cursor.pass(4, EtherType.IP); // BSD loopback
            case 9, 50 -> EtherType.PPP;
            case 10 -> cursor.pass(13, EtherType.LLC); // FDDI
            case 11, 100 -> EtherType.LLC; // ATM
            case 51 -> cursor.pass(6, EtherType.PPP); // PPPoE
            case 104 -> cursor.passTyped(4, 2); // Cisco HDLC
            case 105 -> wireless(cursor);
            case 109 -> cursor.pass(12, EtherType.IP); // OpenBSD's IPsec interface
            case 113 -> cooked(cursor, 16, 14);
            case 117 ->
                cursor.enter(1) ? cursor.pass((cursor.unsigned8(0) + 3) & ~3, EtherType.IP) : EtherType.NONE; // pflog
            case 127 -> cursor.enter(4) ? within(cursor, littleEndian16(cursor, 2), 105) : EtherType.NONE; // radiotap
            case 192 ->
                cursor.enter(8)
                        ? within(cursor, littleEndian16(cursor, 2), littleEndian16(cursor, 4))
                        : EtherType.NONE; // PPI
            case 197 -> erf(cursor);
            case 239 -> netfilterLog(cursor);
            case 240 -> cursor.pass(4, EtherType.ETHERNET); // netANALYZER
            case 242 -> cursor.passTyped(44, 40); // IP over InfiniBand
            case 247 -> EtherType.INFINIBAND;
            case 258 ->
                cursor.enter(12)
                        ? within(cursor, littleEndian16(cursor, 0), littleEndian16(cursor, 8))
                        : EtherType.NONE; // macOS
            case 276 -> cooked(cursor, 20, 0);
            default -> EtherType.UNKNOWN_LINK;
        };
    }

    private static int within(Cursor cursor, int headerLength, int linkType) {
        cursor.skip(headerLength);
        return pass(cursor, linkType);
    }

    private static int littleEndian16(Cursor cursor, int index) {
        return Character.reverseBytes((char) cursor.unsigned16(index));
    }

    /** Linux's header for "any" holds the direction and, in its second version, the interface. */
    private static int cooked(Cursor cursor, int length, int typeOffset) {
        if (!cursor.enter(length)) {
            return EtherType.NONE;
        }
        for (int i = 0; i < 12; i += 4) {
            cursor.seenAt(cursor.signed32(i));
        }
        return cursor.pass(length, cursor.unsigned16(typeOffset));
    }

    /** Endace's record format, in which ibdump writes InfiniBand. */
    private static int erf(Cursor cursor) {
        if (!cursor.enter(16)) {
            return EtherType.NONE;
        }
        int type = cursor.unsigned8(8);
        cursor.seenAt(cursor.unsigned8(9) & 3);
        cursor.skip(16);
        for (boolean extended = type >= 0x80; extended && cursor.enter(8); cursor.skip(8)) {
            extended = cursor.unsigned8(0) >= 0x80;
        }
        return switch (type & 0x7F) {
            case 21 -> EtherType.INFINIBAND;
            case 2, 11, 16, 20 -> cursor.pass(2, EtherType.ETHERNET);
            case 22, 23 -> EtherType.IP;
            default -> EtherType.NONE;
        };
    }

    /** An 802.11 data frame, whose header grows with a fourth address, QoS and HT control. */
    private static int wireless(Cursor cursor) {
        if (!cursor.enter(24) || (cursor.unsigned8(0) & 0x4C) != 0x08) {
            return EtherType.NONE;
        }
        int flags = cursor.unsigned8(1);
        int qos = cursor.unsigned8(0) < 0x80 ? 0 : flags < 0x80 ? 2 : 6;
        cursor.seenAt(cursor.signed32(12) + flags);
        return (flags & 0x40) != 0
                ? EtherType.ENCRYPTED
                : cursor.pass(((flags & 3) == 3 ? 30 : 24) + qos, EtherType.LLC);
    }

    /** Attributes in the writer's byte order, of which number 9 is the packet. */
    private static int netfilterLog(Cursor cursor) {
        for (cursor.skip(4); cursor.remaining() >= 4; ) {
            boolean little = cursor.unsigned8(3) == 0;
            int length = little ? littleEndian16(cursor, 0) : cursor.unsigned16(0);
            if (cursor.unsigned8(little ? 2 : 3) == 9) {
                return cursor.pass(4, EtherType.IP);
            }
            cursor.skip(Math.max(4, (length + 3) & ~3));
        }
        return EtherType.NONE;
    }
}
