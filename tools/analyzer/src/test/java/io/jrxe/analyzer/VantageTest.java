package io.jrxe.analyzer;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.analyzer.decode.Selection;
import io.jrxe.analyzer.finding.Severity;
import io.jrxe.analyzer.input.Capture;
import io.jrxe.analyzer.input.FileSeries;
import io.jrxe.analyzer.input.Frames;
import io.jrxe.analyzer.summary.Message;
import io.jrxe.analyzer.summary.Report;
import java.io.IOException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Linux's traffic, captured at several places or by several clocks. */
class VantageTest extends AnalyzerTestBase {
    private static List<Script.Frame> merged(List<Script.Frame> one, List<Script.Frame> other) {
        return Stream.concat(one.stream(), other.stream())
                .sorted(Comparator.comparingLong(Script.Frame::nanos))
                .toList();
    }

    /** The frames that come from the MAC address of the first, or the others. */
    private static List<Script.Frame> tap(List<Script.Frame> frames, boolean first) {
        return frames.stream()
                .filter(frame ->
                        Arrays.equals(frame.bytes(), 6, 12, frames.get(0).bytes(), 6, 12) == first)
                .toList();
    }

    private static List<Long> messages(Report report) {
        return report.connections().stream()
                .flatMap(each -> each.directions().stream())
                .map(each -> each.work().outcomes().getOrDefault(Message.Status.COMPLETED, 0L))
                .sorted()
                .toList();
    }

    private Report analyzeFiles(List<Script.Frame> one, List<Script.Frame> other) throws IOException {
        return new Analysis(files("one", one, other), null, Selection.ALL, false, tally -> {}).run();
    }

    private Capture files(String name, List<Script.Frame> one, List<Script.Frame> other) throws IOException {
        return new FileSeries(List.of(
                Script.write(folder.resolve(name + "1"), one), Script.write(folder.resolve(name + "2"), other)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"cm-rping", "cm-rping-ipv6", "rc-read", "rc-send-ipv6", "rc-write-4qp", "rc-mixed"})
    void healthyTrafficStaysHealthy(String name) throws IOException {
        List<Script.Frame> frames = kernel(name);
        List<Long> expected = messages(analyze(frames));
        for (long offset : new long[] {3_000_000, -20_000_000, 20_000_000, 700_000_000}) {
            List<Script.Frame> late = shifted(tap(frames, false), offset);
            for (Report report : List.of(
                    analyze(merged(frames, shifted(frames, offset))),
                    analyzeFiles(frames, shifted(frames, offset)),
                    analyze(merged(tap(frames, true), late)),
                    analyzeFiles(tap(frames, true), late))) {
                assertThat(withoutNotes(report))
                        .as("%d ns: %s", offset, report.warnings())
                        .isEmpty();
                assertThat(messages(report))
                        .as("%d ns: %s", offset, report.warnings())
                        .isEqualTo(expected);
            }
        }
    }

    @Test
    void aLossIsStillFoundInMergedCaptures() throws IOException {
        List<Script.Frame> frames = kernel("loss-write-middle.a");
        Report report = analyze(merged(frames, shifted(kernel("loss-write-middle.b"), 300_000_000)));
        assertThat(withoutNotes(report)).containsExactly("warning request-lost 1005");
    }

    @Test
    void aPipeCannotBeCorrectedAndIsDoubted() throws IOException {
        List<Script.Frame> frames = kernel("cm-rping-ipv6");
        Capture file = FileSeries.of(Script.write(folder.resolve("pipe"), merged(frames, shifted(frames, 3_000_000))));
        Capture pipe = new Capture() {
            @Override
            public String name() {
                return "pipe";
            }

            @Override
            public Frames open() throws IOException {
                return file.open();
            }

            @Override
            public boolean isRepeatable() {
                return false;
            }
        };
        Report report = new Analysis(pipe, null, Selection.ALL, false, tally -> {}).run();
        assertThat(report.findings()).isNotEmpty().allMatch(finding -> finding.severity() == Severity.NOTE);
        assertThat(report.warnings()).singleElement().asString().contains("appears twice, 3 ms apart", "in doubt");
    }

    @ParameterizedTest
    @ValueSource(longs = {0, 40_000_000, 5_000_000_000L})
    void theOtherEndMayBeSeveralHostsWithTheirOwnClocksAndHours(long offset) throws IOException {
        List<Script.Frame> here = Script.frames(IntStream.range(0, 120)
                .mapToObj(i -> "> SEND_ONLY b=%1$d psn=%2$d\n< ACK b=%1$d psn=%2$d msn=%2$d\n+5ms\n"
                        .formatted(2 + i % 2, 1 + i / 2))
                .collect(Collectors.joining()));
        List<Script.Frame> second = IntStream.range(0, 240)
                .filter(i -> i % 4 < 2)
                .mapToObj(here::get)
                .toList();
        List<Script.Frame> third = IntStream.range(60, 160)
                .filter(i -> i % 4 >= 2)
                .mapToObj(here::get)
                .toList();
        Report report = new Analysis(
                        FileSeries.of(Script.write(folder.resolve("here"), here)),
                        files("there", second, shifted(third, offset)),
                        Selection.ALL,
                        false,
                        tally -> {})
                .run();
        assertThat(withoutNotes(report)).isEmpty();
        assertThat(Objects.requireNonNull(report.otherEnd()).matched()).isEqualTo(second.size() + third.size());
    }
}
