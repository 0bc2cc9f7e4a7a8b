package io.jrxe.cli.perf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.data.Percentage.withPercentage;

import io.jrxe.cli.Invocation;
import io.jrxe.cli.support.Syntax;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PerfCommandTest {
    private static final String BRIEFLY = " --json --warmup 0 --seconds 20ms --size 5000 ";

    @ParameterizedTest
    @ValueSource(strings = {"write-bw", "READ-BW", "send_bw", "send-lat"})
    void runsInProcess(String test) {
        Invocation perf = Invocation.of("perf " + test + " --in-process --qps 3" + BRIEFLY)
                .exits(0);
        assertThat(perf.out()).hasLineCount(1).contains("\"retransmits\":0,\"batched\":false");
        assertThat(field(perf, "gbit_s"))
                .isPositive()
                .isCloseTo(field(perf, "messages") * 5000 * 8 / field(perf, "seconds") / 1e9, withPercentage(0.01));
        assertThat(perf.err()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"write-bw", "read-bw", "send-bw", "send-lat"})
    void runsOverUdpWithTheSmallerMtu(String test) {
        try (Invocation server = Invocation.of("perf " + test + " --bind 127.0.0.1:0 -p 0 --mtu 512")) {
            Invocation client = client(test, server, "--qps", 2, "--post-list", 1, "--no-offload")
                    .exits(0);
            assertThat(client.out()).contains("\"mtu\":512", "\"batched\":false");
            assertThat(server.exits(0).out()).contains("served", "of 5000 bytes");
            assertThat(client.err() + server.err()).doesNotContain("warning");
        }
    }

    @Test
    void aLoneQpIsItsOwnMean() {
        Invocation perf = Invocation.of("perf write-bw --in-process" + BRIEFLY).exits(0);
        assertThat(field(perf, "slowest_qp_share")).isEqualTo(1);
    }

    @Test
    void aSocketBufferTooSmallForAPacketIsRefused() {
        Invocation perf = Invocation.of("perf write-bw --bind 127.0.0.1:0 -p 0 --socket-buffer 1k")
                .exits(2);
        assertThat(perf.err()).contains("--socket-buffer");
    }

    @Test
    void retransmitsCountTheServersToo() {
        try (Invocation server = Invocation.of(
                "perf send-lat --bind 127.0.0.1:0 -p 0 --mtu 1024 --fault", "drop opcode=RC_SEND_FIRST nth=1")) {
            Invocation client = client("send-lat", server).exits(0);
            assertThat(field(client, "retransmits")).isPositive();
            assertThat(field(client, "p50_us")).isPositive().isLessThanOrEqualTo(field(client, "p99_us"));
            assertThat(field(client, "mean_us")).isPositive();
            assertThat(field(client, "sent_packets")).isGreaterThan(field(client, "messages"));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "write-bw,RC_RDMA_WRITE_ONLY",
        "read-bw,RC_RDMA_READ_RESPONSE_ONLY",
        "send-bw,RC_SEND_ONLY",
        "send-lat,RC_SEND_ONLY"
    })
    void wrongDataFailsTheRun(String test, String opcode) {
        Invocation perf = Invocation.of(
                "perf " + test
                        + " --in-process --size 4k --post-list 1 --warmup 0 --seconds 0.000000001 --icrc off --fault",
                "corrupt dir=both opcode=" + opcode);
        assertThat(perf.exits(1).err()).contains("wrong data");
        assertThat(perf.out()).isEmpty();
    }

    @Test
    void bothEndsSayThatTheirTestsDiffer() {
        try (Invocation server = Invocation.of("perf read-bw --bind 127.0.0.1:0 -p 0")) {
            assertThat(client("write-bw", server).exits(1).err()).contains("the peer runs read-bw");
            assertThat(server.exits(1).err()).contains("the peer runs write-bw");
        }
    }

    @Test
    void theServerRefusesAnAbsurdPlan() throws IOException {
        try (Invocation server = Invocation.of("perf write-bw --bind 127.0.0.1:0 -p 0");
                Socket client = new Socket(Syntax.deviceAddress("127.0.0.1").getAddress(), server.tcpPort())) {
            ByteBuffer bytes = ByteBuffer.allocate(36).put("jrxe perf 1 write-bw".getBytes(StandardCharsets.US_ASCII));
            client.getOutputStream()
                    .write(bytes.putInt(0)
                            .putInt(1 << 30)
                            .putInt(1000)
                            .putInt(1)
                            .array());
            assertThat(server.exits(1).err()).contains("the client asks for too much");
        }
    }

    @Test
    void theWindowCountsOnlyWhatCompletesInsideIt() {
        MeasuredInterval window = new MeasuredInterval(0, Duration.ofNanos(100), Duration.ofNanos(1000));
        List<Boolean> counted = Stream.of(50, 110, 600, 1360, 1400)
                .map(now -> window.record(now, 8))
                .toList();
        assertThat(counted).containsExactly(false, false, true, true, false);
        assertThat(window.messages()).isEqualTo(16);
        assertThat(window.seconds()).isEqualTo(1250e-9);
    }

    private static Invocation client(String test, Invocation server, Object... more) {
        return Invocation.of(
                "perf " + test + " 127.0.0.1 --bind 127.0.0.1:0" + BRIEFLY + "-p " + server.tcpPort(), more);
    }

    private static double field(Invocation perf, String name) {
        return Double.parseDouble(perf.await("\"" + name + "\":([0-9.]+)"));
    }
}
