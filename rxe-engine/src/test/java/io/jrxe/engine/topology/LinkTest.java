package io.jrxe.engine.topology;

import static io.jrxe.engine.topology.Testbed.FULL_FRAME;
import static io.jrxe.engine.topology.Testbed.GAP;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.jrxe.engine.topology.Testbed.Seen;
import io.jrxe.verbs.WcStatus;
import io.jrxe.verbs.WorkCompletion;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Cables, against arithmetic. */
class LinkTest {
    private static final SwitchOptions PLAIN = SwitchOptions.defaults();

    @Test
    void aRoundTripIsTheSumOfSerialisationsAndDelays() {
        Topology line = Topology.builder()
                .addSwitch("s1", PLAIN)
                .addSwitch("s2", PLAIN)
                .addLink("s1", "s2", Cable.gbit(1).delay(Duration.ofNanos(5000)))
                .addNic("a", "s1", Cable.gbit(8).delay(Duration.ofNanos(300)))
                .addNic("b", "s2", Cable.gbit(2).delay(Duration.ofNanos(700)))
                .build();
        try (Testbed bed = new Testbed(line)) {
            bed.connect("a", "b").writeBytes(1000).await().orThrow();

            int write = 1000 + 16 + 62 + GAP; // with a RETH
            int ack = 4 + 62 + GAP; // with an AETH
            int nanosPerByte = 1 + 8 + 4;
            assertThat(bed.fabric.now().toNanos()).isEqualTo((write + ack) * nanosPerByte + 2 * (300 + 5000 + 700));
        }
    }

    @ParameterizedTest
    @ValueSource(doubles = {0.7, 25, 100, 400, 3200})
    void roundingToNanosecondsDoesNotAddUp(double gbit) {
        try (Testbed bed = new Testbed(Topology.star(2, Cable.gbit(gbit), PLAIN))) {
            List<Seen> seen = bed.watch("h1");
            bed.connect("h1", "h2").write(100);
            bed.fabric.runUntilIdle(Duration.ofSeconds(1));

            List<Seen> sent = seen.stream().filter(Seen::sent).toList();
            assertThat(sent).hasSize(1600);
            double exact = 0;
            for (Seen frame : sent) {
                assertThat((double) frame.time()).isCloseTo(exact + 0.5, within(0.501));
                exact += (frame.frame().length + 4 + GAP) * 8 / gbit;
            }
        }
    }

    @Test
    void aSlowerLinkQueuesTheDifference() {
        Topology step = Topology.builder()
                .addSwitch("s1", PLAIN)
                .addNic("fast", "s1", Cable.gbit(40))
                .addNic("slow", "s1", Cable.gbit(10))
                .build();
        try (Testbed bed = new Testbed(step)) {
            Testbed.Writer writer = bed.connect("fast", "slow").write(20);
            bed.fabric.runUntilIdle(Duration.ofSeconds(1));

            PortCounters port = bed.network.port("s1:slow");
            assertThat(port.frames()).isEqualTo(320);
            assertThat(port.bytes()).isEqualTo(320L * FULL_FRAME + 20 * 16);
            assertThat(port.maxQueueBytes()).isCloseTo(port.bytes() * 3 / 4, within((long) FULL_FRAME));
            assertThat(port.queueBytes()).isZero();
            assertThat(writer.target).isEqualTo(writer.source);
        }
    }

    @Test
    void aSmallMtuOnTheWayIsNamedInTheFailure() {
        Topology narrow = Topology.builder()
                .addSwitch("s1", PLAIN)
                .addSwitch("s2", PLAIN)
                .addLink("s1", "s2", Cable.gbit(100).mtu(1500))
                .addNic("a", "s1", Cable.gbit(100))
                .addNic("b", "s2", Cable.gbit(100))
                .build();
        try (Testbed bed = new Testbed(narrow)) {
            Testbed.Writer writer = bed.connect("a", "b");
            writer.writeBytes(1500 - 20 - 8 - 12 - 16 - 4).await().orThrow();
            WorkCompletion tooLong = writer.writeBytes(1444).await();

            assertThat(tooLong.status()).isEqualTo(WcStatus.RETRY_EXC_ERR);
            assertThat(tooLong.explanation()).contains("s1 dropped", "its link to s2 has an MTU of only 1500");
        }
    }

    @Test
    void anIdleNetworkHasNothingToDo() {
        try (Testbed bed =
                new Testbed(Topology.fatTree(4, Cable.gbit(100), PLAIN.pfc().xoff(0)))) {
            assertThat(bed.fabric.step(Duration.ofDays(1))).isFalse();
            bed.connect("h1", "h16").write(2);
            bed.connect("h2", "h16").write(2);

            assertThat(bed.fabric.runUntilIdle(Duration.ofMillis(2))).isTrue();
            assertThat(bed.total(PortCounters::pauses)).isPositive();
        }
    }
}
