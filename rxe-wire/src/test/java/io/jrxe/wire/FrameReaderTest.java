package io.jrxe.wire;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.wire.frame.FrameReader;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.Map;
import org.junit.jupiter.api.Test;

class FrameReaderTest {
    private static final String TAGGED_IPV4 = "020000000002" + "f20000000001" + "8100" + "6005" + "0800"
            + "466a0030123440003f110000" + "0a000001" + "0a000002" + "01010101" + "c00012b700180000";

    private static FrameReader reader(String hex) {
        byte[] bytes = HexFormat.of().parseHex("ffff" + hex);
        return new FrameReader(ByteBuffer.wrap(bytes), 2, bytes.length - 2);
    }

    @Test
    void readsATaggedFrameWithIpOptions() {
        FrameReader frame = reader(TAGGED_IPV4);

        assertThat(frame.ethernet()).isEqualTo(new FrameReader.Ethernet(0x0200_0000_0002L, 0xF200_0000_0001L, 0x8100));
        assertThat(frame.vlan()).isEqualTo(new FrameReader.Vlan(0x6005, FrameReader.ETHERTYPE_IPV4));
        assertThat(frame.ip())
                .isEqualTo(new FrameReader.Ip(
                        20, IpAddress.ipv4(0x0A00_0001), IpAddress.ipv4(0x0A00_0002), 17, 0x6A, 63, 0x1234, false));
        assertThat(frame.udp()).isEqualTo(new FrameReader.Udp(0xC000, Flow.ROCE_PORT, 16));
        assertThat(frame.remaining()).isZero();
    }

    @Test
    void readsTheIpv6FrameOfADatagram() {
        Flow flow = new Flow(new IpAddress(1, 2), 7, new IpAddress(3, 4), Flow.ROCE_PORT);
        byte[] bytes = new Datagram(flow, 0x6A, 0, ByteBuffer.allocate(16), 0, 16).toEthernetFrame();
        FrameReader frame = reader(HexFormat.of().formatHex(bytes));

        assertThat(frame.ethernet()).extracting("type").isEqualTo(FrameReader.ETHERTYPE_IPV6);
        assertThat(frame.ip())
                .isEqualTo(new FrameReader.Ip(16, flow.source(), flow.destination(), 17, 0x6A, 64, 0, false));
        assertThat(frame.udp()).isEqualTo(new FrameReader.Udp(7, Flow.ROCE_PORT, 16));
    }

    @Test
    void aFrameCutAnywhereLacksAHeader() {
        for (int digits = 0; digits < TAGGED_IPV4.length(); digits += 2) {
            FrameReader frame = reader(TAGGED_IPV4.substring(0, digits));

            assertThat(frame.ethernet() != null && frame.vlan() != null && frame.ip() != null && frame.udp() != null)
                    .isFalse();
        }
    }

    @Test
    void readsBothKindsOfPause() {
        String pfc = "0101" + "0009" + "0001000200030000" + "0005000600070008";

        assertThat(reader("0001ffff").flowControl()).isEqualTo(new FrameReader.FlowControl(false, Map.of(0, 0xFFFF)));
        assertThat(reader(pfc).flowControl()).isEqualTo(new FrameReader.FlowControl(true, Map.of(0, 1, 3, 0)));
        assertThat(reader(pfc.substring(0, 38)).flowControl()).isNull();
        assertThat(FrameReader.macText(0x0180_C200_0001L)).isEqualTo("01:80:c2:00:00:01");
    }
}
