package io.jrxe.engine.transport;

import static io.jrxe.engine.kit.RawPacket.packet;
import static io.jrxe.verbs.QpChange.settings;
import static io.jrxe.wire.Opcode.RC_ATOMIC_ACKNOWLEDGE;
import static io.jrxe.wire.Opcode.RC_RDMA_READ_RESPONSE_ONLY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.tuple;

import io.jrxe.engine.InProcessFabric;
import io.jrxe.engine.LinkOptions;
import io.jrxe.engine.kit.End;
import io.jrxe.engine.kit.Pair;
import io.jrxe.engine.kit.RawPeer;
import io.jrxe.engine.kit.Setup;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.RecvWr;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.Sge;
import io.jrxe.verbs.WcOpcode;
import io.jrxe.verbs.WcStatus;
import io.jrxe.verbs.WorkCompletion;
import io.jrxe.wire.Datagram;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Every operation and option, on a link that loses nothing. */
class OperationsTest {
    private final Pair pair = Pair.connected();
    private final End a = pair.a;
    private final End b = pair.b;

    @ParameterizedTest
    @EnumSource
    void messagesAreCutAtTheMtu(Mtu pathMtu) {
        int mtu = pathMtu.bytes();
        for (int length : new int[] {0, 1, mtu - 1, mtu, mtu + 1, 2 * mtu - 1, 2 * mtu, 2 * mtu + 1, 3 * mtu}) {
            for (String kind : List.of("SEND", "WRITE", "READ_RESPONSE")) {
                Pair fresh = Pair.connected(
                        Setup.STRICT, settings().pathMtu(pathMtu), settings().pathMtu(pathMtu));
                boolean read = kind.equals("READ_RESPONSE");
                End source = read ? fresh.b : fresh.a;
                End target = read ? fresh.a : fresh.b;
                fresh.b.postReceives(9, 1, length);

                fresh.run(
                        read
                                ? fresh.a.read(1, length)
                                : kind.equals("SEND") ? fresh.a.send(1, length) : fresh.a.write(1, length));

                List<String> packets = packets(kind, Math.max(1, (length + mtu - 1) / mtu));
                assertThat(source.sent.lines()).isEqualTo(packets);
                assertThat(fresh.a.completions())
                        .extracting(WorkCompletion::status, WorkCompletion::byteLength)
                        .containsExactly(tuple(WcStatus.SUCCESS, (long) length));
                assertThat(target.bytes(0, length)).isEqualTo(source.bytes(0, length));
                assertThat(target.isUntouchedFrom(length) && source.isUntouchedFrom(0))
                        .isTrue();
                assertThat(fresh.a.qp.query().sqPsn()).isEqualTo(fresh.setup.psn(packets.size()));
                assertThat(fresh.b.qp.query().rqPsn()).isEqualTo(fresh.setup.psn(packets.size()));
            }
        }
    }

    @Test
    void completionsNameTheirOperationAndQp() {
        b.postReceives(8, 2, 4096);

        pair.run(
                a.send(1, 2049),
                a.write(2, 10),
                a.read(3, 20),
                a.fetchAdd(4, 1),
                SendWr.compareSwap(5, b.region.remote(), 0, 0, a.region.sge(64, 8))
                        .signaled());

        assertThat(a.completions())
                .allMatch(done -> done.isSuccess() && done.qpNumber() == a.qp.qpNumber())
                .extracting(WorkCompletion::opcode)
                .containsExactly(
                        WcOpcode.SEND, WcOpcode.RDMA_WRITE, WcOpcode.RDMA_READ, WcOpcode.FETCH_ADD, WcOpcode.COMP_SWAP);
        assertThat(b.completions())
                .extracting(
                        WorkCompletion::wrId,
                        WorkCompletion::opcode,
                        WorkCompletion::byteLength,
                        WorkCompletion::hasImmediate,
                        WorkCompletion::qpNumber)
                .containsExactly(tuple(8L, WcOpcode.RECV, 2049L, false, b.qp.qpNumber()));
        assertThat(a.device.counters())
                .contains(
                        entry(Counter.RDMA_SENDS, 1L),
                        entry(Counter.SENT_PKTS, 7L),
                        entry(Counter.RETRANSMITTED_PKTS, 0L));
        assertThat(b.device.counters()).contains(entry(Counter.RDMA_RECVS, 1L), entry(Counter.RCVD_PKTS, 7L));
    }

