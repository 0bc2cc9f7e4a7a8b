package io.jrxe.analyzer.decode;

import io.jrxe.wire.frame.FrameReader;

/** Passes the header of a tunnel or a tag. Every method returns the {@link EtherType} that follows. */
final class Tunnels {
    /** Below this, the field after the MAC addresses is a length. */
    private static final int FIRST_ETHERTYPE = 0x0600;

    private Tunnels() {}

    static int afterEtherType(Cursor cursor, int type) {
        return switch (type) {
            case EtherType.MPLS, 0x8848 -> mpls(cursor);
            case EtherType.PPP -> ppp(cursor);
            case EtherType.LLC -> llc(cursor);
            case EtherType.NSH ->
                cursor.enter(8)
                        ? cursor.pass(4 * (cursor.unsigned8(1) & 0x3F), nextProtocol(cursor.unsigned8(3)))
                        : EtherType.NONE;
            case 0x8864 -> cursor.pass(6, EtherType.PPP); // PPPoE
            case 0x88E5 -> macsec(cursor);
            case 0x88E7 -> cursor.pass(4, EtherType.ETHERNET); // provider backbone bridging
            case 0x22F3 ->
                cursor.enter(6)
                        ? cursor.pass(6 + 4 * (cursor.unsigned16(0) >> 6 & 0x1F), EtherType.ETHERNET)
                        : EtherType.NONE; // TRILL
            case 0x8926, 0x892F, 0xF1C1 -> cursor.passTyped(6, 4); // VN-Tag, HSR and 802.1CB
            case 0x893F, 0x8909 -> cursor.passTyped(8, 6); // E-Tag and Cisco's metadata
            default -> type > 0 && type < FIRST_ETHERTYPE ? llc(cursor) : EtherType.NONE;
        };
    }

    static int overIp(Cursor cursor, int protocol) {
        return switch (protocol) {
            case 4, 41 -> EtherType.IP;
            case 47 -> gre(cursor);
            case 50 -> EtherType.ENCRYPTED;
            case 97 -> cursor.pass(2, EtherType.ETHERNET); // EtherIP
            case 137 -> EtherType.MPLS;
            case 143 -> EtherType.ETHERNET; // segment routing
            default -> EtherType.NONE;
        };
    }

    static int overUdp(Cursor cursor, int port) {
        if (!cursor.enter(8)) {
            return EtherType.NONE;
        }
        return switch (port) {
            case 4789, 8472 -> cursor.pass(8, EtherType.ETHERNET); // VXLAN, and Linux's older port for it
            case 4790 ->
                cursor.pass(
                        8,
                        (cursor.unsigned8(0) & 4) == 0
                                ? EtherType.ETHERNET
                                : nextProtocol(cursor.unsigned8(3))); // VXLAN-GPE
            case 6081 -> cursor.pass(8 + 4 * (cursor.unsigned8(0) & 0x3F), cursor.unsigned16(2)); // Geneve
            case 1701 -> l2tp(cursor);
            case 2152 -> gtp(cursor);
            case 4341, 30030 -> cursor.pass(8, EtherType.IP); // LISP, and Juniper's mirror
            case 4754 -> gre(cursor);
            case 6635 -> EtherType.MPLS;
            case 37008 -> tzsp(cursor);
            default -> EtherType.NONE;
        };
    }

    /** Passes IPv6's extension headers and IPsec's authentication, and returns the protocol after them. */
    static int pastExtensions(Cursor cursor, int first) {
        int protocol = first;
        while ((protocol == 0 || protocol == 43 || protocol == 60 || protocol == 51) && cursor.enter(8)) {
            int length = protocol == 51 ? 4 * (cursor.unsigned8(1) + 2) : 8 * (cursor.unsigned8(1) + 1);
            protocol = cursor.pass(length, cursor.unsigned8(0));
        }
        return protocol;
    }

    /** The numbers that VXLAN-GPE and NSH share. */
    private static int nextProtocol(int number) {
        return switch (number) {
            case 1, 2 -> EtherType.IP;
            case 3 -> EtherType.ETHERNET;
            case 4 -> EtherType.NSH;
            case 5 -> EtherType.MPLS;
            default -> EtherType.NONE;
        };
    }

