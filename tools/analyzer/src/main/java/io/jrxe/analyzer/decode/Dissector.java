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
        int type = LinkHeaders.pass(cursor, linkType);
        if (type == EtherType.UNKNOWN_LINK) {
            tally.unsupported(linkType);
        } else {
            byEthertype(cursor, type);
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

    private void byEthertype(Cursor cursor, int type) {
        switch (type) {
            case FrameReader.ETHERTYPE_IPV4, FrameReader.ETHERTYPE_IPV6 -> ip(cursor);
            case 0x8100, 0x88A8, 0x9100 -> vlan(cursor);
            case EtherType.ROCE_V1 -> roceV1(cursor);
            case EtherType.INFINIBAND -> infiniband(cursor);
            case EtherType.ETHERNET -> ethernet(cursor);
            case FrameReader.ETHERTYPE_MAC_CONTROL -> pause(cursor, "unknown", "unknown");
            default -> {
                int inner = Tunnels.afterEtherType(cursor, type);
                if (inner == EtherType.NONE) {
                    tally.other.etherType(type);
                } else {
                    byEthertype(cursor, inner);
                }
            }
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
        int protocol = Tunnels.pastExtensions(cursor, header.protocol());
        if (protocol == FrameReader.PROTOCOL_UDP) {
            udp(cursor, header);
        } else if (!enterTunnel(cursor, header, Tunnels.overIp(cursor, protocol))) {
            tally.other.ip(cursor, protocol);
            if (protocol == 1 || protocol == 58) {
                IcmpDecoder.decode(cursor, tally.frames, header, this::isRocePort, sink);
            }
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
        } else if (!enterTunnel(cursor, ip, Tunnels.overUdp(cursor, port))) {
            tally.other.udp(cursor, udp);
        }
    }

    /** Returns whether there is one. */
    private boolean enterTunnel(Cursor cursor, FrameReader.Ip outer, int inner) {
        if (inner == EtherType.NONE) {
            return false;
        }
        cursor.seenAt((int) outer.source().low());
        cursor.vlanTag = -1;
        byEthertype(cursor, inner);
        return true;
    }
}
