package io.jrxe.engine.topology;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jrxe.engine.RxeDevice;
import io.jrxe.engine.topology.Testbed.Writer;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.PortAttributes;
import io.jrxe.verbs.WcStatus;
import io.jrxe.verbs.WorkCompletion;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Paths, and what happens to them when something fails. */
class RoutingTest {
    private static final Cable CABLE = Cable.gbit(100);
    private static final SwitchOptions LOSSLESS = SwitchOptions.defaults().pfc();
    private static final Topology TWO_SPINES = Topology.leafSpine(2, 2, 1, CABLE, CABLE, LOSSLESS);

    @ParameterizedTest
    @CsvSource({"h1, 2", "h2, 2", "h3, 4", "h5, 6", "h16, 6"})
    void aFatTreeTakesTheShortestWay(String destination, int links) {
        try (Testbed bed = new Testbed(Topology.fatTree(4, CABLE, LOSSLESS))) {
            bed.connect("h1", destination).writeBytes(8).await().orThrow();

            assertThat(bed.total(PortCounters::frames)).isEqualTo(2L * links);
        }
    }

    @Test
    void flowsSpreadOverEveryCoreAndEachKeepsToOne() {
        try (Testbed bed = new Testbed(Topology.fatTree(4, CABLE, LOSSLESS))) {
            IntStream.range(0, 400).forEach(i -> bed.connect("h1", "h16").writeBytes(3 * 4096));
            bed.fabric.runUntilIdle(Duration.ofSeconds(1));

            List<Long> frames = bed.network.ports().stream()
                    .filter(port -> port.name().matches("core\\d:agg[78]"))
                    .map(PortCounters::frames)
                    .toList();
            // A fair draw gives each 100 flows, with a standard deviation of 8.7.
            assertThat(frames).hasSize(4).allSatisfy(count -> {
                assertThat(count % 3).isZero();
                assertThat(count / 3).isBetween(70L, 130L);
            });
            assertThat(bed.device("h16").counter(Counter.OUT_OF_SEQ_REQUEST)).isZero();
        }
    }

    @Test
    void parallelLinksShareTheFlows() {
        Topology twin = Topology.builder()
                .addSwitch("s1", LOSSLESS)
                .addSwitch("s2", LOSSLESS)
                .addLink("s1", "s2", CABLE)
                .addLink("s2", "s1", CABLE)
                .addNic("a", "s1", CABLE)
                .addNic("b", "s2", CABLE)
                .build();
        try (Testbed bed = new Testbed(twin)) {
            IntStream.range(0, 40).forEach(i -> bed.connect("a", "b").writeBytes(8));
            bed.runMicros(100);

            assertThat(bed.network.port("s1:s2").frames()).isPositive();
            assertThat(bed.network.port("s1:s2.2").frames()).isPositive();
        }
    }

    @Test
    void aTransferSurvivesItsSpineAndGoesBackWhenThatReturns() {
        try (Testbed bed = new Testbed(TWO_SPINES)) {
            Writer writer = bed.connect("h1", "h2").write(20);
            bed.runMicros(50);
            String spine = bed.network.port("leaf1:spine1").frames() > 0 ? "spine1" : "spine2";
            bed.network.fail(spine);
            bed.runMicros(200);

            assertThat(writer.completed()).isEqualTo(20);
            assertThat(writer.target).isEqualTo(writer.source);
            assertThat(bed.network.port("leaf1:" + spine).drops()).isPositive();

            bed.network.restore(spine);
            bed.network.resetCounters();
            writer.write(1).await().orThrow();
            assertThat(bed.network.port("leaf1:" + spine).frames()).isEqualTo(16);
        }
    }

    @Test
    void aPartitionIsNamedInTheFailure() {
        try (Testbed bed = new Testbed(TWO_SPINES)) {
            bed.network.fail("spine1");
            bed.network.fail("spine2:leaf2");
            WorkCompletion lost = bed.connect("h1", "h2").write(1).await();

            assertThat(lost.status()).isEqualTo(WcStatus.RETRY_EXC_ERR);
            assertThat(lost.explanation()).contains("leaf1 dropped", "it had no route to h2");
        }
    }

