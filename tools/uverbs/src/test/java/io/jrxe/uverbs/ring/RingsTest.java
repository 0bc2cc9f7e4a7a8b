package io.jrxe.uverbs.ring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jrxe.uverbs.daemon.StandInHost;
import io.jrxe.uverbs.kit.CStruct;
import io.jrxe.uverbs.kit.Loopback;
import io.jrxe.uverbs.kit.Verbs;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RingsTest {
    private StandInHost host;
    private Loopback client;
    private Verbs verbs;
    private Verbs.Qp qp;

    @BeforeEach
    void connect(@TempDir Path folder) {
        host = new StandInHost(folder);
        client = new Loopback(host, 1, Verbs.RC);
        verbs = client.verbs;
        qp = client.requester;
    }

    private CStruct request(long wrId, int opcode, int length) {
        return Verbs.request(qp, wrId, opcode, client.near, client.far, length);
    }

    @Test
    void messagesAndCompletionsGoRoundEveryRingManyTimes() {
        int sendWithImmediate = 3;
        long grhAndImmediate = 3; // as Linux, which sets IBV_WC_GRH on every receive
        long immediate = ByteBuffer.wrap(new byte[] {1, 2, 3, 4})
                .order(ByteOrder.nativeOrder())
                .getInt();
        ByteBuffer memory = client.process.memory;
        for (int round = 1; round <= 100; round++) {
            byte[] message = new byte[29 * round];
            new SplittableRandom(round).nextBytes(message);
            memory.put((int) client.near.address(), message);
            verbs.postReceive(client.responder.receives(), -round, client.far, 3000);
            verbs.post(qp, request(round, sendWithImmediate, message.length).set("wr.ex.imm_data", immediate));
            host.settle();

            CStruct received = client.cq.ring().poll().orElseThrow();
            assertThat(Stream.of(
                                    "wr_id",
                                    "status",
                                    "opcode",
                                    "byte_len",
                                    "ex.imm_data",
                                    "qp_num",
                                    "wc_flags",
                                    "port_num")
                            .map(received::get))
                    .containsExactly(
                            (long) -round,
                            0L,
                            128L,
                            29L * round,
                            immediate,
                            client.responder.number(),
                            grhAndImmediate,
                            1L);
            assertThat(Loopback.outcomes(client.cq)).containsExactly(round + " 0");
            assertThat(memory.slice((int) client.far.address(), message.length)).isEqualTo(ByteBuffer.wrap(message));
        }
    }

    @Test
    void anAtomicTakesItsOperandsFromTheirPlaces() {
        int compareAndSwap = 5;
        client.process.memory.putLong((int) client.far.address(), 11);
        verbs.post(
                qp,
                request(1, compareAndSwap, 8)
                        .set("wr.wr.atomic.compare_add", 11)
                        .set("wr.wr.atomic.swap", 22)
                        .set("wr.wr.atomic.rkey", client.far.key()));
        host.settle();

        assertThat(client.process.memory.getLong((int) client.near.address())).isEqualTo(11);
        assertThat(client.process.memory.getLong((int) client.far.address())).isEqualTo(22);
    }

    @Test
    void aSlotIsGivenBackOnlyWhenItsRequestRetires() {
        for (int i = 0; i < qp.sends().mask; i++) {
            request(i, Verbs.WRITE, 8);
            qp.sends().publish();
        }
        verbs.ringDoorbell(qp);
        assertThat(qp.sends().used()).isEqualTo(7);
        host.settle();
        assertThat(qp.sends().used()).isZero();
        assertThat(Loopback.outcomes(client.cq)).hasSize(7);
    }

    @Test
    void aRefusedPostNeverRunsLater() {
        Verbs.Qp fresh = verbs.createQp(client.pd, client.cq, Verbs.RC);
        assertThatThrownBy(() -> verbs.post(fresh, Verbs.request(fresh, 1, Verbs.WRITE, client.near, client.far, 8)))
                .hasMessage("EINVAL");
        verbs.connect(fresh, fresh.number());
        verbs.post(fresh, Verbs.request(fresh, 2, Verbs.WRITE, client.near, client.far, 8));
        host.settle();
        assertThat(Loopback.outcomes(client.cq)).containsExactly("2 0");
    }

    @ParameterizedTest
    @CsvSource({"wr.opcode, 99", "dma.num_sge, 3", "dma.num_sge, -1", "wr.send_flags, 10"})
    void aMalformedRequestFailsInItsTurn(String field, long value) {
        verbs.post(qp, request(1, Verbs.WRITE, 100));
        verbs.post(qp, request(2, Verbs.WRITE, 100).set(field, value));
        verbs.post(qp, request(3, Verbs.WRITE, 100));
        host.settle();
        assertThat(Loopback.outcomes(client.cq))
                .as("LOC_QP_OP_ERR, WR_FLUSH_ERR")
                .containsExactly("1 0", "2 2", "3 5");
    }

    @Test
    void theDeviceNeverTakesARingsShapeFromItsHeader() {
        Stream.of(qp.sends(), client.cq.ring())
                .forEach(ring -> ring.header.set("index_mask", -1).set("log2_elem_size", 30));
        for (int i = 0; i < 40; i++) {
            client.transfer(i, Verbs.WRITE, 8);
            assertThat(Loopback.outcomes(client.cq)).containsExactly(i + " 0");
        }
    }

    @Test
    void resizingKeepsUnreadCompletionsAcrossTheWrap() {
        IntStream.range(0, 30).forEach(i -> client.transfer(i, Verbs.WRITE, 8));
        assertThat(Loopback.outcomes(client.cq)).hasSize(30);
        IntStream.range(0, 3).forEach(i -> client.transfer(i, Verbs.WRITE, 8));

        assertThatThrownBy(() -> verbs.resize(client.cq, 2)).hasMessage("EINVAL");
        Verbs.Queue resized = verbs.resize(client.cq, 100);
        client.transfer(3, Verbs.WRITE, 8);
        assertThat(Loopback.outcomes(resized)).containsExactly("0 0", "1 0", "2 0", "3 0");
    }

    @Test
    void aFullCompletionRingOverrunsWithoutOverwriting() {
        IntStream.range(0, 32).forEach(i -> client.transfer(i, Verbs.WRITE, 8));
        assertThat(Loopback.outcomes(client.cq)).hasSize(31).startsWith("0 0").endsWith("30 0");
        assertThat(host.lines).anyMatch(line -> line.contains("CQ_ERR"));
    }
}
