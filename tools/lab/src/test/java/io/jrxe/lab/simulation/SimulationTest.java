package io.jrxe.lab.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.jrxe.engine.topology.PortCounters;
import io.jrxe.lab.file.LabFile;
import io.jrxe.lab.simulation.Results.FlowResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Whole labs, against arithmetic. */
class SimulationTest {
    /** Ethernet with FCS, preamble and gap, IPv4, UDP, BTH and ICRC. */
    private static final int OVERHEAD = 38 + 20 + 8 + 12 + 4;

    /** The share of a link that 64 KiB WRITEs leave for payload. */
    private static final double EFFICIENCY = 65_536.0 / (65_536 + 16 * OVERHEAD + 16);

    private static final String INCAST = """
            switches: {s1: {%s}}
            hosts:
              sink: {nics: [{to: s1, gbit: 40}]}
              sender: {count: %d, nics: [{to: s1, gbit: 40}]}
            flows: [{from: sender, to: sink}]
            """;

    private static final String PAIR = """
            switches: {s1: {}}
            hosts: {h: {count: 2, nics: [{to: s1, gbit: 10, mtu: %d}]}}
            flows: [{from: h1, to: h2, %s}]
            """;

    static IntStream twoToSixteen() {
        return IntStream.rangeClosed(2, 16);
    }

    private static Results run(String lab, int millis, int skipMillis) {
        return Simulation.run(LabFile.parse(lab), 0, Duration.ofMillis(millis), Duration.ofMillis(skipMillis));
    }

    private static long total(Results results, ToLongFunction<PortCounters> counter) {
        return results.ports().stream().mapToLong(counter).sum();
    }

    @Test
    void unlikeAdaptersAgreeOnTheirDepths(@TempDir Path folder) throws IOException {
        Path small = Files.writeString(folder.resolve("small.txt"), "max_qp_wr: 16\nmax_qp_rd_atom: 2\n");

        Results results = run("""
                switches: {s1: {}}
                hosts:
                  a: {nics: [{to: s1, like: "%s"}]}
                  b: {nics: [{to: s1, like: connectx}]}
                flows: [{from: a, to: b, op: read, size: 4k}]
                """.formatted(small), 1, 0);

        assertThat(results.hasFailure()).isFalse();
        assertThat(results.gbitPerSecond()).isPositive();
    }

    @ParameterizedTest
    @MethodSource("twoToSixteen")
    void incastDropsWithoutPfc(int senders) {
        Results results = run(INCAST.formatted("", senders), 6, 0);

        assertThat(total(results, PortCounters::drops)).isPositive();
        assertThat(total(results, PortCounters::pauses)).isZero();
        // No sender is spared by the luck of its timing.
        assertThat(results.flows()).allMatch(flow -> flow.retransmits() > 0);
        assertThat(results.gbitPerSecond()).isLessThan(40 * EFFICIENCY);
    }

    @ParameterizedTest
    @MethodSource("twoToSixteen")
    void incastWithPfcLosesNothingAndFillsTheLink(int senders) {
        Results results = run(INCAST.formatted("pfc: true", senders), 10, 0);

        assertThat(total(results, PortCounters::drops)).isZero();
        assertThat(total(results, PortCounters::pauses)).isPositive();
        assertThat(results.flows()).allMatch(flow -> flow.retransmits() == 0);
        assertThat(results.gbitPerSecond()).isBetween(0.999 * 40 * EFFICIENCY, 40 * EFFICIENCY);
        assertThat(results.fairness()).isGreaterThan(0.99);
    }

    /** The last two columns are a message's packets, and its bytes of RETH or AETH. */
    @ParameterizedTest
    @CsvSource({
        "9000, write, 65536, 16, 16",
        "1500, write, 65536, 64, 16",
        "9000, send, 5000, 2, 0",
        "9000, read, 65536, 16, 8",
        "9000, write, 256, 1, 16",
        "9000, write, 33554432, 8192, 16"
    })
    void oneFlowGetsTheLinkLessItsHeaders(int mtu, String op, int size, int packets, int extra) {
        Results results = run(PAIR.formatted(mtu, "op: " + op + ", size: " + size), 4, 1);

        assertThat(results.flows().get(0).gbitPerSecond())
                .isCloseTo(10.0 * size / (size + packets * OVERHEAD + extra), withinPercentage(0.15));
    }

