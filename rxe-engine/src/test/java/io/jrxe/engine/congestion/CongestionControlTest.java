package io.jrxe.engine.congestion;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.jrxe.engine.DeviceOptions;
import io.jrxe.engine.InProcessFabric;
import io.jrxe.engine.RxeDevice;
import io.jrxe.engine.UdpFabric;
import io.jrxe.engine.UdpOptions;
import io.jrxe.engine.Warning;
import io.jrxe.engine.fault.FaultRule;
import io.jrxe.engine.topology.Cable;
import io.jrxe.engine.topology.SwitchOptions;
import io.jrxe.engine.topology.SwitchedNetwork;
import io.jrxe.engine.topology.Topology;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.WcStatus;
import io.jrxe.verbs.WorkCompletion;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.function.LongUnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a device with congestion control puts on the wire, whatever its algorithm. */
class CongestionControlTest {
    private static final int SIZE = 1 << 20;
    private static final long GBIT = 1_000_000_000;

    /** 256 packets, each with Ethernet's 38 bytes, IPv4, UDP, BTH and ICRC. */
    private static final double WIRE_BITS = 8.0 * (SIZE + 256 * (38 + 20 + 8 + 12 + 4));

    private static final DeviceOptions PLAIN = DeviceOptions.defaults().ignore(Warning.Kind.values());
    private static final DeviceOptions DCQCN = PLAIN.congestionControl(Dcqcn.defaults());

    private final long seed = Long.getLong("jrxe.seed", new Random().nextLong());
    private final InProcessFabric fabric = InProcessFabric.virtualTime(seed);
    private final SwitchedNetwork network = fabric.build(Topology.star(3, Cable.gbit(40), SwitchOptions.defaults()));

    private record Sent(long time, int trafficClass, String bthOnwards) {
        boolean isCnp() {
            return bthOnwards.startsWith("81");
        }
    }

    private static final class End {
        final RxeDevice device;
        final CompletionQueue cq;
        final QueuePair qp;
        final byte[] memory = new byte[SIZE];
        final MemoryRegion region;

        End(RxeDevice device) {
            this.device = device;
            cq = device.createCq(16);
            qp = device.allocPd().createQp(QpInit.rc(cq).signalAll());
            new Random(qp.qpNumber()).nextBytes(memory);
            region =
                    qp.pd().regMr(ByteBuffer.wrap(memory), Access.LOCAL_WRITE, Access.REMOTE_WRITE, Access.REMOTE_READ);
        }

        End connect(RxeDevice device) {
            End peer = new End(device);
            qp.connect(peer.qp.endpoint());
            peer.qp.connect(qp.endpoint());
            return peer;
        }

        void write(End peer, int length) {
            qp.postSend(SendWr.write(0, peer.region.remote(), region.sge(0, length)));
        }

        void read(End peer) {
            qp.postSend(SendWr.read(0, peer.region.remote(), region.sge(0, SIZE)));
        }

        WorkCompletion await() {
            return cq.await(Duration.ofSeconds(60));
        }

        void succeed() {
            assertThat(await().status()).isEqualTo(WcStatus.SUCCESS);
        }
    }

    /** A rate that follows the time and ignores CNPs. */
    private static DeviceOptions atRate(LongUnaryOperator rate) {
        return PLAIN.congestionControl(line -> new RateControl() {
            @Override
            public long bitsPerSecond(long nowNanos) {
                return rate.applyAsLong(nowNanos);
            }

            @Override
            public void onCnp(long nowNanos) {}
        });
    }

    private List<Sent> sentBy(String nic) {
        List<Sent> frames = new ArrayList<>();
        network.tap(nic, (time, sent, frame) -> {
            if (sent) {
                String start = HexFormat.of().formatHex(frame, 42, Math.min(frame.length - 4, 80));
                frames.add(new Sent(time, frame[15] & 0xFF, start));
            }
        });
        return frames;
    }

    @AfterEach
    void closeFabric() {
        fabric.close();
    }

