package io.jrxe.engine.fabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.jrxe.engine.DeviceOptions;
import io.jrxe.engine.UdpFabric;
import io.jrxe.engine.UdpOptions;
import io.jrxe.engine.trace.TraceEvent;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.VerbsException;
import io.jrxe.wire.FragmentWord;
import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class UdpFabricTest {
    private static final UdpOptions DEFAULT_LINUX_BUFFER = UdpOptions.defaults().socketBufferBytes(104 * 1024);

    private static UdpFabric bind(InetSocketAddress address, boolean portable) {
        return UdpFabric.bind(
                address,
                DeviceOptions.defaults(),
                portable ? UdpOptions.defaults().portable() : UdpOptions.defaults());
    }

    private static void assertRefused(InetSocketAddress address, boolean portable, Errno errno, String reason) {
        assertThatExceptionOfType(VerbsException.class)
                .isThrownBy(() -> bind(address, portable).close())
                .withMessageContaining(reason)
                .matches(e -> e.errno() == errno);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void namesWhatIsWrongWithAnAddress(boolean portable) throws IOException {
        InetSocketAddress taken;
        try (UdpFabric first = bind(Ends.ANY_PORT, portable)) {
            taken = first.localAddress();
            assertRefused(taken, portable, Errno.EADDRINUSE, "port " + taken.getPort() + ": another program");
        }
        bind(taken, portable).close();
        assertRefused(new InetSocketAddress(0), portable, Errno.EINVAL, "name one address of this machine");
        InetAddress foreign = InetAddress.getByAddress(new byte[] {(byte) 203, 0, 113, 77});
        assertRefused(
                new InetSocketAddress(foreign, 0), portable, Errno.EADDRNOTAVAIL, "not an address of this machine");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void batchesUnlessToldNotTo() {
        try (UdpFabric batching = UdpFabric.bind(Ends.ANY_PORT);
                UdpFabric plain = UdpFabric.bind(
                        Ends.ANY_PORT,
                        DeviceOptions.defaults(),
                        UdpOptions.defaults().noOffload())) {
            assertThat(batching.isBatching()).isTrue();
            assertThat(plain.isBatching()).isFalse();
            assertThat(batching.device().queryPort().activeMtu()).isEqualTo(Mtu.MTU_4096);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"UDP", "UDP_WITHOUT_OFFLOAD", "UDP_PORTABLE"})
    @EnabledOnOs(OS.LINUX) // the window goes by Linux's accounting
    void manyQpsNeverOverflowASmallSocketBuffer(Ends.Kind kind) {
        try (Ends ends = new Ends(kind, 1 << 20, DEFAULT_LINUX_BUFFER)) {
            for (int i = 0; i < 40; i++) {
                QueuePair qp = ends.a.newQp();
                Ends.connect(qp, ends.b.newQp(), Ends.PATIENT);
                SendWr write = SendWr.write(i, ends.b.region.remote(), ends.a.region.sge(0, i % 2 == 0 ? 1 << 18 : 64));
                SendWr read = SendWr.read(i, ends.b.region.remote(), ends.a.region.sge(1 << 19, 32_768));
                qp.postSend(List.of(write, read, write, read, write));
            }
            assertThat(Stream.generate(ends.a::next).limit(200).toList()).hasSize(200);
            assertThat(ends.a.device.counter(Counter.RETRANSMITTED_PKTS)).isZero();
        }
    }

    /** The first copy lies in its batch, where its ICRC is changed for its place. */
    @Test
    void everyCopyOfADuplicatedPacketHasTheIcrcForItsOwnPlace() {
        try (Ends ends = new Ends(Ends.Kind.UDP, 1 << 16).connect(Ends.PATIENT)) {
            ends.a.device.inject("duplicate dir=out");
            ends.a.device.inject("duplicate dir=out");
            List<Integer> identifications = new CopyOnWriteArrayList<>();
            ends.b.device.addListener(event -> {
                if (event instanceof TraceEvent.PacketReceived received) {
                    identifications.add(
                            FragmentWord.identification(received.datagram().fragmentWord()));
                }
            });
            // The READ is answered after every packet of the WRITE has come.
            ends.a.qp.postSend(List.of(
                    SendWr.write(1, ends.b.region.remote(), ends.a.region.sge()),
                    SendWr.read(2, ends.b.region.remote(), ends.a.region.sge(0, 8))));
            ends.a.next();
            ends.a.next();

            assertThat(identifications).hasSizeGreaterThan(3 * 16);
            for (int i = 1; i < identifications.size(); i++) {
                assertThat(identifications.get(i)).isIn(0, identifications.get(i - 1) + 1);
            }
        }
    }

    @Test
    void readFarLargerThanTheSocketBufferArrives() {
        try (Ends ends = new Ends(Ends.Kind.UDP, 16 << 20, DEFAULT_LINUX_BUFFER)
                .connect(QpChange.settings().timeout(16))) {
            ends.b.qp.postSend(SendWr.read(1, ends.a.region.remote(), ends.b.region.sge()));

            assertThat(ends.b.next().byteLength()).isEqualTo(16 << 20);
            assertThat(ends.b.bytes.mismatch(ends.a.bytes)).isEqualTo(-1);
        }
    }

    @Test
    void deadQpDoesNotBlockOthersToTheSamePeer() {
        try (Ends ends = new Ends(Ends.Kind.UDP, 4 << 20, DEFAULT_LINUX_BUFFER).connect(Ends.PATIENT)) {
            QueuePair dead = ends.a.newQp();
            dead.connect(ends.b.newQp().endpoint(), QpChange.settings().timeout(0));
            dead.postSend(SendWr.write(1, ends.b.region.remote(), ends.a.region.sge()));
            ends.a.qp.postSend(SendWr.write(2, ends.b.region.remote(), ends.a.region.sge()));

            assertThat(ends.a.next().wrId()).isEqualTo(2);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"UDP", "UDP_PORTABLE"})
    void countsAndSurvivesAnyDatagram(Ends.Kind kind) throws IOException {
        try (Ends ends = new Ends(kind, 64).connect(Ends.PATIENT);
                DatagramSocket stranger = new DatagramSocket(Ends.ANY_PORT)) {
            SplittableRandom random = new SplittableRandom(3);
            int[] lengths = {1, 11, 12, 15, 16, 20, 4137, 4200, 9000};
            for (int length : lengths) {
                byte[] noise = new byte[length];
                random.nextBytes(noise);
                stranger.send(new DatagramPacket(noise, length, ((UdpFabric) ends.fabrics.get(1)).localAddress()));
            }
            ends.a.qp.postSend(SendWr.write(1, ends.b.region.remote(), ends.a.region.sge()));
            ends.a.next();

            assertThat(ends.b.device.counters().entrySet().stream()
                            .filter(entry -> entry.getKey().isDrop())
                            .mapToLong(Map.Entry::getValue)
                            .sum())
                    .isEqualTo(lengths.length);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void fabricsThreadShakesOffAnInterruptThatWouldKeepItAwake(boolean portable) {
        try (UdpFabric fabric = bind(Ends.ANY_PORT, portable)) {
            Thread thread = Thread.getAllStackTraces().keySet().stream()
                    .filter(any -> any.getName()
                            .equals("jrxe-udp-" + fabric.localAddress().getPort()))
                    .findAny()
                    .orElseThrow();
            thread.interrupt();
            while (thread.isInterrupted()) {
                assertThat(fabric.now()).isLessThan(Ends.PATIENCE);
                LockSupport.parkNanos(1_000_000);
            }
            assertThat(thread.isAlive()).isTrue();
        }
    }

    @Test
    void noBitOfAKeyFollowsFromTheKeyBefore() {
        try (UdpFabric fabric = UdpFabric.bind(Ends.ANY_PORT)) {
            ProtectionDomain pd = fabric.device().allocPd();
            int[] keys = IntStream.generate(
                            () -> pd.regMr(ByteBuffer.allocate(1)).rkey())
                    .limit(1001)
                    .toArray();
            for (int bit = 0; bit < Integer.SIZE; bit++) {
                int mask = 1 << bit;
                long flips = IntStream.range(0, 1000)
                        .filter(i -> ((keys[i] ^ keys[i + 1]) & mask) != 0)
                        .count();
                // Nine standard deviations.
                assertThat(flips).as("flips of bit %d", bit).isBetween(350L, 650L);
            }
        }
    }

    @Test
    void keysRepeatOnlyWhenSeeded() {
        Function<UdpOptions, List<Integer>> keys = udp -> {
            try (UdpFabric fabric = UdpFabric.bind(Ends.ANY_PORT, DeviceOptions.defaults(), udp)) {
                ProtectionDomain pd = fabric.device().allocPd();
                return Stream.generate(() -> pd.regMr(ByteBuffer.allocate(1)).rkey())
                        .limit(4)
                        .toList();
            }
        };
        assertThat(keys.apply(UdpOptions.defaults().seed(5)))
                .isEqualTo(keys.apply(UdpOptions.defaults().seed(5)));
        assertThat(keys.apply(UdpOptions.defaults())).isNotEqualTo(keys.apply(UdpOptions.defaults()));
    }
}
