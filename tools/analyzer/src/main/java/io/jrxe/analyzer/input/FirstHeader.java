package io.jrxe.analyzer.input;

import io.jrxe.wire.Framing;
import io.jrxe.wire.frame.FrameReader;
import java.nio.ByteBuffer;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The header that some bytes seem to start with, since a hex dump does not say.
 *
 * @param frameLength as the IP header states it, or 0 if there is none in sight
 */
record FirstHeader(int linkType, int frameLength) {
    static final int ETHERNET = 1;
    static final int SHORTEST = Framing.ETHERNET_LENGTH;
    static final int LONGEST = 28;

    private static final int RAW_IP = 101;
    private static final int COOKED = 113;
    private static final int COOKED_V2 = 276;

    /** ARP, VLAN tags, pauses, MPLS, LLDP and RoCEv1. */
    private static final Set<Integer> OTHER_ETHERTYPES = Set.of(0x0806, 0x8100, 0x88A8, 0x8808, 0x8847, 0x88CC, 0x8915);

    /** Null if they start with nothing known. */
    static @Nullable FirstHeader of(ByteBuffer buffer, int length) {
        ByteBuffer bytes = buffer.slice(0, length);
        FirstHeader header = ipAfter(bytes, ETHERNET, 12, 14);
        header = header != null ? header : ipAfter(bytes, ETHERNET, 16, 18);
        header = header != null ? header : ipAfter(bytes, COOKED, 14, 16);
        header = header != null ? header : ipAfter(bytes, COOKED_V2, 0, 20);
        if (header == null && length >= SHORTEST && isBareIp(bytes)) {
            return new FirstHeader(RAW_IP, ipLength(bytes, 0));
        }
        if (header == null && length >= SHORTEST && OTHER_ETHERTYPES.contains((int) bytes.getChar(12))) {
            return new FirstHeader(ETHERNET, 0);
        }
        return header;
    }

    private static @Nullable FirstHeader ipAfter(ByteBuffer bytes, int linkType, int typeOffset, int start) {
        if (bytes.limit() <= start) {
            return null;
        }
        int type = bytes.getChar(typeOffset);
        int version = bytes.get(start) >> 4;
        boolean ip = (type == FrameReader.ETHERTYPE_IPV4 && version == 4)
                || (type == FrameReader.ETHERTYPE_IPV6 && version == 6);
        return ip ? new FirstHeader(linkType, bytes.limit() < start + 6 ? 0 : start + ipLength(bytes, start)) : null;
    }

    private static boolean isBareIp(ByteBuffer bytes) {
        int protocol = bytes.get(bytes.get(0) == 0x45 ? 9 : 6);
        return (bytes.get(0) == 0x45 || bytes.get(0) >> 4 == 6)
                && Set.of(1, 4, 6, 17, 41, 47, 58).contains(protocol)
                && ipLength(bytes, 0) >= bytes.limit() - 64;
    }

    private static int ipLength(ByteBuffer bytes, int start) {
        return bytes.get(start) >> 4 == 4 ? bytes.getChar(start + 2) : Framing.IPV6_LENGTH + bytes.getChar(start + 4);
    }
}