    @Test
    void aMarkDrawsTheStandardCnpOnItsOwnPriority() {
        End a = new End(fabric.openNic("h1", DCQCN));
        End b = a.connect(fabric.openNic("h2", DCQCN));
        List<Sent> requests = sentBy("h1");
        List<Sent> answers = sentBy("h2");
        b.device.inject(FaultRule.parse("ecn dir=in"));
        a.device.inject(FaultRule.parse("ecn dir=in"));

        a.write(b, 8);
        a.succeed();
        fabric.advance(Duration.ofMillis(1));

        // The marked ACK draws nothing.
        assertThat(requests).extracting(Sent::trafficClass).containsExactly(0b10);
        assertThat(answers).extracting(Sent::trafficClass).containsExactly(48 << 2, 0);
        assertThat(answers.get(0).bthOnwards)
                .isEqualTo("8100ffff40%06x00000000".formatted(a.qp.qpNumber()) + "00".repeat(16));
        assertThat(b.device.counter(Counter.NP_CNP_SENT)).isEqualTo(1);
        assertThat(a.device.counter(Counter.RP_CNP_HANDLED)).isEqualTo(1);
    }

    @Test
    void withoutItNoPacketIsEcnCapableAndNoMarkIsAnswered() {
        End a = new End(fabric.openNic("h1", PLAIN));
        End b = a.connect(fabric.openNic("h2", PLAIN));
        List<Sent> requests = sentBy("h1");
        List<Sent> answers = sentBy("h2");
        b.device.inject(FaultRule.parse("ecn dir=in"));

        a.write(b, SIZE);
        a.succeed();

        assertThat(requests).hasSize(256).allMatch(frame -> frame.trafficClass == 0);
        assertThat(answers).isNotEmpty().noneMatch(Sent::isCnp);
    }

    @Test
    void marksWithinTheIntervalAreAnsweredOnceAtItsEnd() {
        End a = new End(fabric.openNic("h1", PLAIN));
        End b = a.connect(fabric.openNic("h2", DCQCN));
        List<Sent> answers = sentBy("h2");
        b.device.inject(FaultRule.parse("ecn dir=in"));

        a.write(b, SIZE); // takes 214 us
        a.succeed();
        assertThat(fabric.runUntilIdle(Duration.ofMillis(1))).isTrue();

        List<Sent> cnps = answers.stream().filter(Sent::isCnp).toList();
        assertThat(cnps)
                .extracting(cnp -> (cnp.time - cnps.get(0).time) / 1000)
                .containsExactly(0L, 50L, 100L, 150L, 200L, 250L);
    }

    @Test
    void aQpThatIsResetSendsNoCnpThatItStillOwed() {
        End a = new End(fabric.openNic("h1", PLAIN));
        End b = a.connect(fabric.openNic("h2", DCQCN));
        b.device.inject(FaultRule.parse("ecn dir=in"));
        a.write(b, 8192);
        a.succeed();

        b.qp.modify(QpChange.to(QpState.RESET));
        fabric.advance(Duration.ofMillis(1));

        assertThat(b.device.counter(Counter.NP_CNP_SENT)).isEqualTo(1);
    }