    @Test
    void immediateDataRidesOnTheLastPacket() {
        b.postReceives(5, 4, 2048);

        pair.run(
                a.send(1, 0).withImmediate(-1),
                a.send(2, 1025).withImmediate(2),
                a.write(3, 0).withImmediate(3),
                a.write(4, 1025).withImmediate(0));

        assertThat(a.sent.lines())
                .containsExactly(
                        "SEND_ONLY_WITH_IMMEDIATE 0",
                        "SEND_FIRST 1",
                        "SEND_LAST_WITH_IMMEDIATE 2",
                        "WRITE_ONLY_WITH_IMMEDIATE 3",
                        "WRITE_FIRST 4",
                        "WRITE_LAST_WITH_IMMEDIATE 5");
        assertThat(b.completions())
                .allMatch(WorkCompletion::hasImmediate)
                .extracting(WorkCompletion::immediate, WorkCompletion::byteLength)
                .containsExactly(tuple(-1, 0L), tuple(2, 1025L), tuple(3, 0L), tuple(0, 1025L));
    }

    @Test
    void compareSwapSwapsOnlyAnEqualWord() {
        b.memory.putLong(0, 100);

        pair.run(
                a.fetchAdd(0, 5),
                SendWr.compareSwap(1, b.region.remote(), 105, 777, a.region.sge(8, 8)),
                SendWr.compareSwap(2, b.region.remote(), 1, 888, a.region.sge(16, 8)));

        assertThat(List.of(a.memory.getLong(0), a.memory.getLong(8), a.memory.getLong(16)))
                .containsExactly(100L, 105L, 777L);
        assertThat(b.memory.getLong(0)).isEqualTo(777);
        assertThat(b.isUntouchedFrom(8) && a.isUntouchedFrom(24)).isTrue();
    }

    @Test
    void anAtomicWrapsAroundAndUsesEachHostsByteOrder() {
        ByteBuffer word =
                ByteBuffer.allocateDirect(8).order(ByteOrder.LITTLE_ENDIAN).putLong(0, -2);

        pair.run(SendWr.fetchAdd(1, b.pd.regMr(word, Access.all()).remote(), 0x103, a.region.sge(0, 8)));

        assertThat(word.getLong(0)).isEqualTo(0x101);
        assertThat(b.sent.last().originalValue()).isEqualTo(-2);
        assertThat(a.memory.getLong(0)).isEqualTo(-2);
    }

    @Test
    void gatherAndScatterListsNeedNotLineUpWithPacketsOrEachOther() {
        b.qp.postRecv(
                RecvWr.of(9, b.region.sge(5000, 1), new Sge(0, 0, 0), b.region.sge(0, 2000), b.region.sge(3000, 900)));
        byte[] message = ByteBuffer.allocate(2500)
                .put(a.bytes(7000, 1023))
                .put(a.bytes(3, 2))
                .put(a.bytes(100, 1475))
                .array();

        pair.run(SendWr.send(
                1, a.region.sge(7000, 1023), a.region.sge(3, 2), new Sge(0, 0, 0), a.region.sge(100, 1475)));
        pair.run(SendWr.read(2, b.region.remote(), a.region.sge(9000, 1030), a.region.sge(8000, 970)));

        assertThat(ByteBuffer.allocate(2500)
                        .put(b.bytes(5000, 1))
                        .put(b.bytes(0, 2000))
                        .put(b.bytes(3000, 499))
                        .array())
                .isEqualTo(message);
        assertThat(ByteBuffer.allocate(2000)
                        .put(a.bytes(9000, 1030))
                        .put(a.bytes(8000, 970))
                        .array())
                .isEqualTo(b.bytes(0, 2000));
    }

    @Test
    void inlineDataIsTakenAtThePostAndSurvivesAResend() {
        Pair small = Pair.connected(
                Setup.STRICT.queues(init -> init.maxInlineData(600)),
                settings().pathMtu(Mtu.MTU_256),
                settings().pathMtu(Mtu.MTU_256));
        byte[] data = small.a.bytes(0, 600);
        small.loseOnce(small.a, 1);

        small.a.post(SendWr.writeInline(1, small.b.region.remote(), ByteBuffer.wrap(data)));
        Arrays.fill(data, (byte) 0);
        small.run();

        assertThat(small.b.bytes(0, 600)).isEqualTo(small.a.bytes(0, 600));
    }

