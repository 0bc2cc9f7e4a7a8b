package io.jrxe.wire.frame;

import io.jrxe.wire.Framing;
import io.jrxe.wire.IpAddress;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Walks the headers of one untrusted frame. Each method that is named after a header reads it and moves past it, or
 * returns null if the bytes are too few or are no such header. Lengths that a header states are not checked, since a
 * capture may have cut the frame.
 */
public class FrameReader {
    public static final int ETHERTYPE_IPV4 = 0x0800;
    public static final int ETHERTYPE_IPV6 = 0x86DD;
    public static final int ETHERTYPE_MAC_CONTROL = 0x8808;
    public static final int PROTOCOL_UDP = 17;

    private static final int PAUSE_OPCODE = 0x0001;
    private static final int PFC_OPCODE = 0x0101;
    private static final int PRIORITIES = 8;

    /** Tunnels and tags may nest this deep. */
    private static final int MAX_LAYERS = 16;

    /** A MAC address is the low 48 bits of a long. */
    public record Ethernet(long destination, long source, int type) {}

    /** The tag holds the priority and the id. */
    public record Vlan(int tag, int type) {}

    /** The identification is 0 for IPv6. A {@code fragmented} packet is the first of its fragments. */
    public record Ip(
            int offset,
            IpAddress source,
            IpAddress destination,
            int protocol,
            int trafficClass,
            int hopLimit,
            int identification,
            boolean fragmented) {}

    public record Udp(int sourcePort, int destinationPort, int payloadLength) {}

    /**
     * A pause frame.
     *
     * @param perPriority true for priority flow control (802.1Qbb), false for a pause of the whole link (802.3x)
     * @param quanta by priority, how long to pause in units of 512 bit times; 0 resumes. A link's pause is under key 0.
     */
    public record FlowControl(boolean perPriority, Map<Integer, Integer> quanta) {}

    public final ByteBuffer buffer;
    private final int end;
    private int position;
    private int layers;

    /** The buffer is big-endian. */
    public FrameReader(ByteBuffer buffer, int offset, int length) {
        this.buffer = buffer;
        position = offset;
        end = offset + length;
    }

    public static String macText(long address) {
        return HexFormat.ofDelimiter(":")
                .formatHex(ByteBuffer.allocate(8).putLong(address).array(), 2, 8);
    }

    public final @Nullable Ethernet ethernet() {
        return enter(Framing.ETHERNET_LENGTH)
                ? pass(Framing.ETHERNET_LENGTH, new Ethernet(mac(0), mac(6), unsigned16(12)))
                : null;
    }

    /** What follows the EtherType of a VLAN tag. */
    public final @Nullable Vlan vlan() {
        return enter(4) ? pass(4, new Vlan(unsigned16(0), unsigned16(2))) : null;
    }

    /** Either version. A later fragment gives null, since no transport header follows it. */
    public final @Nullable Ip ip() {
        if (!enter(Framing.IPV4_LENGTH)) {
            return null;
        }
        return switch (unsigned8(0) >> 4) {
            case 4 -> ipv4();
            case 6 -> ipv6();
            default -> null;
        };
    }

    public final @Nullable Udp udp() {
        return enter(Framing.UDP_LENGTH)
                ? pass(Framing.UDP_LENGTH, new Udp(unsigned16(0), unsigned16(2), unsigned16(4) - Framing.UDP_LENGTH))
                : null;
    }

    /** What follows {@link #ETHERTYPE_MAC_CONTROL}. */
    public final @Nullable FlowControl flowControl() {
        if (remaining() >= 4 && unsigned16(0) == PAUSE_OPCODE) {
            return pass(4, new FlowControl(false, Map.of(0, unsigned16(2))));
        }
        if (remaining() < 4 + 2 * PRIORITIES || unsigned16(0) != PFC_OPCODE) {
            return null;
        }
        Map<Integer, Integer> quanta = new TreeMap<>();
        for (int priority = 0; priority < PRIORITIES; priority++) {
            if ((unsigned8(3) >> priority & 1) != 0) {
                quanta.put(priority, unsigned16(4 + 2 * priority));
            }
        }
        return pass(4 + 2 * PRIORITIES, new FlowControl(true, quanta));
    }

    /** The index into the buffer of the next header. */
    public final int position() {
        return position;
    }

    public final void skip(int length) {
        position += length;
    }

    public final int remaining() {
        return end - position;
    }

    /** Whether another header of this length can be read. The methods below read it, counting from its start. */
    public final boolean enter(int length) {
        return remaining() >= length && ++layers <= MAX_LAYERS;
    }

    public final int unsigned8(int index) {
        return buffer.get(position + index) & 0xFF;
    }

    public final int unsigned16(int index) {
        return buffer.getChar(position + index);
    }

    public final int signed32(int index) {
        return buffer.getInt(position + index);
    }

    public final IpAddress address128(int index) {
        return new IpAddress(buffer.getLong(position + index), buffer.getLong(position + index + 8));
    }

    private long mac(int index) {
        return buffer.getLong(position + index) >>> 16;
    }

    private @Nullable Ip ipv4() {
        int length = 4 * (unsigned8(0) & 0xF);
        int fragment = unsigned16(6);
        if (length < Framing.IPV4_LENGTH || (fragment & 0x1FFF) != 0) {
            return null;
        }
        IpAddress source = IpAddress.ipv4(signed32(12));
        IpAddress destination = IpAddress.ipv4(signed32(16));
        boolean more = (fragment & 0x2000) != 0;
        Ip header =
                new Ip(position, source, destination, unsigned8(9), unsigned8(1), unsigned8(8), unsigned16(4), more);
        return pass(length, header);
    }

    private @Nullable Ip ipv6() {
        if (remaining() < Framing.IPV6_LENGTH) {
            return null;
        }
        int trafficClass = unsigned16(0) >> 4 & 0xFF;
        Ip header = new Ip(position, address128(8), address128(24), unsigned8(6), trafficClass, unsigned8(7), 0, false);
        // Mapped addresses stand for IPv4 here, and no IPv6 packet may carry one.
        return header.source.isIpv4() || header.destination.isIpv4() ? null : pass(Framing.IPV6_LENGTH, header);
    }

    private <T> T pass(int length, T header) {
        position += length;
        return header;
    }
}
