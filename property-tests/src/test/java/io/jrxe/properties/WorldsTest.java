package io.jrxe.properties;

import static io.jrxe.properties.monitor.Sighting.*;
import static io.jrxe.properties.monitor.Sighting.FAST_REGION_USED;
import static io.jrxe.properties.monitor.Sighting.FAST_REGION_WITH_GAPS_USED;
import static io.jrxe.properties.monitor.Sighting.KEY_OF_THE_OTHER_SRQ_REFUSED;
import static io.jrxe.properties.monitor.Sighting.REPLAY_FOR_AN_EARLIER_SRQ;
import static io.jrxe.properties.monitor.Sighting.SECOND_SRQ_RECEIVED;
import static io.jrxe.properties.monitor.Sighting.WRONG_SRQ_REFUSED;
import static io.jrxe.properties.monitor.Sighting.XRC_RECEIVE_FLUSHED;
import static io.jrxe.properties.monitor.Sighting.XRC_RNR_NAK;
import static net.jqwik.api.EdgeCasesMode.NONE;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.engine.trace.TraceEvent;
import io.jrxe.properties.model.Direction;
import io.jrxe.properties.model.Outcome;
import io.jrxe.properties.monitor.Sighting;
import io.jrxe.properties.run.Rig;
import io.jrxe.properties.run.Run;
import io.jrxe.properties.world.NetworkWorlds;
import io.jrxe.properties.world.Side;
import io.jrxe.properties.world.Soundness;
import io.jrxe.properties.world.Step;
import io.jrxe.properties.world.World;
import io.jrxe.properties.world.Worlds;
import io.jrxe.properties.world.XrcWorlds;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.statistics.Statistics;
import net.jqwik.api.statistics.StatisticsReport;

/** The properties of whole worlds. {@link Promise} lists what {@link Run#check} holds each of them to. */
@StatisticsReport(onFailureOnly = true)
class WorldsTest {
    @Property(tries = 3000, edgeCases = NONE)
    void anyWorldKeepsEveryPromise(@ForAll("any") World world) {
        Run run = Run.check(world);

        cover(run, 5, RESEND, RNR_NAK, SEQUENCE_NAK, FATAL_NAK, PSN_WRAP, TRAFFIC_BOTH_WAYS, SLOT_REUSED, ORD_REACHED);
        cover(run, 2, READ_REPLAY, ATOMIC_REPLAY, RESEND_FROM_MID_MESSAGE, PSN_WRAP_IN_MID_MESSAGE, SLOT_TAKEN_IN_RTR);
        cover(
                run,
                0.5,
                PARTIAL_READ_REPLAY,
                RING_RESIZED_IN_USE,
                STOPPED_IN_MID_FLIGHT,
                RETRY_EXCEEDED,
                RNR_RETRY_EXCEEDED,
                DRAINED_IN_MID_FLIGHT);
        cover(run, 5, ZERO_BASED_REGION_USED, CHOSEN_IOVA_REGION_USED, CQ_RESIZED_IN_USE, CNP_HANDLED);
    }

    @Property(tries = 1500, edgeCases = NONE)
    void noKeyWorksOnceItsWindowIsClosed(@ForAll("windows") World world) {
        Run run = Run.check(world);

        cover(
                run,
                5,
                TYPE_1_WINDOW_USED,
                TYPE_2_WINDOW_USED,
                INVALIDATED_LOCALLY,
                INVALIDATED_BY_SEND,
                CLOSED_KEY_TRIED,
                WINDOW_CHANGE_FAILED);
        cover(run, 1, WENT_BACK_OVER_WINDOW_CHANGE);
        cover(run, 0.5, WINDOW_OF_ANOTHER_QP_TRIED);
        cover(run, 0.2, KEY_CLOSED_IN_MID_WRITE, KEY_CLOSED_IN_MID_READ, READ_REPLAY_WITH_CLOSED_KEY);
    }

    @Property(tries = 1000, edgeCases = NONE)
    void noKeyWorksOnceItsFastRegionIsFree(@ForAll("fastRegions") World world) {
        Run run = Run.check(world);

        cover(
                run,
                5,
                FAST_REGION_USED,
                FAST_REGION_WITH_GAPS_USED,
                INVALIDATED_LOCALLY,
                INVALIDATED_BY_SEND,
                CLOSED_KEY_TRIED,
                WINDOW_CHANGE_FAILED);
        cover(run, 1, WENT_BACK_OVER_WINDOW_CHANGE);
        cover(run, 0.2, KEY_CLOSED_IN_MID_WRITE, KEY_CLOSED_IN_MID_READ, READ_REPLAY_WITH_CLOSED_KEY);
    }

    @Property(tries = 1500, edgeCases = NONE)
    void xrcKeepsEveryPromise(@ForAll("xrc") World world) {
        Run run = Run.check(world);

        cover(run, 3, SECOND_SRQ_RECEIVED, WRONG_SRQ_REFUSED, XRC_RNR_NAK, REPLAY_FOR_AN_EARLIER_SRQ);
        cover(run, 0.3, KEY_OF_THE_OTHER_SRQ_REFUSED, XRC_RECEIVE_FLUSHED);
    }

    @Property(tries = 500, edgeCases = NONE)
    void everythingSucceedsInASoundWorldOfXrcOrFastRegions(@ForAll("soundXrcOrFastRegions") World world) {
        cover(succeeding(world), 3, SECOND_SRQ_RECEIVED, XRC_RNR_NAK, INVALIDATED_LOCALLY);
    }

