package io.jrxe.engine.transport;

import static io.jrxe.engine.kit.RawPacket.ack;
import static io.jrxe.engine.kit.RawPacket.packet;
import static io.jrxe.verbs.QpChange.settings;
import static io.jrxe.wire.Opcode.RC_RDMA_READ_REQUEST;
import static io.jrxe.wire.Opcode.RC_RDMA_READ_RESPONSE_FIRST;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.engine.kit.End;
import io.jrxe.engine.kit.RawPacket;
import io.jrxe.engine.kit.RawPeer;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.SendWr;
import io.jrxe.wire.Psn;
import java.time.Duration;
import java.util.Collections;
import org.junit.jupiter.api.Test;

/** A READ of 2 GiB at MTU 256 takes 2^23 PSNs, which is all that may be outstanding. */
class HalfWindowTest {
    private static final long TWO_GIB = 1L << 31;

    private final RawPeer peer = RawPeer.connected(settings().pathMtu(Mtu.MTU_256));
    private final End end = peer.end;
    private final MemoryRegion huge = end.pd.regMr(Collections.nCopies(1 << 14, end.memory), Access.all());

    @Test
    void itGoesAlone() {
        assertThat(peer.post(end.write(1, 8), SendWr.read(2, RawPeer.MEMORY, huge.sge()), end.write(3, 8)))
                .containsExactly("WRITE_ONLY 0");
        assertThat(peer.send(ack(0))).containsExactly("READ_REQUEST 1");
        assertThat(end.sent.last().reth().length()).isEqualTo(TWO_GIB);

        assertThat(peer.send(packet(RC_RDMA_READ_RESPONSE_FIRST, 1).payload(256)))
                .hasSize(1);
        assertThat(end.sent.last().bth().psn()).isEqualTo(peer.setup.psn(1 + Psn.WINDOW));
    }

    @Test
    void itsRetryIsADuplicateThoughItLooksAsFarAheadAsBehind() {
        RawPacket read = packet(RC_RDMA_READ_REQUEST, 0).reth(huge.remote(), TWO_GIB);
        peer.deliver(read);
        assertThat(peer.after(Duration.ofNanos(40))).containsExactly("READ_RESPONSE_FIRST 0", "READ_RESPONSE_MIDDLE 1");

        peer.deliver(read);

        assertThat(peer.after(Duration.ofNanos(100))).startsWith("READ_RESPONSE_FIRST 0", "READ_RESPONSE_MIDDLE 1");
        assertThat(end.counter(Counter.OUT_OF_SEQ_REQUEST)).isZero();
    }
}
