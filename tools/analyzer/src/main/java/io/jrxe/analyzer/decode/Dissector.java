package io.jrxe.analyzer.decode;

import io.jrxe.analyzer.decode.Envelope.Encapsulation;
import io.jrxe.wire.Flow;
import io.jrxe.wire.Framing;
import io.jrxe.wire.IpAddress;
import io.jrxe.wire.frame.FrameReader;
import java.util.Set;
import java.util.function.Consumer;

/** Walks a frame's link, network and tunnel headers down to a BTH, a pause or an ICMP error. */
final class Dissector {
    private static final int ETHERTYPE_ROCE_V1 = 0x8915;
    private static final int ETHERTYPE_BRIDGED_ETHERNET = 0x6558;
    private static final int ETHERTYPE_ERSPAN = 0x88BE;
    private static final int ETHERTYPE_ERSPAN_III = 0x22EB;
    private static final int VXLAN_PORT = 4789;
    private static final int LINUX_VXLAN_PORT = 8472;
    private static final int LRH_LENGTH = 8;

    private final Set<Integer> otherPorts;
    private final CaptureCounts tally;
    private final Consumer<Event> sink;

    Dissector(Set<Integer> otherPorts, CaptureCounts tally, Consumer<Event> sink) {
        this.otherPorts = otherPorts;
        this.tally = tally;
        this.sink = sink;
    }

    /** Leaves the cursor at the BTH, if there is one. */
    void walk(Cursor cursor, int linkType) {
        switch (linkType) {
            case 1 -> ethernet(cursor);
            case 0, 108 -> { // BSD loopback, whose address family is in the writer's numbering and byte order
                cursor.skip(4);
                ip(cursor);
            }
            case 12, 14, 101, 228, 229 -> ip(cursor);
            case 113 -> cooked(cursor, 16, 14);
            case 276 -> cooked(cursor, 20, 0);
            case 197 -> erf(cursor);
            case 247 -> infiniband(cursor);
            default -> tally.unsupported(linkType);
        }
    }

    private void ethernet(Cursor cursor) {
        FrameReader.Ethernet header = cursor.ethernet();
        if (header == null) {
            return;
        }
        if (header.type() == FrameReader.ETHERTYPE_MAC_CONTROL) {
            pause(cursor, FrameReader.macText(header.source()), FrameReader.macText(header.destination()));
        } else {
            cursor.seenAt((int) header.destination());
            cursor.seenAt((int) header.source());
            cursor.sourceMac = header.source();
            byEthertype(cursor, header.type());
        }
    }

    private void pause(Cursor cursor, String source, String destination) {
        FrameReader.FlowControl control = cursor.flowControl();
        if (control != null) {
            sink.accept(new Pause(
                    tally.frames, cursor.nanos, source, destination, control.perPriority(), control.quanta()));
        }
    }

    /** Linux's header for "any" holds the direction and, in its second version, the interface. */
    private void cooked(Cursor cursor, int length, int typeOffset) {
        if (cursor.enter(length)) {
            for (int i = 0; i < 12; i += 4) {
                cursor.seenAt(cursor.signed32(i));
            }
            int type = cursor.unsigned16(typeOffset);
            cursor.skip(length);
            byEthertype(cursor, type);
        }
    }

    /** Endace's record format, in which ibdump writes InfiniBand. */
    private void erf(Cursor cursor) {
        if (!cursor.enter(16)) {
            return;
        }
        int type = cursor.unsigned8(8);
        cursor.seenAt(cursor.unsigned8(9) & 3);
        cursor.skip(16);
        for (boolean extended = type >= 0x80; extended && cursor.enter(8); cursor.skip(8)) {
            extended = cursor.unsigned8(0) >= 0x80;
        }
        if ((type & 0x7F) == 21) {
            infiniband(cursor);
        } else if ((type & 0x7F) == 2) {
            cursor.skip(2);
            ethernet(cursor);
        }
    }

    private void byEthertype(Cursor cursor, int type) {
        switch (type) {
            case FrameReader.ETHERTYPE_IPV4, FrameReader.ETHERTYPE_IPV6 -> ip(cursor);
            case 0x8100, 0x88A8, 0x9100 -> vlan(cursor);
            case ETHERTYPE_ROCE_V1 -> roceV1(cursor);
            case ETHERTYPE_BRIDGED_ETHERNET -> ethernet(cursor);
            case FrameReader.ETHERTYPE_MAC_CONTROL -> pause(cursor, "unknown", "unknown");
            default -> {}
        }
    }

    private void vlan(Cursor cursor) {
        FrameReader.Vlan header = cursor.vlan();
        if (header != null) {
            cursor.vlanTag = header.tag();
            cursor.seenAt(header.tag());
            byEthertype(cursor, header.type());
        }
    }

