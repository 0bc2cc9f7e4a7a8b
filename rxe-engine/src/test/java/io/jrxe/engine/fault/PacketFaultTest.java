package io.jrxe.engine.fault;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.jrxe.engine.DeviceOptions;
import io.jrxe.engine.Warning;
import io.jrxe.engine.trace.TraceEvent;
import io.jrxe.engine.verbs.Bench;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.WorkCompletion;
import io.jrxe.wire.Datagram;
import java.math.BigInteger;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PacketFaultTest {
    private final Bench bench = new Bench().connect();

    @AfterEach
    void close() {
        bench.close();
    }

    /** ECN marks change nothing else, so they show exactly what a selector chose from PSNs 100 to 107. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "|100 101 102 103 104 105 106 107",
                "nth=3|102",
                "after=6|106 107",
                "after=2 nth=2|103",
                "nth=2 burst=3|101 102 103",
                "after=1 count=2|101 102",
                "nth=2 burst=5 count=2|101 102",
                "psn=105|105",
                "opcode=WRITE_FIRST,WRITE_LAST|100 107",
                "opcode=WRITE_MIDDLE nth=2|102",
                "qp=17 nth=1|100",
                "qp=117|",
                "peer=10.0.0.2 nth=1|100",
                "peer=10.0.0.1|",
                "rate=0|",
                "rate=1 count=1|100",
                "dir=in|",
                "at=1s|"
            })
    void selectorsChoose(String selectors, String psns) {
        bench.a.device.inject("ecn " + Objects.toString(selectors, ""));
        bench.write(2048).orThrow();
        assertThat(marked(bench).stream().map(String::valueOf).collect(Collectors.joining(" ")))
                .isEqualTo(Objects.toString(psns, ""));
    }

    @Test
    void aPredicateChooses() {
        bench.a.device.inject(
                FaultRule.ecn().where(packet -> packet.view().bth().psn() % 3 == 0));
        bench.write(2048).orThrow();
        assertThat(marked(bench)).containsExactly(102, 105);
        assertThat(bench.b.device.counter(Counter.NP_ECN_MARKED_ROCE_PACKETS)).isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource({"out, 2", "in, 1", "both, 3"})
    void directionIsSeenFromTheDevice(String direction, long packets) {
        InjectedFault fault = bench.a.device.inject("ecn qp=17 peer=10.0.0.2 dir=" + direction);
        bench.write(512).orThrow();
        assertThat(fault.fired()).isEqualTo(packets);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "drop nth=2|100 102 101 102",
                "duplicate nth=2|100 101 101 102",
                "reorder nth=1|101 100 102",
                "reorder nth=3|100 101 102",
                "delay by=1ms nth=2|100 102 101 102 101"
            })
    void actionsShapeWhatArrives(String rule, String arrivals) {
        new SplittableRandom(1).nextBytes(bench.a.bytes.array());
        bench.a.device.inject(rule);
        bench.write(768).orThrow();
        bench.fabric.advance(Duration.ofMillis(2));
        assertThat(bench.psnsReceivedBy(bench.b))
                .startsWith(Stream.of(arrivals.split(" ")).map(Integer::valueOf).toArray(Integer[]::new));
        assertThat(bench.b.bytes.slice(0, 768)).isEqualTo(bench.a.bytes.slice(0, 768));
    }

    @ParameterizedTest
    @CsvSource({"delay by=3ms, 3000", "reorder, 1000", "reorder by=200us, 200", "hold for=5ms, 5000"})
    void keptPacketsLeaveOnTime(String rule, long micros) {
        bench.a.device.inject(rule);
        bench.write(8).orThrow();
        assertThat(bench.fabric.now().toNanos()).isBetween(micros * 1000, micros * 1000 + 3000);
    }

    @Test
    void corruptFlipsOneBitThatNeverReachesMemory() {
        bench.a.device.inject("corrupt rate=0.1");
        for (int i = 0; i < 1000; i++) {
            bench.a.bytes.putLong(0, i);
            bench.write(8).orThrow();
            assertThat(bench.b.bytes.getLong(0)).isEqualTo(i);
        }
        List<Datagram> sent = bench.events(TraceEvent.PacketSent.class)
                .filter(event -> event.device().equals("rxe0"))
                .map(TraceEvent.PacketSent::datagram)
                .toList();
        List<Datagram> received = bench.receivedBy(bench.b);
        List<Integer> flipped = IntStream.range(0, sent.size())
                .mapToObj(i -> new BigInteger(1, sent.get(i).bytes())
                        .xor(new BigInteger(1, received.get(i).bytes()))
                        .bitCount())
                .filter(bits -> bits > 0)
                .toList();
        assertThat(flipped).hasSizeBetween(70, 160).containsOnly(1);
        assertThat(bench.b.device.counter(Counter.DROP_BAD_ICRC) + bench.b.device.counter(Counter.DROP_BAD_LENGTH))
                .isEqualTo(flipped.size());
    }

    @Test
    void heldPacketsGoOnByHand() {
        InjectedFault hold = bench.a.device.inject("hold");
        bench.postWrite(1024);
        bench.fabric.advance(Duration.ofMillis(1));
        assertThat(hold.held()).isEqualTo(4);
        assertThat(hold.releaseNext()).isTrue();
        bench.fabric.advance(Duration.ofMillis(1));
        assertThat(bench.psnsReceivedBy(bench.b)).containsExactly(100);
        hold.releaseAll();
        bench.a.next().orThrow();
        assertThat(hold.releaseNext()).isFalse();

        bench.postWrite(8);
        bench.fabric.advance(Duration.ofMillis(1));
        assertThat(hold.held()).isOne();
        hold.close();
        bench.a.next().orThrow();
        assertThat(bench.psnsReceivedBy(bench.b)).containsExactly(100, 101, 102, 103, 104);
    }

    @Test
    void aPartitionCutsBothWaysUntilItHeals() {
        InjectedFault cut = bench.a.device.inject("partition peer=10.0.0.2");
        bench.postWrite(8);
        bench.b.qp.postSend(SendWr.write(2, bench.a.region.remote().plus(64), bench.b.region.sge(64, 8))
                .signaled());
        bench.fabric.advance(Duration.ofMillis(100));
        assertThat(bench.events(TraceEvent.PacketReceived.class)).isEmpty();
        assertThat(cut.fired()).isEqualTo(4);
        cut.close();
        assertThat(List.of(bench.a.next(), bench.b.next())).allMatch(WorkCompletion::isSuccess);
    }

    @Test
    void aFabricRuleCountsAcrossDevicesAndTakesNoDeviceFault() {
        bench.fabric.inject("drop nth=2");
        bench.write(8).orThrow();
        assertThat(bench.b.device.counter(Counter.DROP_BY_RULE)).isOne();
        assertThat(bench.a.device.counter(Counter.DROP_BY_RULE)).isZero();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> bench.fabric.inject("stall"))
                .withMessageContaining("acts on one device");
    }

    @Test
    void aDropBeatsOtherRulesThoughEachCountsThePacket() {
        InjectedFault duplicate = bench.a.device.inject("duplicate nth=1");
        bench.a.device.inject("drop nth=1");
        bench.write(8).orThrow();
        assertThat(duplicate.fired()).isOne();
        assertThat(bench.psnsReceivedBy(bench.b)).containsExactly(100);
    }

    @Test
    void theSeedDecidesWhatARateChooses() {
        assertThat(choices(7, "rate=25%"))
                .isEqualTo(choices(7, "rate=25%"))
                .isNotEqualTo(choices(8, "rate=25%"))
                .hasSizeBetween(340, 460);
    }

    @Test
    void aRateStartsBursts() {
        List<Integer> chosen = choices(7, "rate=2% burst=5 count=50");
        assertThat(chosen).hasSize(50);
        for (int i = 0; i < 50; i += 5) {
            assertThat(chosen.get(i + 4) - chosen.get(i)).isEqualTo(4);
        }
        assertThat(chosen.get(49) - chosen.get(0)).isGreaterThan(100);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "drop psn=5|nothing matched",
                "drop opcode=RC_ACKNOWLEDGE|nothing matched, though 1 would have with dir=in",
                "drop nth=9|it chose none of its 2 matches",
                "port-down at=5s|its time had not come",
                "stall|no stalled responder had anything to send",
                "qp-error qp=99|when it struck, no such QP was between INIT and SQD; at= or after= makes it strike later",
                "fail call=reg_mr errno=EIO|nothing matched"
            })
    void reportsARuleThatNeverActed(String rule, String why) {
        bench.a.device.inject(rule);
        bench.a.device.inject("ecn");
        bench.write(512).orThrow();
        bench.close();
        assertThat(bench.warnings)
                .containsExactly(new Warning(
                        Warning.Kind.RULE_NEVER_MATCHED, "rxe0", "fault rule '" + rule + "' never acted: " + why));
    }

    private static List<Integer> choices(long seed, String selectors) {
        try (Bench other = new Bench(seed, DeviceOptions.defaults()).connect()) {
            other.a.device.inject("ecn " + selectors);
            for (int i = 0; i < 100; i++) {
                other.write(4096).orThrow();
            }
            return marked(other);
        }
    }

    private static List<Integer> marked(Bench bench) {
        return bench.receivedBy(bench.b).stream()
                .filter(packet -> (packet.trafficClass() & 3) == 3)
                .map(packet -> packet.view().bth().psn())
                .toList();
    }
}
