package io.jrxe.engine.topology;

import static io.jrxe.engine.topology.Testbed.FULL_FRAME;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.jrxe.engine.topology.Testbed.Seen;
import io.jrxe.engine.topology.Testbed.Writer;
import io.jrxe.verbs.Counter;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PfcTest {
    private static final Cable CABLE = Cable.gbit(40);
    private static final SwitchOptions LOSSLESS =
            SwitchOptions.defaults().buffer(256 << 10).pfc();
    private static final int PRIORITY_3 = 26 << 2;

    @Test
    void pauseFramesAre802dot1Qbb() {
        try (Testbed bed = new Testbed(Topology.star(3, CABLE, LOSSLESS))) {
            List<Seen> seen = bed.watch("h1");
            bed.connect("h1", "h3", PRIORITY_3).write(4);
            bed.connect("h2", "h3", PRIORITY_3).write(4);
            bed.runMicros(200);

            String head = "0180c2000001" + "060001000001" + "8808" + "0101" + "0008" + "0000".repeat(3);
            String tail = "0000".repeat(4) + "00".repeat(26);
            assertThat(seen.stream()
                            .filter(Seen::isPause)
                            .map(pause -> HexFormat.of().formatHex(pause.frame())))
                    .startsWith(head + "ffff" + tail, head + "0000" + tail);
        }
    }

    @Test
    void aNicBeginsNoPacketWhileItIsPaused() {
        try (Testbed bed = new Testbed(Topology.star(4, CABLE, LOSSLESS))) {
            List<Seen> seen = bed.watch("h1");
            bed.device("h1").inject("duplicate dir=out rate=30%");
            IntStream.rangeClosed(1, 3)
                    .forEach(host -> bed.connect("h" + host, "h4").write(20));
            bed.fabric.runUntilIdle(Duration.ofSeconds(1));

            boolean paused = false;
            long pausedNanos = 0;
            for (Seen frame : seen) {
                if (frame.isPause() && paused != (frame.frame()[18] != 0)) {
                    paused = !paused;
                    pausedNanos += paused ? -frame.time() : frame.time();
                }
                assertThat(paused && frame.sent()).isFalse();
            }
            assertThat(bed.network.port("h1").pausedNanos()).isPositive().isEqualTo(pausedNanos);
        }
    }

    /** Nothing drains during a storm, so the switch must hold all that is sent until the pause takes effect. */
    @ParameterizedTest
    @CsvSource({"10, 100", "40, 1000", "100, 5000", "400, 50000"})
    void headroomMustCoverTheRoundTrip(int gbit, int delayNanos) {
        long roundTrip = 2L * gbit * delayNanos / 8;
        Cable cable = Cable.gbit(gbit).delay(Duration.ofNanos(delayNanos)).mtu(4200);
        SwitchOptions options = LOSSLESS.xoff(20_000);

        PortCounters ample = stalledPort(cable, options);
        assertThat(ample.drops()).isZero();
        assertThat(ample.maxQueueBytes() - 20_000).isBetween(roundTrip * 99 / 100, roundTrip + 2 * FULL_FRAME);
        assertThat(stalledPort(cable, options.headroom(roundTrip + 3 * FULL_FRAME))
                        .drops())
                .isZero();
        assertThat(stalledPort(cable, options.headroom(roundTrip * 9 / 10)).drops())
                .isPositive();
    }

    private static PortCounters stalledPort(Cable cable, SwitchOptions options) {
        try (Testbed bed = new Testbed(Topology.star(2, cable, options))) {
            bed.network.pauseStorm("h2", true);
            bed.runMicros(100);
            bed.connect("h1", "h2").write(100);
            bed.runMicros(500);
            return bed.network.port("s1:h2");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 4})
    void theDynamicThresholdIsAQuarterOfWhatIsFree(int senders) {
        long buffer = 4 << 20;
        Cable cable = CABLE.delay(Duration.ZERO);
        try (Testbed bed = new Testbed(Topology.star(5, cable, LOSSLESS.buffer(buffer)))) {
            bed.network.pauseStorm("h5", true);
            IntStream.rangeClosed(1, senders)
                    .forEach(host -> bed.connect("h" + host, "h5").write(20));
            bed.runMicros(400);

            // Each holds t = (buffer - senders * t) / 4.
            assertThat(bed.network.port("s1:h5").queueBytes())
                    .isCloseTo(senders * buffer / (4 + senders), within(2L * senders * FULL_FRAME));
        }
    }

    @Test
    void aLongPauseIsRenewedBeforeItRunsOut() {
        try (Testbed bed = new Testbed(Topology.star(2, CABLE, LOSSLESS))) {
            List<Seen> seen = bed.watch("h1");
            bed.network.pauseStorm("h2", true);
            Writer writer = bed.connect("h1", "h2").write(10);
            bed.runMicros(5000);
            assertThat(writer.completed()).isZero();
            List<Long> times =
                    seen.stream().filter(Seen::isPause).map(Seen::time).toList();
            bed.network.pauseStorm("h2", false);
            bed.runMicros(200);

            assertThat(times).hasSizeGreaterThan(5);
            for (int i = 1; i < times.size(); i++) {
                assertThat(times.get(i) - times.get(i - 1)).isLessThan(65_535 * 512 / 40);
            }
            assertThat(writer.completed()).isEqualTo(10);
            assertThat(bed.network.deadlocks()).isEmpty();
        }
    }

    @Test
    void aPausedSenderOutlastsAllItsAckTimeouts() {
        try (Testbed bed = new Testbed(Topology.star(2, CABLE, LOSSLESS))) {
            bed.network.pauseStorm("h2", true);
            Writer writer = bed.connect("h1", "h2").write(10);
            bed.runMicros(1_000_000);
            bed.network.pauseStorm("h2", false);
            bed.runMicros(1000);

            assertThat(writer.completed()).isEqualTo(10);
            assertThat(bed.device("h1").counter(Counter.LOCAL_ACK_TIMEOUT_ERR)).isOne();
        }
    }

    @Test
    void aSwitchIgnoresPausesForAPriorityThatIsLossyThere() {
        Topology mismatched = Topology.builder()
                .addSwitch("s1", LOSSLESS.pfcOn(4))
                .addSwitch("s2", LOSSLESS)
                .addLink("s1", "s2", CABLE)
                .addNic("h1", "s1", CABLE)
                .addNic("h2", "s2", CABLE)
                .build();
        try (Testbed bed = new Testbed(mismatched)) {
            bed.network.pauseStorm("h2", true);
            bed.runMicros(10);

            assertThat(bed.connect("h1", "h2", PRIORITY_3).write(10).await().explanation())
                    .contains("s1 has no PFC on priority 3 and ignored its pause");
            assertThat(bed.network.port("s2:s1").pauses()).isPositive();
            assertThat(bed.network.port("s1:s2").pausedNanos()).isZero();
        }
    }

    @Test
    void onlyTheCongestedPriorityIsPaused() {
        try (Testbed bed = new Testbed(Topology.star(3, CABLE, LOSSLESS))) {
            bed.network.pauseStorm("h2", true);
            bed.connect("h1", "h2", PRIORITY_3).write(10);
            bed.runMicros(100);
            Writer victim = bed.connect("h1", "h3", PRIORITY_3).write(1);
            Writer other = bed.connect("h1", "h3").write(1);
            bed.runMicros(100);

            assertThat(victim.completed()).isZero();
            assertThat(other.completed()).isOne();
        }
    }

    @Test
    void aLossyFloodCostsALosslessPriorityNothing() {
        try (Testbed bed = new Testbed(Topology.star(6, CABLE, LOSSLESS.pfcOn(3)))) {
            bed.connect("h1", "h3").write(100);
            bed.connect("h2", "h3").write(100);
            Writer first = bed.connect("h4", "h6", PRIORITY_3).write(10);
            Writer second = bed.connect("h5", "h6", PRIORITY_3).write(10);
            bed.runMicros(280);

            assertThat(bed.network.port("s1:h3").drops()).isPositive();
            assertThat(bed.network.port("s1:h1").pauses()).isZero();
            assertThat(bed.network.port("s1:h6").drops()).isZero();
            assertThat(first.completed() + second.completed()).isEqualTo(20);
        }
    }

    @Test
    void theQpsOfAPausedNicTakeTurns() {
        try (Testbed bed = new Testbed(Topology.star(5, CABLE, LOSSLESS))) {
            List<Writer> writers = IntStream.range(0, 3)
                    .mapToObj(i -> bed.connect("h1", "h5").write(100))
                    .toList();
            IntStream.rangeClosed(2, 4)
                    .forEach(host -> bed.connect("h" + host, "h5").write(100));
            bed.runMicros(4000);

            double share = 4000e-6 * 40e9 / 8 / (16 * (FULL_FRAME + Testbed.GAP)) / 4 / 3;
            writers.forEach(writer -> assertThat((double) writer.completed()).isCloseTo(share, within(share / 8)));
        }
    }

    @Test
    void aRingThatWaitsForItselfIsNamedOnceAndEndsWhenALinkFails() {
        try (Testbed bed = ring(5, CABLE)) {
            bed.runMicros(10_000);
            long sent = bed.total(PortCounters::frames);
            bed.runMicros(10_000);

            assertThat(bed.total(PortCounters::frames)).isEqualTo(sent);
            assertThat(bed.network.deadlocks())
                    .singleElement()
                    .hasToString("PFC deadlock on priority 3: s1:s2 waits for s2:s3 waits for s3:s4 waits for s4:s5"
                            + " waits for s5:s1 waits for s1:s2");

            bed.network.fail("s1:s2");
            assertThat(bed.fabric.runUntilIdle(Duration.ofSeconds(1))).isTrue();
            assertThat(bed.total(PortCounters::queueBytes)).isZero();
        }
    }

    /** Here a pause is renewed only every 168 ms. */
    @Test
    void aDeadlockOnSlowLinksIsFoundAsSoon() {
        try (Testbed bed = ring(5, Cable.gbit(0.1).delay(Duration.ofMillis(2)))) {
            long sent = -1;
            while (bed.total(PortCounters::frames) > sent) {
                sent = bed.total(PortCounters::frames);
                bed.runMicros(10_000);
            }

            assertThat(bed.network.deadlocks()).hasSize(1);
        }
    }

    @Test
    void aRingWithOneFlowLessIsNoDeadlock() {
        try (Testbed bed = ring(4, CABLE)) {
            assertThat(bed.fabric.runUntilIdle(Duration.ofMillis(50))).isTrue();
            assertThat(bed.network.port("s2:s3").pausedNanos()
                            + bed.network.port("s1:s2").pausedNanos())
                    .isPositive();
            assertThat(bed.network.deadlocks()).isEmpty();
        }
    }

    /** Five switches, and flows that each go two hops clockwise. */
    private static Testbed ring(int flows, Cable between) {
        Topology.Builder builder = Topology.builder();
        IntStream.rangeClosed(1, 5)
                .forEach(i -> builder.addSwitch("s" + i, LOSSLESS).addNic("h" + i, "s" + i, Cable.gbit(100)));
        IntStream.rangeClosed(1, 5).forEach(i -> builder.addLink("s" + i, "s" + (i % 5 + 1), between));
        Testbed bed = new Testbed(builder.build());
        IntStream.rangeClosed(1, flows)
                .forEach(i -> bed.connect("h" + i, "h" + ((i + 1) % 5 + 1), PRIORITY_3)
                        .write(100));
        return bed;
    }
}
