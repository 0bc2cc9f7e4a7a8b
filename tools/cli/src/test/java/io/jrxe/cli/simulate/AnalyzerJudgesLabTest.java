package io.jrxe.cli.simulate;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.analyzer.Analysis;
import io.jrxe.analyzer.finding.Finding;
import io.jrxe.analyzer.finding.Severity;
import io.jrxe.analyzer.summary.Report;
import io.jrxe.cli.simulate.PlantedLab.Trouble;
import io.jrxe.engine.topology.SwitchedNetwork;
import io.jrxe.engine.topology.Topology;
import io.jrxe.lab.Lab;
import io.jrxe.lab.file.LabFile;
import io.jrxe.lab.simulation.Simulation;
import io.jrxe.wire.capture.CaptureWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The lab knows what is wrong with it, and the analyzer sees only a capture. */
class AnalyzerJudgesLabTest {
    private static final int LABS = Integer.getInteger("jrxe.labs", 8);
    private static final long FIRST_SEED = Long.getLong("jrxe.firstLab", 0);
    private static final int SNAP_LENGTH = 128;

    @TempDir
    Path folder;

    @ParameterizedTest
    @EnumSource
    void theFirstFindingNamesWhatWasPlanted(Trouble trouble) throws IOException {
        List<String> misses = new ArrayList<>();
        for (long seed = FIRST_SEED; seed < FIRST_SEED + LABS; seed++) {
            PlantedLab planted = PlantedLab.of(trouble, seed);
            Lab lab = LabFile.parse(planted.yaml());
            Report report = Analysis.of(capture(lab, planted.atSink(), seed)).run();
            assertThat(report.connections()).isNotEmpty();
            if (!isRight(
                    report,
                    trouble,
                    lab.topology().nic(planted.host()).address().toString())) {
                misses.add("seed " + seed + ", " + planted + report.warnings()
                        + report.findings().stream()
                                .limit(2)
                                .map(each -> each.code() + ": " + each.summary())
                                .toList());
            }
        }
        misses.forEach(System.out::println);
        System.out.println(trouble + ": right in " + (LABS - misses.size()) + " of " + LABS + " labs");
        assertThat(misses).hasSizeLessThanOrEqualTo(trouble == Trouble.NONE ? 0 : LABS / 20);
    }

    private static boolean isRight(Report report, Trouble trouble, String address) {
        if (trouble == Trouble.NONE) {
            return report.warnings().isEmpty()
                    && report.findings().stream().allMatch(each -> each.severity() == Severity.NOTE);
        }
        if (report.findings().isEmpty()) {
            return false;
        }
        Finding first = report.findings().get(0);
        return trouble.codes.contains(first.code())
                && (first.hosts().isEmpty()
                        ? first.summary().contains(address + " ")
                        : first.hosts().contains(address));
    }

    /** As {@code jrxe simulate --pcap} does, with {@code --port sink} or without. */
    private Path capture(Lab lab, boolean atSink, long seed) throws IOException {
        Path file = folder.resolve(seed + ".pcap");
        try (CaptureWriter writer = CaptureWriter.create(file);
                Simulation simulation = new Simulation(lab, seed)) {
            SwitchedNetwork.Tap tap = (time, sent, frame) -> {
                try {
                    if (atSink || !sent || frame[0] == 1) {
                        writer.write(time, Arrays.copyOf(frame, Math.min(frame.length, SNAP_LENGTH)), frame.length);
                    }
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            };
            List<String> ports = atSink
                    ? List.of("sink")
                    : lab.topology().nics().stream().map(Topology.Nic::name).toList();
            ports.forEach(port -> simulation.network().tap(port, tap));
            simulation.runUntil(Duration.ofMillis(4));
        }
        return file;
    }
}
