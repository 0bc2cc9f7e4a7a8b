package io.jrxe.interop.wire;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.support.IcrcVector;
import io.jrxe.wire.Flow;
import io.jrxe.wire.FragmentWord;
import io.jrxe.wire.Framing;
import io.jrxe.wire.Icrc;
import io.jrxe.wire.IpAddress;
import io.jrxe.wire.PacketView;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** ICRCs that hardware, Linux and other programs computed. */
class IcrcVectorsIT {
    private static final int ETHERTYPE_OFFSET = 12;
    private static final int ETHERTYPE_VLAN = 0x8100;
    private static final int VLAN_TAG_LENGTH = 4;

    static List<IcrcVector> ipv4() throws IOException {
        return IcrcVector.of("RoCEv2 IPv4");
    }

    static List<IcrcVector> ipv6() throws IOException {
        return IcrcVector.of("RoCEv2 IPv6");
    }

    @ParameterizedTest
    @MethodSource("io.jrxe.interop.support.IcrcVector#all")
    void verifiesAsCaptured(IcrcVector vector) {
        ByteBuffer frame = ByteBuffer.wrap(vector.frame());
        int ip = ipOffset(frame);

        int icrc = new Icrc().ofIpPacket(frame, ip, frame.limit() - ip);

        assertThat("%08x".formatted(Integer.reverseBytes(icrc))).isEqualTo(vector.icrcWireHex());
    }

    @ParameterizedTest
    @MethodSource("ipv4")
    void givesAwayTheIdentificationThatASocketHides(IcrcVector vector) {
        ByteBuffer frame = ByteBuffer.wrap(vector.frame());
        int ip = ipOffset(frame);
        int udp = ip + Framing.IPV4_LENGTH;
        Flow flow = flow(frame, IpAddress.ipv4(frame.getInt(ip + 12)), IpAddress.ipv4(frame.getInt(ip + 16)), udp);
        PacketView packet = packet(frame, udp);

        int word = FragmentWord.recover(packet.icrc() ^ new Icrc().of(flow, packet), packet.length());

        assertThat(FragmentWord.identification(word)).isEqualTo(frame.getChar(ip + 4));
        assertThat(word).isEqualTo(frame.getInt(ip + 4));
        assertThat(FragmentWord.isPlausible(word)).isTrue();
    }

    @ParameterizedTest
    @MethodSource("ipv6")
    void verifiesFromWhatAnIpv6SocketShows(IcrcVector vector) {
        ByteBuffer frame = ByteBuffer.wrap(vector.frame());
        int ip = ipOffset(frame);
        int udp = ip + Framing.IPV6_LENGTH;
        IpAddress source = new IpAddress(frame.getLong(ip + 8), frame.getLong(ip + 16));
        IpAddress destination = new IpAddress(frame.getLong(ip + 24), frame.getLong(ip + 32));
        PacketView packet = packet(frame, udp);

        assertThat(new Icrc().of(flow(frame, source, destination, udp), packet)).isEqualTo(packet.icrc());
    }

    private static int ipOffset(ByteBuffer frame) {
        return Framing.ETHERNET_LENGTH + (frame.getChar(ETHERTYPE_OFFSET) == ETHERTYPE_VLAN ? VLAN_TAG_LENGTH : 0);
    }

    private static Flow flow(ByteBuffer frame, IpAddress source, IpAddress destination, int udp) {
        return new Flow(source, frame.getChar(udp), destination, frame.getChar(udp + 2));
    }

    private static PacketView packet(ByteBuffer frame, int udp) {
        PacketView packet = new PacketView();
        int bth = udp + Framing.UDP_LENGTH;
        assertThat(packet.wrap(frame, bth, frame.limit() - bth)).isTrue();
        return packet;
    }
}