    @Property(tries = 1500, edgeCases = NONE)
    void crowdedRingsKeepEveryPromise(@ForAll("crowdedRings") World world) {
        Run run = Run.check(world);

        cover(run, 10, READ_REPLAY, ATOMIC_REPLAY, SLOT_REUSED, RING_RESIZED_IN_USE);
        cover(run, 3, FLUSH_REPLAY, ATOMIC_WRITE_REPLAY);
        cover(run, 0.3, REPLAY_AFTER_RESIZE, RESIZE_REFUSED);
    }

    @Property(tries = 150, edgeCases = NONE)
    void deepRingsKeepEveryPromise(@ForAll("deepRings") World world) {
        cover(Run.check(world), 5, ORD_128_REACHED, SLOT_REUSED, READ_REPLAY, ATOMIC_REPLAY);
    }

    /** ORD is at most the peer's IRD, and the faults end within the retry budget. */
    @Property(tries = 1500, edgeCases = NONE)
    void everythingSucceedsInASoundWorld(@ForAll("sound") World world) {
        cover(
                succeeding(world),
                3,
                READ_REPLAY,
                ATOMIC_REPLAY,
                RNR_NAK,
                PSN_WRAP,
                RING_RESIZED_IN_USE,
                SLOT_TAKEN_IN_RTR);
    }

    @Property(tries = 400, edgeCases = NONE)
    void anyWorldKeepsEveryPromiseAcrossSwitches(@ForAll("onSwitches") World world) {
        Run run = Run.check(world);

        cover(run, 5, DROPPED_BY_A_FULL_SWITCH, PAUSED, MARKED_BY_A_SWITCH, CNP_SENT, RESEND, READ_REPLAY);
        cover(run, 1, LOST_ON_A_FAILED_LINK, OVERTAKEN_AFTER_AN_OUTAGE, ATOMIC_REPLAY, RETRY_EXCEEDED);
    }

    @Property(tries = 150, edgeCases = NONE)
    void everythingSucceedsInASoundWorldOnLosslessSwitches(@ForAll("soundOnSwitches") World world) {
        cover(succeeding(world), 5, PAUSED, MARKED_BY_A_SWITCH, CNP_SENT);
    }

    @Property(tries = 30, edgeCases = NONE)
    void oneSeedGivesOneCaptureAcrossSwitches(@ForAll("onSwitches") World world) throws IOException {
        oneSeedGivesOneCapture(world);
    }

    @Property(tries = 150, edgeCases = NONE)
    void oneSeedGivesOneCapture(@ForAll("any") World world) throws IOException {
        byte[] first = captureOf(world);

        assertThat(Arrays.mismatch(first, captureOf(world)))
                .as("the first byte that differs")
                .isEqualTo(-1);
        Statistics.label("capture has packets")
                .collect(first.length > 1000)
                .coverage(checker -> checker.check(true).percentage(share -> share > 50));
    }

    @Property(tries = 300, edgeCases = NONE)
    void congestionNoticesChangeNoPacket(@ForAll("any") World world) {
        List<Step> others = world.steps().stream()
                .filter(step -> !(step instanceof Step.CongestionNotice))
                .toList();
        List<String> without = new ArrayList<>();
        List<String> with = new ArrayList<>();

        Run.check(world.with(others), rig -> record(rig, without));
        Run run = Run.check(world, rig -> record(rig, with));

        assertThat(with).isEqualTo(without);
        cover(run, 10, CNP_HANDLED);
    }

    @Provide
    Arbitrary<World> onSwitches() {
        return NetworkWorlds.any();
    }

    @Provide
    Arbitrary<World> soundOnSwitches() {
        return NetworkWorlds.sound();
    }

    @Provide
    Arbitrary<World> any() {
        return Worlds.any();
    }

    @Provide
    Arbitrary<World> windows() {
        return Worlds.windows();
    }

    @Provide
    Arbitrary<World> fastRegions() {
        return Worlds.fastRegions();
    }

    @Provide
    Arbitrary<World> xrc() {
        return XrcWorlds.any();
    }

    @Provide
    Arbitrary<World> soundXrcOrFastRegions() {
        return Arbitraries.oneOf(xrc(), fastRegions()).map(Soundness::impose);
    }

    @Provide
    Arbitrary<World> crowdedRings() {
        return Worlds.crowdedRings();
    }

    @Provide
    Arbitrary<World> deepRings() {
        return Worlds.deepRings();
    }

    @Provide
    Arbitrary<World> sound() {
        return Worlds.sound();
    }

    private static Run succeeding(World world) {
        Run run = Run.checkFromOutside(world);

        for (Direction direction : run.directions()) {
            assertThat(direction.sendOutcomes).allMatch(Outcome::succeeded);
            assertThat(direction.receiveOutcomes).allMatch(Outcome::succeeded);
            assertThat(direction.executedPsns).isEqualTo(direction.postedPsns());
        }
        return run;
    }

    private static void cover(Run run, double percentage, Sighting... sightings) {
        Coverage.require(run.sightings(), percentage, sightings);
    }

    private static void record(Rig rig, List<String> packets) {
        rig.fabric.addListener(event -> {
            if (event instanceof TraceEvent.PacketSent sent) {
                packets.add(
                        sent.timeNanos() + " " + Arrays.hashCode(sent.datagram().bytes()));
            }
        });
    }

    private static byte[] captureOf(World world) throws IOException {
        Path file = Files.createTempFile("jrxe-world", ".pcap");
        try {
            Run.check(world, rig -> {
                try {
                    rig.device(Side.A).capture(file);
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            });
            return Files.readAllBytes(file);
        } finally {
            Files.delete(file);
        }
    }
}