    private void roceV1(Cursor cursor) {
        if (cursor.enter(Framing.IPV6_LENGTH) && isGrh(cursor)) {
            afterGrh(
                    cursor,
                    envelope(
                            cursor,
                            Encapsulation.ROCE_V1,
                            cursor.address128(8),
                            cursor.address128(24),
                            cursor.unsigned16(0) >> 4 & 0xFF));
        }
    }

    private void infiniband(Cursor cursor) {
        if (!cursor.enter(LRH_LENGTH)) {
            return;
        }
        int lrh = cursor.position();
        int nextHeader = cursor.unsigned8(1) & 3;
        int length = 4 * (cursor.unsigned16(4) & 0x7FF);
        IpAddress source = new IpAddress(0, cursor.unsigned16(6));
        Envelope envelope =
                envelope(cursor, Encapsulation.INFINIBAND, source, new IpAddress(0, cursor.unsigned16(2)), 0);
        cursor.skip(LRH_LENGTH);
        if (nextHeader == 2) {
            cursor.arrive(envelope, lrh, length - LRH_LENGTH);
        } else if (nextHeader == 3 && cursor.enter(Framing.IPV6_LENGTH) && isGrh(cursor)) {
            afterGrh(cursor, envelope);
        }
    }

    private static boolean isGrh(Cursor cursor) {
        return cursor.unsigned8(0) >> 4 == 6 && cursor.unsigned8(6) == 0x1B;
    }

    private void afterGrh(Cursor cursor, Envelope envelope) {
        int grh = cursor.position();
        int length = cursor.unsigned16(4);
        cursor.skip(Framing.IPV6_LENGTH);
        cursor.arrive(envelope, grh, length);
    }

    private static Envelope envelope(
            Cursor cursor, Encapsulation kind, IpAddress source, IpAddress destination, int trafficClass) {
        return new Envelope(
                kind, source, destination, 0, 0, trafficClass, cursor.vlanTag, 0, cursor.sourceMac, cursor.vantage);
    }

    private void ip(Cursor cursor) {
        FrameReader.Ip header = cursor.ip();
        if (header == null) {
            return;
        }
        cursor.seenAt(header.hopLimit());
        switch (header.protocol()) {
            case FrameReader.PROTOCOL_UDP -> udp(cursor, header);
            case 47 -> gre(cursor, header);
            case 1, 58 -> IcmpDecoder.decode(cursor, tally.frames, header, this::isRocePort, sink);
            default -> {}
        }
    }

    private boolean isRocePort(int port) {
        return port == Flow.ROCE_PORT || otherPorts.contains(port);
    }

    private void udp(Cursor cursor, FrameReader.Ip ip) {
        FrameReader.Udp udp = cursor.udp();
        if (udp == null) {
            return;
        }
        int port = udp.destinationPort();
        if (isRocePort(port) && ip.fragmented()) {
            tally.fragments++;
        } else if (isRocePort(port)) {
            Envelope envelope = new Envelope(
                    Encapsulation.ROCE_V2,
                    ip.source(),
                    ip.destination(),
                    udp.sourcePort(),
                    port,
                    ip.trafficClass(),
                    cursor.vlanTag,
                    ip.identification(),
                    cursor.sourceMac,
                    cursor.vantage);
            cursor.arrive(envelope, ip.offset(), udp.payloadLength());
        } else if ((port == VXLAN_PORT || port == LINUX_VXLAN_PORT) && cursor.enter(8)) {
            enterTunnel(cursor, ip, 8);
            ethernet(cursor);
        }
    }

    private void gre(Cursor cursor, FrameReader.Ip ip) {
        if (!cursor.enter(4)) {
            return;
        }
        int flags = cursor.unsigned8(0);
        int type = cursor.unsigned16(2);
        boolean sequenced = (flags & 0x10) != 0;
        enterTunnel(cursor, ip, 4 + 4 * Integer.bitCount(flags & 0xB0)); // checksum, key and sequence number
        if (type == ETHERTYPE_ERSPAN) {
            cursor.skip(sequenced ? 8 : 0); // type I has no header
            ethernet(cursor);
        } else if (type == ETHERTYPE_ERSPAN_III && cursor.enter(12)) {
            boolean bareIp = (cursor.unsigned8(10) >> 2 & 0x1F) == 2;
            cursor.skip((cursor.unsigned8(11) & 1) == 0 ? 12 : 20);
            byEthertype(cursor, bareIp ? FrameReader.ETHERTYPE_IPV4 : ETHERTYPE_BRIDGED_ETHERNET);
        } else {
            byEthertype(cursor, type);
        }
    }

    private static void enterTunnel(Cursor cursor, FrameReader.Ip outer, int headerLength) {
        cursor.seenAt((int) outer.source().low());
        cursor.vlanTag = -1;
        cursor.skip(headerLength);
    }
}
