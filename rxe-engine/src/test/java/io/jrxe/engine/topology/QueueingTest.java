package io.jrxe.engine.topology;

import static io.jrxe.engine.topology.Testbed.FULL_FRAME;
import static io.jrxe.engine.topology.Testbed.GAP;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.jrxe.engine.topology.Testbed.Seen;
import io.jrxe.engine.topology.Testbed.Writer;
import io.jrxe.verbs.Counter;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Tail drop, priorities and ECN. */
class QueueingTest {
    private static final Cable CABLE = Cable.gbit(40);
    private static final int ECT = 2;

    @Test
    void aFullBufferDropsWhatDoesNotFitAndTheTransportRecovers() {
        try (Testbed bed =
                new Testbed(Topology.star(3, CABLE, SwitchOptions.defaults().buffer(100_000)))) {
            List<Writer> writers = List.of(
                    bed.connect("h1", "h3").write(8), bed.connect("h2", "h3").write(8));
            assertThat(bed.fabric.runUntilIdle(Duration.ofSeconds(5))).isTrue();

            PortCounters port = bed.network.port("s1:h3");
            assertThat(port.maxQueueBytes()).isBetween(100_000L * 7 / 8, 100_000L);
            assertThat(port.drops())
                    .isPositive()
                    .isEqualTo(bed.network.port("h1").frames()
                            + bed.network.port("h2").frames()
                            - port.frames())
                    .isEqualTo(bed.device("h1").counter(Counter.DROP_IN_NETWORK)
                            + bed.device("h2").counter(Counter.DROP_IN_NETWORK));
            for (Writer writer : writers) {
                assertThat(writer.completed()).isEqualTo(8);
                assertThat(writer.target).isEqualTo(writer.source);
            }
        }
    }

    @Test
    void portsShareOneBufferButAQuietOneStillGetsThrough() {
        try (Testbed bed =
                new Testbed(Topology.star(8, CABLE, SwitchOptions.defaults().buffer(200_000)))) {
            bed.connect("h1", "h5").write(50);
            bed.connect("h2", "h5").write(50);
            bed.connect("h3", "h6").write(50);
            bed.connect("h4", "h6").write(50);
            bed.runMicros(30);
            bed.connect("h7", "h8").write(2);
            for (int i = 0; i < 100; i++) {
                bed.runMicros(1);
                assertThat(bed.total(PortCounters::queueBytes)).isLessThanOrEqualTo(200_000 + 2 * FULL_FRAME);
            }

            assertThat(bed.network.port("s1:h5").drops()).isPositive();
            assertThat(bed.network.port("s1:h8").drops()).isZero();
            assertThat(bed.network.port("s1:h8").frames()).isEqualTo(32);
        }
    }

    @Test
    void aHigherPriorityPassesTheQueue() {
        try (Testbed bed = new Testbed(Topology.star(4, CABLE, SwitchOptions.defaults()))) {
            bed.connect("h1", "h4", 23 << 2).write(40);
            bed.connect("h2", "h4", 16 << 2).write(40);
            Writer urgent = bed.connect("h3", "h4", 24 << 2);
            bed.runMicros(400);
            assertThat(bed.network.port("s1:h4").queueBytes()).isGreaterThan(1_500_000);

            urgent.writeBytes(8).await().orThrow();

            // Four cables, and at most one long frame that had begun.
            assertThat(bed.fabric.now().toNanos() - 400_000).isBetween(4000L, 4100L + (FULL_FRAME + GAP + 16) / 5);
        }
    }

    @Test
    void marksFollowTheRedCurve() {
        SwitchOptions red = SwitchOptions.defaults().buffer(16 << 20).ecn(1_000_000, 5_000_000, 0.5);
        try (Testbed bed = new Testbed(Topology.star(3, CABLE, red))) {
            List<Seen> seen = bed.watch("h3");
            bed.connect("h1", "h3", ECT).write(120);
            bed.connect("h2", "h3", ECT).write(120);
            bed.runMicros(1400);

            // Two come in for each that leaves, so the nth to leave has n behind it.
            List<Boolean> marked = seen.stream()
                    .filter(frame -> !frame.sent())
                    .map(frame -> (frame.frame()[15] & 3) == 3)
                    .toList();
            int min = 1_000_000 / FULL_FRAME;
            int max = 5_000_000 / FULL_FRAME;
            int middle = (min + max) / 2;
            assertThat(marked.subList(0, min - 2)).containsOnly(false);
            assertThat(share(marked.subList(min, middle))).isCloseTo(0.125, within(0.05));
            assertThat(share(marked.subList(middle, max))).isCloseTo(0.375, within(0.07));
            assertThat(marked.subList(max + 3, marked.size())).containsOnly(true);
            assertThat(bed.device("h3").counter(Counter.DROP_BAD_ICRC)).isZero();
            assertThat(bed.network.port("s1:h3").marks())
                    .isCloseTo(bed.device("h3").counter(Counter.NP_ECN_MARKED_ROCE_PACKETS), within(3L));
        }
    }

    @Test
    void packetsThatAreNotEcnCapableAreNotMarked() {
        try (Testbed bed =
                new Testbed(Topology.star(3, CABLE, SwitchOptions.defaults().ecn(0, 0, 1)))) {
            bed.connect("h1", "h3").write(10);
            bed.connect("h2", "h3").write(10);
            bed.runMicros(300);

            assertThat(bed.network.port("s1:h3").maxQueueBytes()).isPositive();
            assertThat(bed.total(PortCounters::marks)).isZero();
        }
    }

    private static double share(List<Boolean> marked) {
        return marked.stream().filter(mark -> mark).count() / (double) marked.size();
    }
}
