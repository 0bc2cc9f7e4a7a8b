package io.jrxe.cli.simulate;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.analyzer.Analysis;
import io.jrxe.analyzer.finding.Finding;
import io.jrxe.analyzer.finding.Severity;
import io.jrxe.analyzer.summary.Report;
import io.jrxe.cli.simulate.PlantedLab.Trouble;
import io.jrxe.engine.topology.Topology;
import io.jrxe.lab.Lab;
import io.jrxe.lab.file.LabFile;
import io.jrxe.lab.simulation.Simulation;
import io.jrxe.wire.capture.CaptureFormat;
import io.jrxe.wire.capture.CaptureWriter;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The lab knows what is wrong with it, and the analyzer sees only a capture. */
class AnalyzerJudgesLabTest {
    private static final int LABS = Integer.getInteger("jrxe.labs", 3);
    private static final long FIRST_SEED = Long.getLong("jrxe.firstLab", 0);
    private static final int SNAP_LENGTH = 128;

    /** Where a capture is made, how far its clock is ahead, and when it runs. */
    private record Place(String port, long aheadNanos, long fromNanos, long toNanos) {}

    @TempDir
    Path folder;

    /** The seeds of this run, and those that once were misjudged. */
    private static long[] seeds(long... earlierMisses) {
        return LongStream.concat(LongStream.range(FIRST_SEED, FIRST_SEED + LABS), LongStream.of(earlierMisses))
                .toArray();
    }

    @ParameterizedTest
    @EnumSource
    void theFirstFindingNamesWhatWasPlanted(Trouble trouble) throws IOException {
        List<String> misses = new ArrayList<>();
        long[] seeds = trouble == Trouble.PAUSE_STORM ? seeds(5045) : seeds();
        for (long seed : seeds) {
            PlantedLab planted = PlantedLab.of(trouble, seed);
            Lab lab = LabFile.parse(planted.yaml());
            Report report =
                    Analysis.of(capture(lab, planted.atSink(), trouble, seed)).run();
            assertThat(report.connections()).isNotEmpty();
            if (report.copies() > 0
                    || !isRight(
                            report,
                            trouble,
                            lab.topology().nic(planted.host()).address().toString())) {
                misses.add("seed " + seed + ", " + planted + report.copies() + " copies, " + report.warnings()
                        + firstFindings(report));
            }
        }
        misses.forEach(System.out::println);
        System.out.println(trouble + ": right in " + (seeds.length - misses.size()) + " of " + seeds.length + " labs");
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

    /** Each place starts and stops capturing when it will, and has a clock of its own or the common one. */
    @Test
    void aHealthyLabStaysHealthyAtWhateverPlacesItIsCaptured() throws IOException {
        List<String> misses = new ArrayList<>();
        long[] seeds = seeds(5032, 5099, 6000, 6010, 8094);
        for (long seed : seeds) {
            SplittableRandom random = new SplittableRandom(~seed);
            PlantedLab planted = PlantedLab.of(Trouble.NONE, seed);
            long skew = random.nextBoolean() ? 0 : (long) Math.pow(10, random.nextDouble(3, 10));
            List<Place> places = new ArrayList<>();
            for (String port : List.of("sink", "s1:sink", "s1:s2", "odd", "sender1", "sender2")) {
                if (random.nextBoolean() || (port.equals("sender2") && places.isEmpty())) {
                    places.add(new Place(
                            port,
                            random.nextLong(skew + 1),
                            random.nextLong(300_000),
                            2_000_000 - random.nextLong(300_000)));
                }
            }
            Path file = capture(LabFile.parse(planted.yaml()), places, true, seed, Duration.ofMillis(2));
            Report report = Analysis.of(file).run();
            if (report.findings().stream().anyMatch(each -> each.severity() != Severity.NOTE)) {
                misses.add("seed " + seed + ", " + places + ", " + planted + report.warnings() + firstFindings(report));
            }
        }
        misses.forEach(System.out::println);
        System.out.println("PLACES: right in " + (seeds.length - misses.size()) + " of " + seeds.length + " labs");
        assertThat(misses).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"size: 1k, depth: 1", "size: 4k, depth: 1, op: read"})
    void aHealthyRingHasNoSlowFlowAlthoughItsPathsDifferInLength(String flow) throws IOException {
        Lab lab = LabFile.parse("""
                version: 1
                fat-tree: {k: 4, gbit: 25, switch: {pfc: true}}
                flows: [{from: h, to: h, shift: 1, %s}]
                """.formatted(flow));
        List<Place> places = lab.topology().nics().stream()
                .map(nic -> new Place(nic.name(), 0, 0, Long.MAX_VALUE))
                .toList();
        Report report = Analysis.of(capture(lab, places, false, 0, Duration.ofMillis(1)))
                .run();
        assertThat(report.connections()).hasSize(16);
        assertThat(firstFindings(report)).isEmpty();
    }

    private static List<String> firstFindings(Report report) {
        return report.findings().stream()
                .limit(2)
                .map(each -> each.code() + ": " + each.summary())
                .toList();
    }

    /** As {@code jrxe simulate --pcap} does, with {@code --port sink} or without. */
    private Path capture(Lab lab, boolean atSink, Trouble trouble, long seed) throws IOException {
        List<Place> places = lab.topology().nics().stream()
                .map(Topology.Nic::name)
                .filter(name -> !atSink || name.equals("sink"))
                .map(name -> new Place(name, 0, 0, Long.MAX_VALUE))
                .toList();
        // An incast looks different once the retries have begun to run out.
        return capture(
                lab, places, atSink, seed, Duration.ofMillis(trouble == Trouble.INCAST && seed % 2 == 1 ? 12 : 4));
    }

    /** Merges what some places see. Pause frames are always kept. */
    private Path capture(Lab lab, List<Place> places, boolean sentToo, long seed, Duration length) throws IOException {
        @SuppressWarnings("ArrayRecordComponent") // never compared
        record Frame(long nanos, byte[] start, int length) {}
        List<Frame> frames = new ArrayList<>();
        try (Simulation simulation = new Simulation(lab, seed)) {
            places.forEach(place -> simulation.network().tap(place.port, (time, sent, frame) -> {
                if (time >= place.fromNanos && time <= place.toNanos && (sentToo || !sent || frame[0] == 1)) {
                    frames.add(new Frame(
                            time + place.aheadNanos,
                            Arrays.copyOf(frame, Math.min(frame.length, SNAP_LENGTH)),
                            frame.length));
                }
            }));
            simulation.runUntil(length);
        }
        frames.sort(Comparator.comparingLong(Frame::nanos));
        Path file = folder.resolve("lab.pcap");
        try (CaptureWriter writer = new CaptureWriter(
                new BufferedOutputStream(Files.newOutputStream(file)),
                CaptureFormat.PCAP,
                CaptureWriter.LINK_TYPE_ETHERNET)) {
            for (Frame frame : frames) {
                writer.write(frame.nanos, frame.start, frame.length);
            }
        }
        return file;
    }
}