    @Test
    void aLinkWorksOnlyWhenItsCableAndItsSwitchDo() {
        try (Testbed bed = new Testbed(TWO_SPINES)) {
            Writer writer = bed.connect("h1", "h2");
            RxeDevice device = bed.device("h1");
            bed.network.fail("h1");
            bed.network.fail("leaf1");
            bed.network.restore("h1");
            writer.write(1);
            bed.runMicros(100);
            assertThat(device.queryPort().state()).isEqualTo(PortAttributes.State.DOWN);
            assertThat(writer.completed()).isZero();

            bed.network.restore("leaf1");
            writer.await().orThrow();
            assertThat(List.of(nextEvent(device), nextEvent(device)))
                    .containsExactly(AsyncEvent.Type.PORT_ERR, AsyncEvent.Type.PORT_ACTIVE);
            assertThat(device.counter(Counter.LINK_DOWNED)).isOne();
        }
    }

    @Test
    void eachRailOfAHostFailsByItself() {
        Topology.Builder rails = Topology.builder().addSwitch("s1", LOSSLESS).addSwitch("s2", LOSSLESS);
        List.of("a", "b").forEach(host -> rails.addNic(host, "s1", CABLE).addNic(host, "s2", CABLE));
        try (Testbed bed = new Testbed(rails.build())) {
            bed.network.fail("b/rxe0");

            assertThat(bed.device("b/rxe0").queryPort().state()).isEqualTo(PortAttributes.State.DOWN);
            assertThat(bed.connect("a/rxe1", "b/rxe1").write(1).await().isSuccess())
                    .isTrue();
            assertThat(bed.connect("a/rxe0", "b/rxe0").write(1).await().isSuccess())
                    .isFalse();
        }
    }

    @Test
    void aGroupFailsAndStormsAsOne() {
        Topology.Builder builder = Topology.builder().addSwitch("s1", LOSSLESS);
        List.of("a", "a", "b", "c").forEach(host -> builder.addNic(host, "s1", CABLE));
        try (Testbed bed =
                new Testbed(builder.addGroup("pair", List.of("a", "b")).build())) {
            List<String> nics = List.of("a/rxe0", "a/rxe1", "b", "c");
            bed.network.fail("pair");
            assertThat(nics).filteredOn(nic -> isDown(bed, nic)).containsExactly("a/rxe0", "a/rxe1", "b");

            bed.network.restore("pair");
            bed.network.pauseStorm("pair", true);
            bed.runMicros(10);
            assertThat(nics).noneMatch(nic -> isDown(bed, nic));
            assertThat(nics)
                    .filteredOn(nic -> bed.network.port(nic).pauses() > 0)
                    .containsExactly("a/rxe0", "b");
        }
    }

    @Test
    void aPortMayNameItsNicInAnyWayThatLeavesNoDoubt() {
        Topology.Builder builder = Topology.builder().addSwitch("s1", LOSSLESS).addSwitch("s2", LOSSLESS);
        builder.addNic("one", "s1", CABLE).addNic("rails", "s1", CABLE).addNic("rails", "s2", CABLE);
        try (Testbed bed = new Testbed(
                builder.addNic("twin", "s2", CABLE).addNic("twin", "s2", CABLE).build())) {
            assertThat(List.of("s1:one/rxe0", "one/rxe0:s1", "s2:rails", "rails:s2"))
                    .map(name -> bed.network.port(name).name())
                    .containsExactly("s1:one", "one:s1", "s2:rails/rxe1", "rails/rxe1:s2");
            assertThatThrownBy(() -> bed.network.port("s2:twin"))
                    .hasMessage("there is no port 's2:twin'; s2 has s2:rails/rxe1, s2:twin/rxe0, s2:twin/rxe1");
            assertThatThrownBy(() -> bed.network.port("s1:rails/rxe1")).hasMessageContaining("there is no port");
        }
    }

    @Test
    void aNicCanBeOpenedAgainOnceItIsClosed() {
        try (Testbed bed = new Testbed(TWO_SPINES)) {
            RxeDevice first = bed.fabric.openNic("h2");
            assertThatThrownBy(() -> bed.fabric.openNic("h2/rxe0")).hasMessageContaining("h2 is open already");
            first.close();

            assertThat(bed.connect("h1", "h2").write(1).await().isSuccess()).isTrue();
        }
    }

    private static boolean isDown(Testbed bed, String nic) {
        return bed.device(nic).queryPort().state() == PortAttributes.State.DOWN;
    }

    private static AsyncEvent.Type nextEvent(RxeDevice device) {
        return device.getAsyncEvent(Duration.ZERO).orElseThrow().type();
    }
}
