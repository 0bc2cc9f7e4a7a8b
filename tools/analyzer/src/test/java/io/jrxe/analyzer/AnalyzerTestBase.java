package io.jrxe.analyzer;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.analyzer.summary.Report;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;

/** Analyses scripts and edited captures through real files. */
abstract class AnalyzerTestBase {
    static final Path KERNEL = Path.of("src/test/resources/kernel");

    @TempDir
    Path folder;

    Report analyze(String script) throws IOException {
        return analyze(Script.frames(script));
    }

    Report analyze(List<Script.Frame> frames) throws IOException {
        return Analysis.of(Script.write(folder.resolve("a.pcap"), frames)).run();
    }

    Report analyzeBoth(List<Script.Frame> here, List<Script.Frame> there) throws IOException {
        return Analysis.of(Script.write(folder.resolve("a.pcap"), here))
                .withOtherEnd(Script.write(folder.resolve("b.pcap"), there))
                .run();
    }

    /** Asserts that the script has this finding and no other, and returns its summary. */
    String only(String verdict, String script) throws IOException {
        Report report = analyze(script);
        assertThat(Script.verdicts(report)).as("%s", report.findings()).containsExactly(verdict);
        return report.findings().get(0).summary();
    }

    Report assertHealthy(String script) throws IOException {
        Report report = analyze(script);
        assertThat(report.findings()).isEmpty();
        return report;
    }

    static List<Script.Frame> kernel(String name) throws IOException {
        return Script.read(KERNEL.resolve(name + ".pcap"));
    }

    static List<Script.Frame> shifted(List<Script.Frame> frames, long nanos) {
        return frames.stream()
                .map(frame -> new Script.Frame(frame.nanos() + nanos, frame.bytes()))
                .toList();
    }

    static List<String> withoutNotes(Report report) {
        return Script.verdicts(report).stream()
                .filter(verdict -> !verdict.startsWith("note"))
                .toList();
    }
}