    @Test
    void aFlowWithAnEndFinishesWhenArithmeticSays() {
        FlowResult flow = run(PAIR.formatted(9000, "op: send, size: 4k, bytes: 41960, start: 1ms"), 2, 0)
                .flows()
                .get(0);

        // The switch holds each frame for its own length, so the short last one waits for a full one.
        double bytesInLine = 11 * (4096 + OVERHEAD) + (1000 + OVERHEAD) + 2 * (4 + OVERHEAD);
        assertThat(flow.bytes()).isEqualTo(41_960);
        assertThat((double) flow.finished().orElseThrow().toNanos())
                .isCloseTo(1_000_000 + 0.8 * bytesInLine + 4 * 1000, within(4.0));
    }

    @Test
    void oneMessageAtATimeTakesARoundTripEach() {
        Results results = run(PAIR.formatted(9000, "op: send, size: 1000, depth: 1"), 5, 0);

        double roundTripNanos = 2 * 0.8 * (1000 + OVERHEAD + 4 + OVERHEAD) + 4 * 1000;
        assertThat(results.gbitPerSecond()).isCloseTo(8000 / roundTripNanos, withinPercentage(0.2));
    }

    @Test
    void sharesAtOnePortAreMaxMin() {
        Results results = run("""
                switches: {s1: {pfc: true, buffer: 1MiB}}
                hosts:
                  sink: {nics: {to: s1, gbit: 40}}
                  slow: {nics: {to: s1, gbit: 4}}
                  fast: {count: 2, nics: {to: s1, gbit: 40}}
                flows: [{from: [slow, fast], to: sink}]
                """, 12, 2);

        assertRates(results, 3, 4, 18, 18);
    }

    /** PFC stops ports and not flows, so flows that come in by one port split one share. */
    @Test
    void pfcSharesByPort() {
        Results results = run("""
                switches: {s1: {pfc: {xoff: 64k}}, s2: {pfc: {xoff: 64k}}}
                links: [{between: [s1, s2], gbit: 40}]
                hosts:
                  far: {count: 3, nics: {to: s1, gbit: 40}}
                  near: {nics: {to: s2, gbit: 40}}
                  sink: {nics: {to: s2, gbit: 40}}
                flows: [{from: [far, near], to: sink}]
                """, 12, 2);

        assertRates(results, 5, 20 / 3.0, 20 / 3.0, 20 / 3.0, 20);
    }

    @Test
    void fairnessLeavesOutFlowsThatAreOverOrYetToStart() {
        Results results = run("""
                switches: {s1: {pfc: true}}
                hosts: {h: {count: 4, nics: {to: s1, gbit: 10}}}
                flows:
                  - {from: h1, to: h2}
                  - {from: h3, to: h4, bytes: 64k}
                  - {from: h4, to: h3, start: 1s}
                """, 2, 1);

        assertThat(results.flows()).map(FlowResult::active).containsExactly(true, false, false);
        assertThat(results.fairness()).isEqualTo(1);
    }

    @Test
    void eventsHappenAtTheirTimes() {
        Results results =
                run(INCAST.formatted("pfc: true", 1) + "events: [{at: 1ms, pause-storm: sink, for: 2ms}]", 4, 0);

        assertRates(results, 1, 20);
        assertThat(results.ports().get(0).pausedNanos()).isCloseTo(2_000_000, within(100L));
    }

    @Test
    void aFlowThatFailsSaysWhy() {
        Results results = run(PAIR.formatted(9000, "timeout: 6") + "events: [{at: 100us, fail: h2}]", 5, 0);

        assertThat(results.hasFailure()).isTrue();
        assertThat(results.flows().get(0).error().orElseThrow()).contains("RETRY_EXC_ERR", "it had no route to h2");
    }

    @Test
    void aSeedGivesTheSameRunHoweverItIsWatched() {
        String lab = """
                fat-tree: {k: 4, gbit: 10, switch: {buffer: 100k, ecn: true}}
                flows: [{from: h, to: h, shift: 5}]
                """;
        Results whole = run(lab, 1, 0);
        try (Simulation watched = new Simulation(LabFile.parse(lab), 0)) {
            for (int micros = 0; micros <= 1000; micros += 8) {
                watched.runUntil(Duration.ofNanos(1000L * micros));
            }
            assertThat(watched.results()).isEqualTo(whole);
        }
        assertThat(Simulation.run(LabFile.parse(lab), 1, Duration.ofMillis(1), Duration.ZERO))
                .isNotEqualTo(whole);
    }

    private static void assertRates(Results results, double percent, double... wireRates) {
        assertThat(results.flows()).hasSize(wireRates.length);
        for (int i = 0; i < wireRates.length; i++) {
            assertThat(results.flows().get(i).gbitPerSecond())
                    .isCloseTo(wireRates[i] * EFFICIENCY, withinPercentage(percent));
        }
    }
}
