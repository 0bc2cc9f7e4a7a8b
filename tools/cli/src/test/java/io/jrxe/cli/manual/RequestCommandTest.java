package io.jrxe.cli.manual;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.cli.Invocation;
import io.jrxe.engine.trace.TraceEvent;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.RecvWr;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RequestCommandTest {
    private final Counterpart peer = new Counterpart();

    @AfterEach
    void close() {
        peer.close();
    }

    @Test
    void checksWhatItKnowsAndSaysHowMuchThatWas() throws Exception {
        peer.qp.modify(QpChange.init(Access.REMOTE_WRITE, Access.REMOTE_READ, Access.REMOTE_ATOMIC));
        peer.qp.postRecv(RecvWr.of(1, peer.region.sge(8000, 100)));
        Invocation request = request(
                "WRITE:4k@100 read:5000 fetch-add:7@8 cmp-swap:7:0x99@8 cmp-swap:7:1@8 read:16 send-imm:3:0xdeadbeef");

        assertThat(request.exits(0).out())
                .contains(
                        "read:5000 SUCCESS: 4096 of 5000 bytes checked",
                        "cmp-swap:7:1@8 SUCCESS: the word was 0x99, 8 of 8",
                        "16 of 16",
                        "--sq-psn 14");
        assertThat(peer.cq.await(Duration.ofSeconds(60)).immediate()).isEqualTo(0xdeadbeef);
        assertThat(peer.memory.getLong(8)).isEqualTo(0x99);
        assertThat(request.err()).doesNotContain("warning");
    }

    @ParameterizedTest
    @CsvSource({"write:8 read:8", "fetch-add:1 fetch-add:1"})
    void aResponderThatLosesDataFails(String operations) throws Exception {
        peer.fabric.device().addListener(event -> {
            if (event instanceof TraceEvent.PacketSent) {
                peer.memory.putLong(0, 0);
            }
        });
        assertThat(request(operations).exits(1).err()).contains("wrong data", "offset 0 is 0x00");
    }

    @Test
    void aRefusalStopsItWithTheExplanation() throws Exception {
        Invocation request = request("--json read:9000 read:8").exits(1);
        assertThat(request.out()).hasLineCount(1).contains("\"status\":\"REM_ACCESS_ERR\"");
        assertThat(request.err()).contains("READ of 9000 B");
    }

    /** The responder learns the command's port from its first packet, which is then sent again. */
    private Invocation request(String operations) throws Exception {
        CompletableFuture<Integer> port = new CompletableFuture<>();
        peer.fabric.device().addListener(event -> {
            if (event instanceof TraceEvent.PacketReceived received) {
                port.complete(received.datagram().flow().sourcePort());
            }
        });
        Invocation request = Invocation.of(
                "request --timeout 16" + peer.flags() + operations,
                "--remote-addr",
                peer.region.address(),
                "--remote-rkey",
                Integer.toUnsignedString(peer.region.rkey()));
        peer.connect(port.get(60, TimeUnit.SECONDS), 17, 0);
        return request;
    }
}