    @Test
    void aCnpForAConnectionWithAnotherHostIsIgnored() {
        End a = new End(fabric.openNic("h1", DCQCN));
        End b = a.connect(fabric.openNic("h2", DCQCN));
        b.device.inject(FaultRule.parse("ecn dir=in"));
        a.write(b, 8192);
        a.succeed();
        a.qp.modify(QpChange.to(QpState.RESET));
        a.connect(fabric.openNic("h3", DCQCN));

        fabric.advance(Duration.ofMillis(1));

        assertThat(a.device.counter(Counter.RP_CNP_HANDLED)).isEqualTo(1);
        assertThat(a.device.counter(Counter.RP_CNP_IGNORED)).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(longs = {GBIT / 100, GBIT, 10 * GBIT, 30 * GBIT})
    void writesAndReadResponsesKeepToTheRate(long rate) {
        End a = new End(fabric.openNic("h1", atRate(now -> rate)));
        End b = a.connect(fabric.openNic("h2", PLAIN));

        a.write(b, SIZE);
        a.succeed();
        Duration written = fabric.now();
        b.read(a);
        b.succeed();

        assertThat((double) written.toNanos()).isCloseTo(WIRE_BITS * 1e9 / rate, withinPercentage(2));
        assertThat((double) fabric.now().minus(written).toNanos())
                .isCloseTo(WIRE_BITS * 1e9 / rate, withinPercentage(2));
        assertThat(b.device.counter(Counter.RETRANSMITTED_PKTS) + a.device.counter(Counter.RETRANSMITTED_PKTS))
                .isZero();
    }

    @Test
    void aHeldQpStillAcknowledgesAndGoesOnSoonAfterItsRateRises() {
        End a = new End(fabric.openNic("h1", atRate(now -> now < 1_000_000 ? 0 : 40 * GBIT)));
        End b = a.connect(fabric.openNic("h2", PLAIN));
        a.write(b, 16_384);

        b.write(a, 8);
        b.succeed();
        assertThat(fabric.now()).isLessThan(Duration.ofNanos(10_000));

        a.succeed();
        assertThat(fabric.now().toNanos()).isBetween(1_000_000L, 1_065_000L);
    }

    @Test
    void aRateControlThatThrowsFailsItsQpAndSaysWhy() {
        End a = new End(fabric.openNic("h1", atRate(now -> {
            throw new IllegalStateException("no rate yet");
        })));
        End b = a.connect(fabric.openNic("h2", PLAIN));

        a.write(b, 8);

        assertThat(a.await().explanation()).contains("its rate control threw", "no rate yet");
        assertThat(b.qp.state()).isEqualTo(QpState.RTS);
    }

    @Test
    void dataArrivesWholeWhenPacketsAndCnpsAreMarkedLostAndRepeated() {
        End a = new End(fabric.openNic("h1", DCQCN));
        End b = a.connect(fabric.openNic("h2", DCQCN));
        List.of("ecn rate=0.05", "drop rate=0.005", "duplicate rate=0.01").forEach(fabric::inject);

        for (int round = 0; round < 4; round++) {
            Arrays.fill(b.memory, (byte) round);
            a.write(b, SIZE);
            assertThat(a.await().isSuccess() && Arrays.equals(a.memory, b.memory))
                    .as("write, -Djrxe.seed=%d", seed)
                    .isTrue();
            Arrays.fill(a.memory, 0, SIZE / 2, (byte) round);
            a.read(b);
            assertThat(a.await().isSuccess() && Arrays.equals(a.memory, b.memory))
                    .as("read, -Djrxe.seed=%d", seed)
                    .isTrue();
        }

        assertThat(a.device.counter(Counter.RP_CNP_HANDLED)).isPositive();
        assertThat(b.device.counter(Counter.RP_CNP_HANDLED)).isPositive();
    }

    /** The sender sets the mark itself, where a switch would. */
    @Test
    @EnabledOnOs(
            value = OS.LINUX,
            architectures = {"amd64", "aarch64"})
    void aMarkThatComesThroughASocketDrawsACnp() {
        InetSocketAddress loopback = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        try (UdpFabric here = UdpFabric.bind(loopback, DCQCN, UdpOptions.defaults());
                UdpFabric there = UdpFabric.bind(loopback, DCQCN, UdpOptions.defaults())) {
            End a = new End(here.device());
            End b = a.connect(there.device());
            a.write(b, SIZE);
            a.succeed();
            assertThat(b.device.counter(Counter.NP_ECN_MARKED_ROCE_PACKETS)).isZero();

            a.device.inject(FaultRule.parse("ecn dir=out"));
            a.write(b, 8);
            a.succeed();

            assertThat(b.device.counter(Counter.NP_ECN_MARKED_ROCE_PACKETS)).isPositive();
            assertThat(a.device.counter(Counter.RP_CNP_HANDLED)).isPositive();
        }
    }

    @Test
    void cnpsCrossSocketsAndSlowTheSender() {
        long least = GBIT / 50;
        DeviceOptions options = PLAIN.ackTimeoutFloor(Duration.ofSeconds(5))
                .congestionControl(Dcqcn.defaults()
                        .cnpInterval(Duration.ZERO)
                        .minRate(least)
                        .alphaTimer(Duration.ofSeconds(1))
                        .increaseTimer(Duration.ofSeconds(1)));
        InetSocketAddress loopback = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        try (UdpFabric here = UdpFabric.bind(loopback, options, UdpOptions.defaults());
                UdpFabric there = UdpFabric.bind(loopback, options, UdpOptions.defaults())) {
            End a = new End(here.device());
            End b = a.connect(there.device());
            b.device.inject(FaultRule.parse("ecn dir=in"));
            a.write(b, SIZE / 4);
            a.succeed();
            assertThat(a.device.counter(Counter.RP_CNP_HANDLED)).isGreaterThan(10);

            long start = System.nanoTime();
            a.write(b, SIZE);
            a.succeed();

            assertThat((double) (System.nanoTime() - start)).isGreaterThan(0.9 * WIRE_BITS * 1e9 / least);
            assertThat(b.memory).isEqualTo(a.memory);
        }
    }
}
