package io.jrxe.cli.manual;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.cli.Invocation;
import io.jrxe.verbs.RemoteAddress;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.WcStatus;
import io.jrxe.verbs.WorkCompletion;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ServeCommandTest {
    private static final RemoteAddress REGION = new RemoteAddress(0x10000, 0xf000_1234);

    private final Counterpart peer = new Counterpart();
    private final Invocation serve = Invocation.of(
            "serve --json --qpn 0x20 --rkey 0xf0001234 --addr 0x10000 --size 4k --recv 2 --rq-psn 0xffffff"
                    + peer.flags());

    @AfterEach
    void close() {
        serve.close();
        peer.close();
    }

    @Test
    void servesItsRegionAndKeepsReceivesPosted() {
        connect();
        peer.memory.put(0, "123456789".getBytes(StandardCharsets.US_ASCII));
        for (int i = 0; i < 5; i++) {
            peer.complete(SendWr.send(1, peer.region.sge(0, 9)).withImmediate(i))
                    .orThrow();
        }
        peer.complete(SendWr.fetchAdd(2, REGION.plus(4088), 5, peer.region.sge(0, 8)))
                .orThrow();
        peer.complete(SendWr.read(3, REGION, peer.region.sge(4096, 4096))).orThrow();

        assertThat(peer.memory.order(ByteOrder.nativeOrder()).getLong(8184)).isEqualTo(5);
        assertThat(serve.signal().exits(0).out())
                .startsWith("{\"event\":\"ready\",\"qpn\":32,\"rkey\":4026536500,\"addr\":\"0x10000\",\"length\":4096")
                .contains("\"byte_len\":9,\"imm\":4,\"crc32\":" + 0xCBF43926L + ",\"head\":\"313233343536373839\"")
                .contains("{\"event\":\"stopped\",\"state\":\"RTS\"", "\"rdma_recvs\":5");
        assertThat(serve.err()).doesNotContain("warning");
    }

    @Test
    void explainsWhatItRefused() {
        connect();
        WorkCompletion refused = peer.complete(SendWr.write(1, REGION.plus(4090), peer.region.sge(0, 16)));

        assertThat(refused.status()).isEqualTo(WcStatus.REM_ACCESS_ERR);
        assertThat(serve.await("\"QP_ACCESS_ERR\",\"explanation\":\"(.*)\"")).contains("10 B past");
        assertThat(serve.signal().exits(0).out()).contains("WR_FLUSH_ERR", "\"state\":\"ERR\"");
    }

    private void connect() {
        peer.connect(Integer.parseInt(serve.await("\"udp_port\":(\\d+)}")), 32, 0xFF_FFFF);
    }
}
