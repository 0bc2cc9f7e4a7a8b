package io.jrxe.lab.congestion;

import static io.jrxe.lab.congestion.Labs.FULL_LINK;
import static io.jrxe.lab.congestion.Labs.gbit;
import static io.jrxe.lab.congestion.Labs.ofPorts;
import static io.jrxe.lab.congestion.Labs.run;
import static io.jrxe.lab.congestion.Labs.withCongestion;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.jrxe.engine.topology.PortCounters;
import io.jrxe.lab.simulation.Results;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The scenarios of the DCQCN paper, and shares that follow from arithmetic. With {@code -Djrxe.depth=N} they run for N seeds,
 * and the incast for every count of senders.
 */
class DcqcnScenariosTest {
    private static final int DEPTH = Integer.getInteger("jrxe.depth", 1);

    /** A queue that is kept short now and then runs empty, so DCQCN never quite fills a link. */
    private static final double FULL_ENOUGH = 0.85;

    static LongStream seeds() {
        long first = Long.getLong("jrxe.seed", 0);
        return LongStream.range(first, first + DEPTH);
    }

    static Stream<Arguments> incasts() {
        int[] counts =
                DEPTH == 1 ? new int[] {2, 16} : IntStream.rangeClosed(2, 16).toArray();
        return seeds().boxed().flatMap(seed -> IntStream.of(counts).mapToObj(count -> Arguments.of(count, seed)));
    }

    private static void assertSettled(Results results) {
        assertThat(results.gbitPerSecond()).isBetween(FULL_ENOUGH * 40, 1.001 * FULL_LINK);
        assertThat(results.fairness()).isGreaterThan(0.95);
        assertThat(ofPorts(results, PortCounters::pauses).sum()).isZero();
        assertThat(ofPorts(results, PortCounters::drops).sum()).isZero();
        assertThat(ofPorts(results, PortCounters::maxQueueBytes).max().orElseThrow())
                .isLessThan(400_000);
        assertThat(results.flows()).allMatch(flow -> flow.cnps() > 0 && flow.retransmits() == 0);
    }

    @ParameterizedTest
    @MethodSource("incasts")
    void incastSettlesFullFairAndWithoutPauses(int senders, long seed) {
        assertSettled(run(Labs.incast(senders), seed, 25, 75));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void soDoesAnIncastOfReadResponses(long seed) {
        assertSettled(run(Labs.incast(4).replace("op: write", "op: read"), seed, 25, 60));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aSenderThatIsHeldBackElsewhereLeavesTheRestToBeSharedByConnection(long seed) {
        Results results = run("""
                switches: {s1: {pfc: true, ecn: true}}
                hosts:
                  slow: {nics: [{to: s1, gbit: 1, congestion: dcqcn}]}
                  h: {count: 3, nics: [{to: s1, gbit: 40, congestion: dcqcn}]}
                flows:
                  - {from: slow, to: h3}
                  - {from: h1, to: h3, qps: 2}
                  - {from: h2, to: h3, qps: 4}
                """, seed, 25, 85);

        double share = FULL_LINK * 39 / 40 / 6;
        assertThat(gbit(results, 0)).isCloseTo(FULL_LINK / 40, withinPercentage(10));
        assertThat(gbit(results, 1)).isCloseTo(2 * share, withinPercentage(10));
        assertThat(gbit(results, 2)).isCloseTo(4 * share, withinPercentage(10));
    }

    /** PFC shares a link between ports. So h4 gets a third to a half, as ECMP puts the others on two ports or on one. */
    @ParameterizedTest
    @MethodSource("seeds")
    void pfcAloneIsUnfairAndDcqcnCuresThat(long seed) {
        String lab = Labs.read("unfairness");

        Results alone = run(withCongestion(lab, "none"), seed, 10, 20);

        assertThat(gbit(alone, 3)).isBetween(0.99 * FULL_LINK / 3, 1.01 * FULL_LINK / 2);
        assertThat(alone.fairness()).isLessThan(0.91);
        assertSettled(run(lab, seed, 35, 65));
    }

    /**
     * A flow has its max-min share only if some link on its path is full, and here that is an uplink of t1. With one seed in
     * sixteen, ECMP gives the flow an uplink to itself, and there is no victim.
     */
    @ParameterizedTest
    @MethodSource("seeds")
    void pfcAloneMakesAVictimAndDcqcnCuresThat(long seed) {
        String lab = Labs.read("victim");

        Results alone = run(withCongestion(lab, "none"), seed, 10, 20);
        Results cured = run(lab, seed, 40, 60);

        assumeTrue(gbit(cured, 0) < 0.99 * FULL_LINK, "the flow has an uplink to itself");
        assertThat(gbit(alone, 0)).isLessThan(FULL_LINK / 4);
        assertThat(fullerUplink(alone)).isLessThan(0.7);
        assertThat(gbit(cured, 0)).isGreaterThan(2 * gbit(alone, 0));
        assertThat(fullerUplink(cured)).isGreaterThan(FULL_ENOUGH);
        assertThat(ofPorts(cured, PortCounters::pauses).sum()).isZero();
    }

    private static double fullerUplink(Results results) {
        long bytes = ofPorts(results, port -> port.name().startsWith("t1:l") ? port.bytes() : 0)
                .max()
                .orElseThrow();
        return 8.0 * bytes / 40 / results.until().minus(results.from()).toNanos();
    }
}
