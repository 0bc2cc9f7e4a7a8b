package io.jrxe.engine.transport;

import static io.jrxe.engine.kit.RawPacket.packet;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.engine.kit.RawPacket;
import io.jrxe.engine.kit.RawPeer;
import io.jrxe.verbs.RemoteAddress;
import io.jrxe.wire.Opcode;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** Every wrong length draws the same NAK, so the event must say which it was. */
class WrongLengthTest {
    @Test
    void eventNamesTheLengthThatWasWrong() {
        RemoteAddress start = RawPeer.connected().end.region.remote();
        RawPacket first =
                packet(Opcode.RC_RDMA_WRITE_FIRST, 0).reth(start, 1024 + 8).payload(1024);

        assertExplained(
                "carries 4 B and should carry none",
                packet(Opcode.RC_RDMA_READ_REQUEST, 0).payload(4));
        assertExplained(
                "carries 8 B, but path_mtu is 1024",
                packet(Opcode.RC_RDMA_WRITE_FIRST, 0).payload(8));
        assertExplained("WRITE_LAST is empty", first, packet(Opcode.RC_RDMA_WRITE_LAST, 1));
        assertExplained(
                "carries 8 B and names 0 B", packet(Opcode.RC_ATOMIC_WRITE, 0).payload(8));
        assertExplained(
                "exceeds the max_msg_sz", packet(Opcode.RC_RDMA_READ_REQUEST, 0).reth(start, (1L << 31) + 1));
        assertExplained(
                "WRITE of 1032 B at 0x10000 has brought 1028 B at its LAST packet",
                first,
                packet(Opcode.RC_RDMA_WRITE_LAST, 1).payload(4));
    }

    private static void assertExplained(String words, RawPacket... packets) {
        RawPeer peer = RawPeer.connected();

        peer.send(packets);

        assertThat(peer.end.device.getAsyncEvent(Duration.ZERO).orElseThrow().explanation())
                .contains(words);
    }
}
