package io.jrxe.properties.analyzer;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.analyzer.Analysis;
import io.jrxe.analyzer.decode.Selection;
import io.jrxe.analyzer.finding.Severity;
import io.jrxe.analyzer.summary.Report;
import io.jrxe.wire.Operation;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/** However a healthy run is captured, it draws no warning, and each of its messages counts once. */
class VantagePointsTest {
    @Property(tries = 150, shrinking = ShrinkingMode.OFF)
    void twoEndsMerged(@ForAll long seed) {
        Run run = new Run(Workload.of(seed, false));
        long offset = offset(seed);
        check(
                seed,
                Stream.concat(
                        run.ports.get(0).stream(), run.ports.get(1).stream().map(seen -> later(seen, offset))));
    }

    @Property(tries = 150, shrinking = ShrinkingMode.OFF)
    void oneTapAndClockForEachDirection(@ForAll long seed) {
        long offset = offset(seed);
        check(
                seed,
                new Run(Workload.of(seed, false))
                        .ports.get((int) (seed & 1)).stream().map(seen -> later(seen, seen.sent() ? offset : 0)));
    }

    @Property(tries = 150, shrinking = ShrinkingMode.OFF)
    void aPortMirroredSeveralTimes(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(~seed);
        int sightings = random.nextInt(2, 5);
        long apart = 1L << random.nextInt(22);
        check(
                seed,
                new Run(Workload.of(seed, false))
                        .ports.get((int) (seed & 1)).stream()
                                .flatMap(seen ->
                                        IntStream.range(0, sightings).mapToObj(copy -> later(seen, copy * apart))));
    }

    /** From a microsecond to a quarter of an hour, either way. */
    private static long offset(long seed) {
        SplittableRandom random = new SplittableRandom(~seed);
        return (random.nextBoolean() ? 1 : -1) * (long) Math.pow(10, random.nextDouble(3, 12));
    }

    private static Run.Seen later(Run.Seen seen, long nanos) {
        return new Run.Seen(seen.nanos() + nanos, seen.datagram(), seen.sent());
    }

    private static void check(long seed, Stream<Run.Seen> packets) {
        List<Run.Seen> capture =
                packets.sorted(Comparator.comparingLong(Run.Seen::nanos)).toList();
        Report report = analyze(capture);
        int messages = Workload.of(seed, false).steps().size();
        String context = report.warnings() + "\n" + Run.describe(capture);
        assertThat(report.findings()).as(context).allMatch(finding -> finding.severity() == Severity.NOTE);
        // One round of requests and answers, seen twice, is just what a lost answer looks like, and a repeat much later
        // is what a second run looks like.
        if (report.warnings().stream().anyMatch(warning -> warning.contains("cannot tell whether"))) {
            boolean rerun =
                    capture.get(capture.size() - 1).nanos() - capture.get(0).nanos() > 30_000_000_000L;
            assertThat(rerun || hasOneAckPerQp(capture)).as(context).isTrue();
            return;
        }
        assertThat(report.connections().stream()
                        .flatMap(connection -> connection.directions().stream())
                        .mapToLong(direction -> direction.work().messages())
                        .sum())
                .as(context)
                .isEqualTo(messages);
    }

    private static boolean hasOneAckPerQp(List<Run.Seen> capture) {
        return capture.stream()
                .filter(seen -> seen.view().opcode().operation() == Operation.ACKNOWLEDGE)
                .collect(Collectors.groupingBy(
                        seen -> List.of(
                                seen.datagram().flow(), seen.view().bth().destinationQp()),
                        Collectors.mapping(Run.Seen::psn, Collectors.toSet())))
                .values()
                .stream()
                .allMatch(psns -> psns.size() == 1);
    }

    private static Report analyze(List<Run.Seen> capture) {
        try {
            return new Analysis(new PortCapture(capture, 2_000_000_000_000L), null, Selection.ALL, false, tally -> {})
                    .run();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