    private static int gre(Cursor cursor) {
        if (!cursor.enter(4)) {
            return EtherType.NONE;
        }
        int flags = cursor.unsigned16(0);
        int type = cursor.unsigned16(2);
        cursor.skip(4 + 4 * Integer.bitCount(flags & 0xB080)); // checksum, key, sequence and acknowledgement numbers
        if (type == 0x88BE) {
            return cursor.pass((flags & 0x1000) != 0 ? 8 : 0, EtherType.ETHERNET); // ERSPAN II; type I has no header
        }
        if (type == 0x22EB && cursor.enter(12)) { // ERSPAN III
            boolean bareIp = (cursor.unsigned8(10) >> 2 & 0x1F) == 2;
            return cursor.pass((cursor.unsigned8(11) & 1) == 0 ? 12 : 20, bareIp ? EtherType.IP : EtherType.ETHERNET);
        }
        return type;
    }

    /** Labels do not say what they carry: IP, or Ethernet with or without a control word. */
    private static int mpls(Cursor cursor) {
        boolean bottom = false;
        while (!bottom && cursor.remaining() >= 4) {
            cursor.seenAt(cursor.signed32(0));
            bottom = (cursor.unsigned8(2) & 1) != 0;
            cursor.skip(4);
        }
        if (!cursor.enter(20)) {
            return EtherType.NONE;
        }
        if (startsEthernet(cursor)) {
            return EtherType.ETHERNET;
        }
        return switch (cursor.unsigned8(0) >> 4) {
            case 0 -> cursor.pass(4, EtherType.ETHERNET);
            case 4, 6 -> EtherType.IP;
            default -> EtherType.ETHERNET;
        };
    }

    private static boolean startsEthernet(Cursor cursor) {
        int type = cursor.unsigned16(12);
        int version = cursor.unsigned8(14) >> 4;
        return (type == FrameReader.ETHERTYPE_IPV4 && version == 4)
                || ((type == FrameReader.ETHERTYPE_IPV6 || type == EtherType.ROCE_V1) && version == 6)
                || (type == 0x8100 && cursor.unsigned16(16) == FrameReader.ETHERTYPE_IPV4);
    }

    private static int ppp(Cursor cursor) {
        if (!cursor.enter(4)) {
            return EtherType.NONE;
        }
        cursor.skip(cursor.unsigned16(0) == 0xFF03 ? 2 : 0);
        boolean compressed = (cursor.unsigned8(0) & 1) != 0;
        return switch (compressed ? cursor.pass(1, cursor.unsigned8(0)) : cursor.pass(2, cursor.unsigned16(0))) {
            case 0x21, 0x57 -> EtherType.IP;
            case 0x31 -> cursor.pass(2, EtherType.ETHERNET);
            case 0x281, 0x283 -> EtherType.MPLS;
            default -> EtherType.NONE;
        };
    }

    /** With a SNAP header. */
    private static int llc(Cursor cursor) {
        return cursor.enter(8) && cursor.signed32(0) == 0xAAAA_0300
                ? cursor.pass(8, cursor.unsigned16(6))
                : EtherType.NONE;
    }

    private static int macsec(Cursor cursor) {
        if (!cursor.enter(6)) {
            return EtherType.NONE;
        }
        int length = (cursor.unsigned8(0) & 0x20) == 0 ? 6 : 14;
        return (cursor.unsigned8(0) & 0x0C) != 0 ? EtherType.ENCRYPTED : cursor.passTyped(length + 2, length);
    }

    /** A data message of version 2, which may state a length and sequence numbers. */
    private static int l2tp(Cursor cursor) {
        int flags = cursor.unsigned16(0);
        return (flags & 0x820F) == 2
                ? cursor.pass(6 + ((flags & 0x4000) == 0 ? 0 : 2) + ((flags & 0x0800) == 0 ? 0 : 4), EtherType.PPP)
                : EtherType.NONE;
    }

    /** GTP-U, whose optional fields and extensions each end with the type of the next extension. */
    private static int gtp(Cursor cursor) {
        int flags = cursor.unsigned8(0);
        if (cursor.unsigned8(1) != 0xFF) {
            return EtherType.NONE;
        }
        cursor.skip((flags & 7) == 0 ? 8 : 12);
        while ((flags & 4) != 0 && cursor.enter(4) && cursor.unsigned8(-1) != 0) {
            cursor.skip(4 * cursor.unsigned8(0));
        }
        return EtherType.IP;
    }

    /** MikroTik's mirror: tagged fields up to tag 1, where tag 0 is padding. */
    private static int tzsp(Cursor cursor) {
        int carried = cursor.pass(4, cursor.unsigned16(2));
        while (cursor.remaining() >= 2 && cursor.unsigned8(0) != 1) {
            cursor.skip(cursor.unsigned8(0) == 0 ? 1 : 2 + cursor.unsigned8(1));
        }
        return cursor.pass(1, carried == 1 ? EtherType.ETHERNET : EtherType.NONE);
    }
}
