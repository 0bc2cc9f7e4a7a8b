package io.jrxe.analyzer;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.analyzer.decode.Selection;
import io.jrxe.analyzer.finding.Code;
import io.jrxe.analyzer.input.FileSeries;
import io.jrxe.analyzer.summary.DirectionSummary;
import io.jrxe.analyzer.summary.Message;
import io.jrxe.analyzer.summary.Report;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Captures of Linux's rxe in which the truth is known, as they are and as a worse capture point would have them. */
class KernelCapturesTest extends AnalyzerTestBase {
    private static final List<String> HEALTHY = List.of(
            "rc-send-pingpong",
            "rc-send-ipv6",
            "rc-send-vlan",
            "rc-write",
            "rc-write-4qp",
            "rc-write-long",
            "rc-write-imm",
            "rc-read",
            "rc-atomic-fetch-add",
            "rc-atomic-cmp-swap",
            "rc-mixed",
            "psn-wrap",
            "cm-rping",
            "cm-rping-ipv6",
            "ird-exceeded",
            "unfiltered");

    static List<String> healthy() {
        return HEALTHY;
    }

    static List<String> faulty() throws IOException {
        try (Stream<Path> files = Files.list(KERNEL)) {
            return files.map(file -> file.getFileName().toString())
                    .filter(name -> name.matches("(loss|rnr|retry|access|send|ird).*pcap"))
                    .map(name -> name.replace(".pcap", ""))
                    .sorted()
                    .toList();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            rc-send-pingpong.pcap        | 1 | 1024 | 5 SEND 15005 / 5 SEND 15005
            rc-send-ipv6.pcap            | 1 | 1024 | 4 SEND 8200 / 4 SEND 8200
            rc-send-vlan.pcap            | 1 | 1024 | 4 SEND 8192 / 4 SEND 8192
            uc-send-pingpong.pcap        | 1 | 1024 | 5 SEND 12500 / 5 SEND 12500
            ud-send-pingpong.pcap        | 1 |    0 | 5 SEND 2550 / 5 SEND 2550
            rc-write.pcap                | 1 | 1024 | 8 WRITE 32768 /
            rc-write-4qp.pcap            | 4 | 1024 | 5 WRITE 10240 /
            rc-write-long.pcap           | 1 |  256 | 1 WRITE 32768 /
            rc-write-imm.pcap            | 1 | 1024 | 2 SEND 2110, 3 WRITE 3100 /
            rc-read.pcap                 | 1 | 1024 | 8 READ 32768 /
            rc-atomic-fetch-add.pcap     | 1 |    0 | 8 FETCH_ADD 64 /
            rc-atomic-cmp-swap.pcap      | 1 |    0 | 8 COMPARE_SWAP 64 /
            rc-mixed.pcap                | 1 |  256 | 7 SEND 523, 2 WRITE 700, 3 READ 955, 2 COMPARE_SWAP 16, 1 FETCH_ADD 8 /
            psn-wrap.pcap                | 1 | 1024 | 1 SEND 2048, 1 WRITE 4096, 1 READ 4096 /
            cm-rping.pcap                | 1 | 1024 | 6 SEND 96 / 6 SEND 96, 3 WRITE 300, 3 READ 300
            cm-rping-ipv6.pcap           | 1 | 1024 | 4 SEND 64 / 4 SEND 64, 2 WRITE 200, 2 READ 200
            cm-sidr-udaddy.pcap          | 1 |    0 | 3 SEND 300 / 3 SEND 300
            unfiltered.pcap              | 1 |    0 | 3 SEND 3072 / 3 SEND 3072
            ird-exceeded.pcap            | 1 | 1024 | 12 READ 24576 /
            retry-exceeded.b.pcap        | 1 |    0 | 2 WRITE 1024 /
            format.pcap                  | 1 | 1024 | 3 SEND 6144 / 3 SEND 6144
            format.pcap.gz               | 1 | 1024 | 3 SEND 6144 / 3 SEND 6144
            format-nanosecond.pcap       | 1 | 1024 | 3 SEND 6144 / 3 SEND 6144
            format-dumpcap.pcapng        | 1 | 1024 | 3 SEND 6144 / 3 SEND 6144
            format-two-interfaces.pcapng | 1 | 1024 | 3 SEND 6144 / 3 SEND 6144
            format-any-sll.pcap          | 1 | 1024 | 3 SEND 6144 / 3 SEND 6144
            format-any-sll2.pcap         | 1 | 1024 | 3 SEND 6144 / 3 SEND 6144
            format-snap96.pcap           | 1 | 1024 | 3 SEND 6144 / 3 SEND 6144
            format-snap128.pcap          | 1 | 1024 | 3 SEND 6144 / 3 SEND 6144
            """)
    void healthyTrafficIsCountedAndHasNoFinding(String file, int connections, int mtu, String messages)
            throws IOException {
        Report report = Analysis.of(KERNEL.resolve(file)).run();

        assertThat(report.findings()).isEmpty();
        assertThat(report.warnings()).isEmpty();
        assertThat(report.connections()).hasSize(connections).allSatisfy(connection -> {
            assertThat((totals(connection.forward()) + " / " + totals(connection.backward())).strip())
                    .isEqualTo(messages);
            assertThat(connection.mtu()).isEqualTo(mtu);
            assertThat(connection.directions())
                    .allMatch(direction -> direction.work().resends() == 0);
        });
    }

    private static String totals(DirectionSummary direction) {
        return direction.work().operations().entrySet().stream()
                .map(each -> each.getValue().messages() + " " + each.getKey() + " "
                        + each.getValue().bytes())
                .collect(Collectors.joining(", "));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            cm-reject-no-listener |  0 | error cm-rejected 4                                    | reason 8 (invalid service id)
            cm-rep-lost.a         |  0 | note cm-retry 7                                        | 4.35 s after the REQ
            cm-rep-lost.b         |  0 | warning cm-retry 6                                     | repeated its REP once
            rnr-recovered         | 15 | warning receiver-not-ready 1000; note linux-quirk 1000 | 5 RNR NAKs asking for a wait of 40.96 ms
            rnr-exceeded          |  6 | error receiver-not-ready 1000; note linux-quirk 1000   | fits rnr_retry 3
            loss-write-middle.a   | 11 | warning request-lost 1005                              | lost after the capture point
            loss-write-middle.b   | 11 | warning request-lost 1005                              | lost before the capture point
            loss-send-tail.a      |  2 | warning timeout 1002                                   | timeout 17
            loss-send-tail.b      |  1 | warning request-lost 1003                              | timeout 17
            loss-ack.a            |  1 | warning timeout 1001                                   | cannot tell
            loss-ack.b            |  1 | warning response-lost 1001                             | passed the capture point
            loss-atomic-ack.a     |  1 | warning timeout 1001                                   | FETCH_ADD
            loss-atomic-ack.b     |  1 | warning response-lost 1001                             | passed the capture point
            loss-read-response.a  |  2 | warning response-lost 1005; note linux-quirk 1005      | lost before the capture point
            loss-read-response.b  |  2 | warning response-lost 1005; note linux-quirk 1005      | passed the capture point
            retry-exceeded.a      |  3 | error unanswered 1002                                  | (timeout 16), and got no answer. That fits retry_cnt 3
            access-bad-rkey       |  0 | error remote-access-error 1002                         | key is probably wrong
            access-read-overrun   |  0 | error remote-access-error 1002                         | outside the region
            send-too-long         |  0 | error remote-operational-error 1002                    | took 1024 bytes
            ird-exceeded-loss.a   | 21 | error ird-exceeded 1001; warning response-lost 1001    | it holds 2
            ird-exceeded-loss.b   | 21 | error ird-exceeded 1001; warning response-lost 1001    | it holds 2
            ird-zero              |  0 | error invalid-request 1001                             | max_dest_rd_atomic (IRD) is 0
            """)
    void aFaultGetsItsCause(String name, int resends, String verdicts, String words) throws IOException {
        Report report = analyze(kernel(name));

        assertThat(Script.verdicts(report)).containsExactly(verdicts.split("; "));
        assertThat(report.findings().get(0).summary()).contains(words);
        assertThat(report.connection(1).forward().work().resends()).isEqualTo(resends);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            loss-write-middle  | warning request-lost 1005
            loss-send-tail     | warning request-lost 1003
            loss-ack           | warning response-lost 1001
            loss-atomic-ack    | warning response-lost 1001
            loss-read-response | warning response-lost 1005
            retry-exceeded     | error unanswered 1002; warning request-lost 1002
            ird-exceeded-loss  | error ird-exceeded 1001; warning response-lost 1001
            cm-rep-lost        | warning cm-retry 6
            """)
    void bothEndsTellWhatWasLostWhateverTheirClocksSay(String name, String verdicts) throws IOException {
        for (long offset : new long[] {0, 3_600_000_000_000L, -777_000_000}) {
            List<Script.Frame> a = kernel(name + ".a");
            List<Script.Frame> b = shifted(kernel(name + ".b"), offset);
            assertThat(withoutNotes(analyzeBoth(b, a))).containsExactly(verdicts.split("; "));
            Report report = analyzeBoth(a, b);
            assertThat(withoutNotes(report)).containsExactly(verdicts.split("; "));
            assertThat(report.otherEnd().clockOffsetNanos()).isBetween(offset - 100_000, offset + 100_000);
        }
    }

    @ParameterizedTest
    @CsvSource({"ird-exceeded-loss, ird-exceeded", "retry-exceeded, unanswered"})
    void aLossThatEndsInAnErrorPointsToIt(String name, String error) throws IOException {
        Report report = analyzeBoth(kernel(name + ".a"), kernel(name + ".b"));

        assertThat(report.findings().get(1).effect())
                .contains("did not recover", error + " error")
                .doesNotContain("delay");
    }

    @Test
    void aFatalLossKeepsOnlyTheFramesThatShowIt() throws IOException {
        Report report = analyze(kernel("ird-exceeded-loss.a"));

        assertThat(report.findings().get(1).effect()).contains("ird-exceeded error");
        assertThat(report.findings().get(1).frames()).containsExactly(2L, 10L, 16L);
        assertThat(report.findings().get(0).frames()).contains(25L, 34L);
    }

    @Test
    void messagesCarryTheirResults() throws IOException {
        Report mixed =
                Analysis.of(KERNEL.resolve("rc-mixed.pcap")).withMessages().run();
        Report refused = Analysis.of(KERNEL.resolve("access-bad-rkey.pcap"))
                .withMessages()
                .run();

        assertThat(mixed.messages())
                .extracting(Message::bytes)
                .containsExactly(0L, 1L, 2L, 3L, 256L, 257L, 0L, 700L, 0L, 255L, 700L, 8L, 8L, 8L, 4L);
        assertThat(mixed.messages().stream().map(Message::original).filter(Objects::nonNull))
                .containsExactly(100L, 105L, 777L);
        assertThat(mixed.messages().get(0).latencyNanos()).isEqualTo(1_537_000);
        assertThat(mixed.connection(1).forward().traffic().dscp()).containsExactly(26);
        assertThat(mixed.connection(1).forward().traffic().ecn()).containsExactly(0L, 0L, 18L, 0L);
        assertThat(refused.messages())
                .extracting(message -> message.status().toString())
                .containsExactly("completed", "completed", "failed", "flushed");
        assertThat(analyze(kernel("rc-send-vlan"))
                        .connection(1)
                        .forward()
                        .traffic()
                        .vlanPriorities())
                .containsExactly(3);
        assertThat(analyze(kernel("ird-exceeded"))
                        .connection(1)
                        .forward()
                        .work()
                        .peakOutstanding())
                .isEqualTo(12);
    }

    @ParameterizedTest
    @MethodSource("healthy")
    void aCaptureThatMissesAFrameOrStartsOrEndsAnywhereShowsNoFault(String name) throws IOException {
        List<Script.Frame> frames = kernel(name);
        for (int i = 0; i < frames.size(); i += 1 + frames.size() / 45) {
            List<Script.Frame> gapped = new ArrayList<>(frames);
            gapped.remove(i);
            for (List<Script.Frame> edited :
                    List.of(gapped, frames.subList(i, frames.size()), frames.subList(0, i + 1))) {
                assertThat(analyze(edited).findings())
                        .as("at frame %d, %d left", i + 1, edited.size())
                        .allMatch(finding -> finding.code() == Code.CAPTURE_GAP);
            }
        }
    }

    @ParameterizedTest
    @MethodSource("healthy")
    void aMissingDirectionIsNoFault(String name) throws IOException {
        List<Script.Frame> frames = kernel(name);
        for (Script.Frame sample : List.of(frames.get(0), frames.get(frames.size() - 1))) {
            assertThat(analyze(frames.stream()
                                    .filter(frame -> Arrays.equals(frame.bytes(), 6, 12, sample.bytes(), 6, 12))
                                    .toList())
                            .findings())
                    .isEmpty();
        }
    }

    @ParameterizedTest
    @MethodSource({"healthy", "faulty"})
    void mirrorCopiesOnOneInterfaceChangeNothing(String name) throws IOException {
        List<Script.Frame> frames = kernel(name);
        Report plain = analyze(frames);
        for (long lag : new long[] {0, 3_000, 200_000}) {
            Report mirrored = analyze(Stream.concat(frames.stream(), shifted(frames, lag).stream())
                    .sorted(Comparator.comparing(Script.Frame::nanos))
                    .toList());

            assertThat(Script.verdicts(mirrored)).isEqualTo(Script.verdicts(plain));
            assertThat(mirrored.connection(1).forward().work().resends())
                    .isEqualTo(plain.connection(1).forward().work().resends());
        }
    }

    @ParameterizedTest
    @MethodSource({"healthy", "faulty"})
    void aSecondRunOnTheSameQpsIsANewConnection(String name) throws IOException {
        List<Script.Frame> frames = kernel(name);
        Report once = analyze(frames);
        Report twice = analyze(Stream.concat(frames.stream(), shifted(frames, 60_000_000_000L).stream())
                .toList());

        assertThat(twice.connections()).hasSize(2 * once.connections().size());
        assertThat(withoutNotes(twice))
                .containsExactlyInAnyOrderElementsOf(
                        Stream.concat(withoutNotes(once).stream(), withoutNotes(once).stream())
                                .toList());
    }

    @ParameterizedTest
    @MethodSource("faulty")
    void noStartOrEndOfAFaultyCaptureMakesLinuxBreakARule(String name) throws IOException {
        List<Script.Frame> frames = kernel(name);
        for (int i = 0; i < frames.size(); i++) {
            for (List<Script.Frame> edited : List.of(frames.subList(i, frames.size()), frames.subList(0, i + 1))) {
                assertThat(analyze(edited).findings())
                        .as("at frame %d, %d left", i + 1, edited.size())
                        .noneMatch(finding -> finding.code() == Code.PROTOCOL_VIOLATION);
            }
        }
    }

    @Test
    void aSecondCaptureThatStartsLateEndsEarlyOrMissesAFrameShowsNoLoss() throws IOException {
        List<Script.Frame> a = kernel("loss-write-middle.a");
        List<Script.Frame> gapped = new ArrayList<>(kernel("loss-write-middle.b"));
        gapped.remove(10); // an ACK, which A received
        gapped.remove(1); // a request, which B acknowledged
        List<Script.Frame> whole = kernel("rc-send-pingpong");

        assertThat(Script.verdicts(analyzeBoth(a, gapped)))
                .containsExactly("warning request-lost 1005", "note capture-gap 1003");
        assertThat(analyzeBoth(whole, whole.subList(9, 30)).findings()).isEmpty();
        assertThat(analyzeBoth(whole.subList(9, 30), whole).findings()).isEmpty();
        assertThat(analyzeBoth(whole, a).warnings()).singleElement().asString().contains("no packet in common");
    }

    @Test
    void aRotatedSeriesIsReadInTimeOrder() throws IOException {
        List<Script.Frame> frames = kernel("loss-write-middle.a");
        List<Path> files = List.of(
                Script.write(folder.resolve("cap10"), frames.subList(15, 32)),
                Script.write(folder.resolve("cap9"), frames.subList(0, 15)));

        assertThat(new Analysis(new FileSeries(files), null, Selection.ALL, false, tally -> {})
                        .run()
                        .findings())
                .isEqualTo(analyze(frames).findings());
    }
}