    @Test
    void aFenceWaitsForEarlierReadsAndAtomicsOnly() {
        RawPeer peer = RawPeer.connected();
        End end = peer.end;

        assertThat(peer.post(
                        end.write(1, 8),
                        end.read(2, 8).fenced(),
                        end.fetchAdd(3, 1),
                        end.write(4, 8).fenced(),
                        end.write(5, 8)))
                .containsExactly("WRITE_ONLY 0", "READ_REQUEST 1", "FETCH_ADD 2");
        assertThat(peer.send(packet(RC_RDMA_READ_RESPONSE_ONLY, 1).payload(8))).isEmpty();
        assertThat(peer.send(packet(RC_ATOMIC_ACKNOWLEDGE, 2))).containsExactly("WRITE_ONLY 3", "WRITE_ONLY 4");
    }

    @Test
    void aFencedWriteCannotChangeWhatAnEarlierReadReturns() {
        byte[] before = b.bytes(0, 65_536);

        pair.run(
                a.read(1, 65_536),
                SendWr.write(2, b.region.remote().plus(65_000), a.region.sge(70_000, 536))
                        .fenced());

        assertThat(a.bytes(0, 65_536)).isEqualTo(before);
        assertThat(b.bytes(65_000, 536)).isEqualTo(a.bytes(70_000, 536));
    }

    @Test
    void theSolicitedBitIsOnlyOnTheLastPacketOfAMessageThatTakesAReceive() {
        b.postReceives(7, 3, 2048);

        pair.run(
                a.send(1, 2048).solicited(),
                a.write(2, 8).solicited(),
                a.write(3, 2048).withImmediate(0).solicited(),
                a.read(4, 8).solicited(),
                a.send(5, 8));

        assertThat(a.sent.views())
                .extracting(view -> view.bth().solicitedEvent())
                .containsExactly(false, true, false, false, true, false, false);
    }

    @Test
    void onlySignaledWorkCompletesUnlessTheQpSignalsAll() {
        Pair signalling = Pair.connected(Setup.STRICT.queues(QpInit::signalAll));
        for (Pair each : List.of(pair, signalling)) {
            each.run(
                    SendWr.write(1, each.b.region.remote()),
                    each.a.write(2, 8),
                    SendWr.read(3, each.b.region.remote()));
        }

        assertThat(a.outcomes()).containsExactly("2 SUCCESS");
        assertThat(signalling.a.outcomes()).containsExactly("1 SUCCESS", "2 SUCCESS", "3 SUCCESS");
    }

    @Test
    void bothDirectionsWorkAtOnce() {
        a.postReceives(9, 1, 0);
        b.post(b.write(1, 0, 20_000), b.read(2, 20_000, 20_000), b.send(3, 0));

        pair.run(a.read(1, 40_000, 20_000), a.write(2, 60_000, 20_000));

        assertThat(a.bytes(0, 80_000)).isEqualTo(b.bytes(0, 80_000));
        assertThat(a.outcomes()).containsExactlyInAnyOrder("1 SUCCESS", "2 SUCCESS", "9 SUCCESS");
        assertThat(b.outcomes()).containsExactly("1 SUCCESS", "2 SUCCESS", "3 SUCCESS");
    }

    @Test
    void ipv6CarriesTheTrafficClass() throws Exception {
        InProcessFabric fabric = InProcessFabric.virtualTime();
        End one = new End(fabric, Setup.STRICT.link(LinkOptions.defaults().address(InetAddress.getByName("fd00::1"))));
        End other =
                new End(fabric, Setup.STRICT.link(LinkOptions.defaults().address(InetAddress.getByName("fd00::2"))));
        one.connect(
                other.qp.endpoint().address().trafficClass(106),
                other.qp.qpNumber(),
                other.region.remote(),
                settings());
        other.connect(one.qp.endpoint().address(), one.qp.qpNumber(), one.region.remote(), settings());

        one.post(one.write(1, 2000));
        fabric.advance(Duration.ofMillis(1));

        assertThat(one.outcomes()).containsExactly("1 SUCCESS");
        assertThat(one.sent.datagrams()).extracting(Datagram::trafficClass).containsExactly(106, 106);
    }

    private static List<String> packets(String kind, int count) {
        return IntStream.range(0, count)
                .mapToObj(i -> kind
                        + (count == 1 ? "_ONLY " : i == 0 ? "_FIRST " : i == count - 1 ? "_LAST " : "_MIDDLE ")
                        + i)
                .toList();
    }
}
