package io.jrxe.wire;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import org.junit.jupiter.api.Test;

class DatagramTest {
    private static Datagram datagram(int source, int content, int icrc) {
        Flow flow = new Flow(IpAddress.ipv4(source), 1, IpAddress.ipv4(9), Flow.ROCE_PORT);
        return new Datagram(flow, 0, 0, ByteBuffer.allocate(8).putInt(content).putInt(icrc), 0, 8);
    }

    @Test
    void idsTellAResendFromItsOriginalAndSeeThroughDamage() {
        Datagram sent = datagram(1, 100, 0).withId(7);

        assertThat(sent.isSamePacketAs(datagram(1, 101, 0).withId(7))).isTrue();
        assertThat(sent.isSamePacketAs(sent.withId(8))).isFalse();
        assertThat(sent.isSamePacketAs(datagram(2, 100, 0).withId(7))).isFalse();
    }

    @Test
    void beyondASocketTheBytesBeforeTheIcrcDecide() {
        Datagram sent = datagram(1, 100, 0).withId(7);

        assertThat(sent.isSamePacketAs(datagram(1, 100, 5))).isTrue();
        assertThat(sent.isSamePacketAs(datagram(1, 101, 0))).isFalse();
    }
}
