package io.jrxe.engine.transport;

import static io.jrxe.engine.kit.RawPacket.ack;
import static io.jrxe.engine.kit.RawPacket.packet;
import static io.jrxe.verbs.QpChange.settings;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.jrxe.engine.DeviceOptions;
import io.jrxe.engine.Profile;
import io.jrxe.engine.kit.End;
import io.jrxe.engine.kit.RawPacket;
import io.jrxe.engine.kit.RawPeer;
import io.jrxe.engine.kit.Setup;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.RecvWr;
import io.jrxe.verbs.RemoteAddress;
import io.jrxe.verbs.SendWr;
import io.jrxe.wire.Flow;
import io.jrxe.wire.Header;
import io.jrxe.wire.IpAddress;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Service;
import java.util.Arrays;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Datagrams that get no reply, change nothing, and are counted. */
class SilentDropTest {
    private final RawPeer peer = RawPeer.connected();
    private final End end = peer.end;

    @Test
    void everyTruncation() {
        byte[] whole = peer.encode(peer.flow, peer.write(0, 8));
        for (int length = 0; length < whole.length; length++) {
            peer.deliver(peer.flow, Arrays.copyOf(whole, length));
        }

        // 32 and 36 bytes hold the headers and something in the place of an ICRC.
        assertDropped(Map.of(Counter.DROP_BAD_LENGTH, 38L, Counter.DROP_BAD_ICRC, 2L));
    }

    @Test
    void aPadLongerThanThePayload() {
        peer.deliver(peer.sendOnly(0, 0).withByte(1, 0x30));

        assertDropped(Map.of(Counter.DROP_BAD_LENGTH, 1L));
    }

    @Test
    void everyFlippedBitThatTheIcrcCovers() {
        byte[] whole = peer.encode(peer.flow, peer.write(0, 8));
        for (int bit = 8 * 5; bit < 8 * whole.length; bit++) {
            byte[] flipped = whole.clone();
            flipped[bit / 8] ^= (byte) (1 << bit % 8);
            peer.deliver(peer.flow, flipped);
        }

        assertDropped(Map.of(Counter.DROP_BAD_ICRC, 8L * 35));
    }

    @Test
    void anotherHeaderVersion() {
        peer.deliver(peer.write(0, 8).withByte(1, 1));

        assertDropped(Map.of(Counter.DROP_BAD_VERSION, 1L));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 5000, 0xFF_FFFE})
    void anUnknownQp(int number) {
        peer.deliver(peer.write(0, 8).edit(view -> view.bth().destinationQp(number)));

        assertDropped(Map.of(Counter.DROP_UNKNOWN_QP, 1L));
    }

    @ParameterizedTest
    @ValueSource(ints = {0x24, 0x44, 0x64, 0xA4, 0xE0})
    void anotherService(int opcode) {
        peer.deliver(peer.sendOnly(0, 64).withByte(0, opcode));

        assertDropped(Map.of(Counter.DROP_WRONG_SERVICE, 1L));
    }

    @Test
    void anotherSender() {
        Flow stranger = new Flow(IpAddress.ipv4(0x0A00_0064), 0xC000, peer.flow.destination(), Flow.ROCE_PORT);
        peer.deliver(stranger, peer.encode(stranger, peer.write(0, 8)));

        assertDropped(Map.of(Counter.DROP_WRONG_ADDRESS, 1L));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 0x8000, 0x8001, 0xFFFE})
    void anotherPartition(int key) {
        peer.deliver(peer.write(0, 8).edit(view -> view.bth().partitionKey(key)));

        assertDropped(Map.of(Counter.DROP_BAD_PKEY, 1L));
    }

    @Test
    void aLimitedMemberAndCongestionMarksAreAccepted() {
        byte[] marked =
                peer.encode(peer.flow, peer.write(0, 8).edit(view -> view.bth().partitionKey(0x7FFF)));
        marked[4] = (byte) 0xC0;
        peer.deliver(peer.flow, marked);

        assertThat(peer.send(packet(Opcode.CNP, 0))).containsExactly("ACK 0");
        assertThat(end.counter(Counter.RP_CNP_HANDLED)).isEqualTo(1);
    }

    @ParameterizedTest
    @CsvSource({"RESET", "INIT", "ERR"})
    void anyPacketForAQpThatIsNotReady(QpState state) {
        end.qp.modify(QpChange.to(state == QpState.ERR ? state : QpState.RESET));
        if (state == QpState.INIT) {
            end.qp.modify(QpChange.init(Access.all()));
        }

        assertThat(peer.send(peer.write(0, 8), ack(0))).isEmpty();
        assertThat(end.drops()).containsExactly(entry(Counter.DROP_WRONG_STATE, 2L));
        assertThat(end.isUntouchedFrom(0)).isTrue();
    }

    /** The ICRC is right and the PSN is near, so that these get past the first checks. */
    @ParameterizedTest
    @EnumSource(names = {"STRICT", "LINUX"}) // a ConnectX will not connect to an address where no device answers
    void noPacketThrowsOrTouchesMemoryOutsideWhatWasGranted(Profile profile) {
        SplittableRandom random = new SplittableRandom(1);
        RawPeer hostile =
                new RawPeer(Setup.STRICT.device(DeviceOptions.defaults().profile(profile)));
        End victim = hostile.end;
        MemoryRegion granted = victim.pd.regMr(victim.memory.slice(0, 4096), Access.all());
        Opcode[] opcodes = Stream.of(Opcode.values())
                .filter(opcode -> opcode.service() == Service.RC)
                .toArray(Opcode[]::new);
        long[] sizes = {0, 8, 1024, 1024, 2048, 4097};
        victim.stopTracing();
        for (int connection = 0; connection < 500; connection++) {
            victim.qp.modify(QpChange.to(QpState.RESET));
            hostile.connect(settings().maxDestRdAtomic(2));
            victim.qp.postRecv(RecvWr.of(0, granted.sge(3000, 1096)));
            victim.post(SendWr.read(1, RawPeer.MEMORY, granted.sge(2048, 2048)), SendWr.send(2, granted.sge()));
            for (int i = 0; i < 12; i++) {
                Opcode opcode = opcodes[random.nextInt(opcodes.length)];
                RemoteAddress target = granted.remote().plus(random.nextInt(-1, 6) * 1024L);
                RawPacket next = packet(opcode, random.nextInt(3));
                if (opcode.has(Header.RETH)) {
                    next.reth(target, sizes[random.nextInt(sizes.length)]);
                } else if (opcode.has(Header.ATOMIC_ETH)) {
                    next.atomic(target, 1, 0);
                } else if (opcode.has(Header.AETH)) {
                    next.aeth(random.nextInt(0x70), random.nextInt(4));
                }
                hostile.send(next.payload(opcode.operation().carriesPayload() ? (int) sizes[random.nextInt(5)] : 0));
            }
        }

        assertThat(victim.isUntouchedFrom(4096)).isTrue();
        assertThat(victim.isUntouchedFrom(0)).as("some packets were executed").isFalse();
    }

    private void assertDropped(Map<Counter, Long> counts) {
        assertThat(peer.after(RawPeer.STEP)).isEmpty();
        assertThat(end.drops()).isEqualTo(counts);
        assertThat(end.isUntouchedFrom(0)).isTrue();
        assertThat(end.counter(Counter.RCVD_PKTS)).isZero();
        assertThat(peer.send(peer.write(0, 8))).as("the connection goes on").containsExactly("ACK 0");
    }
}
