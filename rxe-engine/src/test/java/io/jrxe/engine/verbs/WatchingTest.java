package io.jrxe.engine.verbs;

import static io.jrxe.engine.verbs.Bench.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.jrxe.engine.DeviceOptions;
import io.jrxe.engine.Warning;
import io.jrxe.engine.fault.FaultRule;
import io.jrxe.engine.trace.Ladder;
import io.jrxe.engine.trace.TraceListener;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.QpState;
import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Listeners, captures and the ladder. */
class WatchingTest {
    private final Bench bench = new Bench().connect();

    @TempDir
    Path folder;

    @AfterEach
    void close() {
        bench.close();
    }

    @Test
    void whatAListenerThrowsComesOutOfACallAndLosesNothing() {
        TraceListener broken = event -> {
            throw new IllegalStateException("broken");
        };
        bench.b.device.addListener(broken);
        assertThatThrownBy(() -> bench.write(8)).hasMessage("broken");
        bench.b.device.removeListener(broken);
        assertThat(bench.a.next().isSuccess()).isTrue();
        assertThat(bench.a.device.counter(Counter.RETRANSMITTED_PKTS)).isZero();
    }

    @Test
    void aPredicateThatThrowsMatchesNothing() {
        bench.a.device.inject(FaultRule.drop().where(packet -> {
            throw new AssertionError("broken");
        }));
        assertThatThrownBy(() -> bench.write(8)).hasMessage("broken");
        assertThat(bench.a.next().isSuccess()).isTrue();
    }

    @Test
    void aListenerMayQueryButNotCall() {
        List<QpState> seen = new ArrayList<>();
        TraceListener meddler = event -> {
            seen.add(bench.a.qp.state());
            bench.postWrite(8);
        };
        bench.a.device.addListener(meddler);
        assertRefused(Errno.EDEADLK, "may only query", () -> bench.write(8));
        assertThat(seen).isNotEmpty().containsOnly(QpState.RTS);
        bench.a.device.removeListener(meddler);
    }

    @Test
    void aCaptureHasSentPacketsBeforeTheRulesAndReceivedOnesAfter() throws IOException {
        bench.a.device.inject("drop nth=1");
        Closeable capture = bench.a.device.capture(folder.resolve("a.pcap"));
        bench.b.device.capture(folder.resolve("b.pcap"));
        bench.write(8).orThrow();
        // A WRITE of 8 B and an ACK, each after 42 B of Ethernet, IP and UDP.
        assertThat(frameLengths("a.pcap")).containsExactly(82, 82, 62);
        assertThat(frameLengths("b.pcap")).containsExactly(82, 62);
        capture.close();
        bench.write(8).orThrow();
        assertThat(frameLengths("a.pcap")).hasSize(3);
        assertThat(frameLengths("b.pcap")).hasSize(4);
    }

    @Test
    void oneSeedGivesOneCapture() throws IOException {
        assertThat(lossyCapture(7)).isEqualTo(lossyCapture(7)).isNotEqualTo(lossyCapture(8));
    }

    @Test
    void aFileThatCannotBeWrittenIsRefusedAtOnce() {
        assertThatThrownBy(() -> bench.a.device.capture(folder.resolve("missing/a.pcap")))
                .isInstanceOf(IOException.class)
                .hasMessageContaining("a.pcap");
        assumeTrue(Files.exists(Path.of("/dev/full")));
        assertThatThrownBy(() -> bench.a.device.capture(Path.of("/dev/full"))).isInstanceOf(IOException.class);
        assertThat(bench.write(8).isSuccess()).isTrue();
    }

    @Test
    void aCaptureThatFailsLaterWarnsOnceAndTrafficGoesOn() throws Exception {
        assumeTrue(Files.isExecutable(Path.of("/usr/bin/mkfifo")));
        Path pipe = folder.resolve("pipe");
        assertThat(new ProcessBuilder("/usr/bin/mkfifo", pipe.toString())
                        .start()
                        .waitFor())
                .isZero();
        RandomAccessFile reader = new RandomAccessFile(pipe.toFile(), "rw");
        bench.a.device.capture(pipe);
        reader.close();
        bench.write(1024).orThrow();
        assertThat(bench.warnings).extracting(Warning::kind).containsExactly(Warning.Kind.CAPTURE_FAILED);
    }

    @Test
    void aLadderShowsLossAndRecovery() {
        Ladder ladder = new Ladder("rxe0", "rxe1", 20);
        bench.fabric.addListener(ladder);
        bench.b.device.inject("drop nth=1");
        bench.write(8).orThrow();
        assertThat(ladder.toString().lines()).allMatch(line -> line.length() == 80);
        assertThat(ladder.toString()
                        .lines()
                        .skip(1)
                        .map(line -> line.substring(14).replaceAll("([- ])\\1+", "$1$1")))
                .containsExactly(
                        "|-- WRITE_ONLY psn=100 8 B -->|",
                        "| lost X-- ACK psn=100 --|",
                        "| qp 17 ACK timer expired  |",
                        "|-- WRITE_ONLY psn=100 8 B -->|",
                        "|<-- ACK psn=100 --|",
                        "| RDMA_WRITE wr_id=1 completes: SUCCESS  |");
    }

    @Test
    void aLadderKeepsItsNewestRowsAndPlainText() {
        Ladder ladder = new Ladder("rxe0", "\033[2J" + "x".repeat(99), 2);
        bench.fabric.addListener(ladder);
        bench.write(1024).orThrow();
        assertThat(ladder.toString())
                .contains("3 earlier rows", "WRITE_LAST psn=103", "?[2Jxx")
                .doesNotContain("ACK", "\033");
        assertThat(ladder.toString().lines()).hasSize(4).allMatch(line -> line.length() == 80);
        ladder.clear();
        assertThat(ladder.toString().lines()).hasSize(1);
    }

    private byte[] lossyCapture(long seed) throws IOException {
        Path file = folder.resolve("lossy.pcapng");
        try (Bench other = new Bench(seed, DeviceOptions.defaults()).connect()) {
            other.a.device.capture(file);
            other.fabric.inject("drop rate=0.2");
            other.write(4096).orThrow();
        }
        return Files.readAllBytes(file);
    }

    private List<Integer> frameLengths(String name) throws IOException {
        ByteBuffer file = ByteBuffer.wrap(Files.readAllBytes(folder.resolve(name)));
        file.order(file.get(0) == (byte) 0xA1 ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
        List<Integer> lengths = new ArrayList<>();
        for (int at = 24; at < file.limit(); at += 16 + file.getInt(at + 8)) {
            lengths.add(file.getInt(at + 8));
        }
        return lengths;
    }
}
