package io.jrxe.wire;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import org.junit.jupiter.api.Test;

class IcrcTest {
    private static final Flow IPV4 = new Flow(IpAddress.ipv4(0xC000020B), 49152, IpAddress.ipv4(0xC000020C), 4791);
    private static final Flow IPV6 = new Flow(new IpAddress(0xFDL << 56, 1), 4791, new IpAddress(0xFDL << 56, 2), 4791);

    private final Icrc icrc = new Icrc();

    private static PacketView send(int payloadLength) {
        ByteBuffer buffer = ByteBuffer.allocate(70_000);
        new SplittableRandom(payloadLength).nextBytes(buffer.array());
        PacketView packet = new PacketView().begin(buffer, 5, Opcode.RC_SEND_ONLY, payloadLength);
        packet.bth().destinationQp(17).psn(99);
        return packet;
    }

    private int ofFrame(Flow flow, int trafficClass, int word, PacketView packet) {
        byte[] frame = new Datagram(flow, trafficClass, word, packet.buffer(), packet.offset(), packet.length())
                .toEthernetFrame();
        return icrc.ofIpPacket(ByteBuffer.wrap(frame), 14, frame.length - 14);
    }

    @Test
    void ignoresTrafficClassAndCongestionBits() {
        PacketView packet = send(61);
        for (Flow flow : List.of(IPV4, IPV6)) {
            packet.buffer().put(packet.offset() + 4, (byte) 0);
            int plain = icrc.of(flow, packet);
            packet.buffer().put(packet.offset() + 4, (byte) 0xC0);
            assertThat(ofFrame(flow, 0x6B, FragmentWord.DEFAULT, packet)).isEqualTo(plain);
        }
    }

    /** What is remembered of one flow, length or congestion byte must never serve another. */
    @Test
    void followsTheDefinitionWhateverCameBefore() {
        SplittableRandom random = new SplittableRandom(1);
        List<Flow> flows = List.of(IPV4, IPV6, new Flow(IPV4.source(), 49153, IPV4.destination(), 4791));
        List<PacketView> packets = List.of(send(0), send(64), send(4096));
        for (int i = 0; i < 1000; i++) {
            Flow flow = flows.get(random.nextInt(flows.size()));
            PacketView packet = packets.get(random.nextInt(packets.size()));
            packet.buffer().put(packet.offset() + BthView.CONGESTION_OFFSET, (byte) (random.nextInt(3) << 6));
            packet.bth().psn(i);
            PacketView direct = new PacketView();
            direct.wrap(
                    ByteBuffer.allocateDirect(5000).put(3, packet.buffer(), packet.offset(), packet.length()),
                    3,
                    packet.length());

            assertThat(icrc.of(flow, i % 2 == 0 ? packet : direct)).isEqualTo(byDefinition(flow, packet));
        }
    }

    private static int byDefinition(Flow flow, PacketView packet) {
        byte[] frame = new Datagram(flow, 0xFF, FragmentWord.DEFAULT, packet.buffer(), packet.offset(), packet.length())
                .toEthernetFrame();
        int ip = Framing.ETHERNET_LENGTH;
        Arrays.fill(frame, ip - 8, ip, (byte) 0xFF);
        // Time to live or hop limit, flow label, checksums and the congestion byte.
        for (int offset : flow.isIpv4() ? new int[] {8, 10, 11, 26, 27, 32} : new int[] {1, 2, 3, 7, 46, 47, 52}) {
            frame[ip + offset] = (byte) 0xFF;
        }
        CRC32 crc = new CRC32();
        crc.update(frame, ip - 8, frame.length - Icrc.LENGTH - (ip - 8));
        return (int) crc.getValue();
    }

    @Test
    void coversThePad() {
        PacketView packet = send(1);
        int plain = icrc.of(IPV4, packet);
        packet.buffer().put(packet.payloadOffset() + 3, (byte) 1);
        assertThat(icrc.of(IPV4, packet)).isNotEqualTo(plain);
    }

    @Test
    void convertsToAndRecoversEveryIdentification() {
        for (int payloadLength : new int[] {0, 64, 4096, 60_000}) {
            PacketView packet = send(payloadLength);
            int plain = icrc.of(IPV4, packet);
            for (int id = 0; id < 65536; id += payloadLength < 100 ? 1 : 251) {
                int word = id % 2 == 0 ? FragmentWord.of(id) : id << 16;
                int difference = ofFrame(IPV4, 0, word, packet) ^ plain;
                assertThat(FragmentWord.icrcDifference(word, packet.length())).isEqualTo(difference);
                assertThat(FragmentWord.recover(difference, packet.length())).isEqualTo(word);
                assertThat(FragmentWord.isPlausible(FragmentWord.of(id))).isTrue();
            }
        }
    }

    @Test
    void noIdentificationExplainsAFlippedBitInTheLongestPacket() {
        PacketView packet = send(PacketView.MAX_LENGTH - 16);
        packet.icrc(icrc.of(IPV4, packet));
        byte[] bytes = packet.buffer().array();
        List<String> missed = new ArrayList<>();
        for (int bit = 0; bit < 8 * packet.length(); bit++) {
            bytes[packet.offset() + bit / 8] ^= (byte) (1 << (bit % 8));
            int word = FragmentWord.recover(icrc.of(IPV4, packet) ^ packet.icrc(), packet.length());
            if (bit / 8 != BthView.CONGESTION_OFFSET && FragmentWord.isPlausible(word)) {
                missed.add(bit + ":" + Integer.toHexString(word));
            }
            bytes[packet.offset() + bit / 8] ^= (byte) (1 << (bit % 8));
        }
        assertThat(missed).isEmpty();
        assertThat(IntStream.range(0, 65536).filter(id -> !FragmentWord.isPlausible(id << 16)))
                .hasSize(2);
    }
}
