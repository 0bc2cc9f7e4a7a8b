package io.jrxe.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PacketViewTest {
    private static final String WRITE_WITH_IMMEDIATE = "0bf0ffff0000001180fffffe" + "00007f0000001000" + "00002a07"
            + "00000001" + "cafe0001" + "5a000000" + "04030201";

    private final PacketView packet = new PacketView();

    private boolean wrap(String hex) {
        byte[] bytes = HexFormat.of().parseHex(hex);
        return packet.wrap(ByteBuffer.wrap(bytes), 0, bytes.length);
    }

    @Test
    void writesEachFieldInItsPlace() {
        byte[] bytes = new byte[40];
        Arrays.fill(bytes, (byte) 0xEE);
        packet.begin(ByteBuffer.wrap(bytes), 0, Opcode.RC_RDMA_WRITE_ONLY_WITH_IMMEDIATE, 1);
        packet.bth()
                .solicitedEvent(true)
                .migrationRequest(true)
                .destinationQp(17)
                .ackRequest(true)
                .psn(0xFF_FFFE);
        packet.reth().set(0x7F00_0000_1000L, 0x2A07, 1);
        packet.immediateData(0xCAFE_0001);
        bytes[packet.payloadOffset()] = 0x5A;
        packet.icrc(0x0102_0304);

        assertThat(HexFormat.of().formatHex(bytes, 0, packet.length())).isEqualTo(WRITE_WITH_IMMEDIATE);
    }

    @Test
    void readsEachFieldFromItsPlace() {
        assertThat(wrap(WRITE_WITH_IMMEDIATE)).isTrue();
        assertThat(PacketText.full(packet))
                .isEqualTo("RC_RDMA_WRITE_ONLY_WITH_IMMEDIATE qp=17 psn=16777214 ackreq solicited"
                        + " va=0x7f0000001000 rkey=0x2a07 length=1 imm=0xcafe0001 payload=1");
        assertThatIllegalStateException().isThrownBy(packet::aeth).withMessage("opcode 0xb has no AETH");
    }

    @Test
    void refusesLengthsThatCannotHoldThePacket() {
        for (int length = 0; length < 40; length++) {
            assertThat(wrap(WRITE_WITH_IMMEDIATE.substring(0, 2 * length)))
                    .as("%d bytes", length)
                    .isFalse();
        }
        assertThat(wrap(WRITE_WITH_IMMEDIATE + "00")).isFalse();
    }

    @Test
    void reservedOpcodeHasOnlyABaseHeader() {
        assertThat(wrap("1500ffff0000001100000007" + "11223344" + "00000000")).isTrue();
        assertThat(packet.opcode()).isNull();
        assertThat(packet.payloadLength()).isEqualTo(4);
    }

    @Test
    void noOpcodeOutgrowsTheLongestPacket() {
        assertThat(Stream.of(Opcode.values())
                        .mapToInt(o -> o.headersLength() + (o.operation().carriesPayload() ? 4096 : 0) + Icrc.LENGTH)
                        .max())
                .hasValue(PacketView.MAX_LENGTH);
    }
}
