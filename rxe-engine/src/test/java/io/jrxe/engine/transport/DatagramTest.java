package io.jrxe.engine.transport;

import static io.jrxe.engine.kit.RawPacket.packet;
import static io.jrxe.engine.kit.Refusals.assertRefused;
import static io.jrxe.verbs.QpChange.settings;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.jrxe.engine.LinkOptions;
import io.jrxe.engine.Profile;
import io.jrxe.engine.Warning;
import io.jrxe.engine.fault.FaultRule;
import io.jrxe.engine.kit.End;
import io.jrxe.engine.kit.Pair;
import io.jrxe.engine.kit.RawPeer;
import io.jrxe.engine.kit.Setup;
import io.jrxe.verbs.AddressHandle;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.RecvWr;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.Sge;
import io.jrxe.verbs.SharedReceiveQueue;
import io.jrxe.verbs.UdDestination;
import io.jrxe.verbs.WorkCompletion;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.PacketView;
import io.jrxe.wire.Psn;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class DatagramTest {
    private static final Setup UD =
            Setup.STRICT.type(QpType.UD).link(LinkOptions.defaults().mtu(1500));
    private static final int QKEY = 0x1111;
    private static final Gid GROUP = new Gid(0, 0xFFFF_E001_0203L);

    private final Pair pair = activated(UD);
    private final End a = pair.a;
    private final End b = pair.b;

    @Test
    void ipv4HeaderTakesTheLastTwentyOfFortyBytesAndHasItsChecksum() {
        b.postReceives(9, 1, 140);
        AddressHandle marked = a.pd.createAh(b.qp.endpoint().address().trafficClass(0x68));

        pair.run(a.send(1, 100).withImmediate(5).to(new UdDestination(marked, b.qp.qpNumber(), QKEY)));

        WorkCompletion done = b.completions().get(0);
        assertThat(done.byteLength()).isEqualTo(140);
        assertThat(done.immediate()).isEqualTo(5);
        assertThat(b.bytes(0, 20)).containsOnly(0);
        assertThat(b.bytes(20, 20))
                .isEqualTo(Arrays.copyOfRange(a.sent.datagrams().get(0).toEthernetFrame(), 14, 34));
        assertThat(b.bytes(20, 2)).containsExactly(0x45, 0x68);
        assertThat(IntStream.range(10, 20).map(i -> b.memory.getChar(2 * i)).sum() % 0xFFFF)
                .isZero();
        assertThat(b.bytes(40, 100)).isEqualTo(a.bytes(0, 100));
        assertThat(b.isUntouchedFrom(140)).isTrue();
        assertThat(b.sent.lines()).isEmpty();
    }

    @Test
    void ipv6HeaderFillsAllForty() throws UnknownHostException {
        InetAddress near = InetAddress.getByName("fd00::1");
        InetAddress far = InetAddress.getByName("fd00::2");
        End six = activated(new End(pair.fabric, UD.link(LinkOptions.defaults().address(near))));
        End other =
                activated(new End(pair.fabric, UD.link(LinkOptions.defaults().address(far))));
        other.postReceives(9, 1, 48);

        six.post(six.send(1, 8).to(to(six, other, QKEY)));
        pair.run();

        assertThat(other.completions().get(0).source()).contains(AddressVector.to(Gid.of(near)));
        assertThat(other.bytes(0, 7)).containsExactly(0x60, 0, 0, 0, 0, 8 + 12 + 8 + 8 + 4, 17);
        assertThat(other.bytes(8, 16)).isEqualTo(near.getAddress());
        assertThat(other.bytes(24, 16)).isEqualTo(far.getAddress());
        assertRefused(() -> to(a, six, QKEY), Errno.ENETUNREACH, "another IP version");
    }

    @Test
    void completionLeadsBackToTheSender() {
        a.postReceives(8, 1, 48);
        b.postReceives(9, 1, 40);
        pair.run(SendWr.send(1).to(to(a, b, QKEY)));
        WorkCompletion request = b.completions().get(0);

        AddressHandle back = b.pd.createAh(request.source().orElseThrow());
        b.post(b.send(2, 8).to(new UdDestination(back, request.sourceQpNumber(), QKEY)));
        pair.run();

        assertThat(a.outcomes()).containsExactly("8 SUCCESS");
    }

    @Test
    void psnsRiseAtTheSenderAndMeanNothingToTheReceiver() {
        b.postReceives(7, 3, 48);
        a.device.inject(FaultRule.duplicate().nth(1));
        int first = a.qp.query().sqPsn();

        pair.run(a.send(1, 8).to(to(a, b, QKEY)), a.send(2, 8).to(to(a, b, QKEY)));

        assertThat(a.sent.views()).extracting(view -> view.bth().psn()).containsExactly(first, Psn.add(first, 1));
        assertThat(b.outcomes()).containsExactly("7 SUCCESS", "8 SUCCESS", "9 SUCCESS");
    }

    @ParameterizedTest
    @CsvSource({"STRICT, 0x1111, 0", "LINUX, -1, 1"})
    void qkeyWithItsTopBitSetMeansTheQpsOwn(Profile profile, int onWire, int drops) {
        Pair ends = activated(UD.profile(profile));
        ends.b.postReceives(9, 1, 48);

        ends.run(ends.a.send(1, 8).to(to(ends.a, ends.b, -1)));

        assertThat(ends.a.sent.last().deth().queueKey()).isEqualTo(onWire);
        assertThat(ends.b.counter(Counter.DROP_BAD_QKEY)).isEqualTo(drops);
    }

    @Test
    void qkeyCanChangeInRts() {
        b.postReceives(9, 1, 48);
        b.qp.modify(settings().qkey(0));

        pair.run(a.send(1, 4).to(to(a, b, QKEY)), a.send(2, 8).to(to(a, b, 0)));

        assertThat(b.completions()).extracting(WorkCompletion::byteLength).containsExactly(48L);
        assertThat(b.qp.query().qkey()).isZero();
    }

    @ParameterizedTest
    @CsvSource({"STRICT, 8 LOC_LEN_ERR;9 SUCCESS", "LINUX, 8 SUCCESS"})
    void datagramThatDoesNotFitLeavesTheQpUp(Profile profile, String outcomes) {
        Pair ends = activated(UD.profile(profile));
        ends.b.postReceives(8, 2, 100);
        UdDestination target = to(ends.a, ends.b, QKEY);

        ends.run(ends.a.send(1, 61).to(target), ends.a.send(2, 60).to(target));

        assertThat(ends.b.outcomes()).containsExactly(outcomes.split(";", -1));
        assertTimesOut(ends.b, "101 B does not fit the 100 B", "counting the 40 B");
    }

    @ParameterizedTest
    @EnumSource(Profile.class)
    void sharedReceiveThatIsTooSmallIsNotKeptFromItsOwner(Profile profile) {
        Pair ends = activated(UD.profile(profile));
        SharedReceiveQueue srq = ends.b.pd.createSrq(1, 1);
        QueuePair sharing = ends.b.pd.createQp(QpInit.ud(ends.b.cq).srq(srq));
        sharing.activate(QKEY);
        srq.postRecv(RecvWr.of(9, ends.b.region.sge(0, 40)));

        ends.run(ends.a.send(1, 8).to(new UdDestination(to(ends.a, ends.b, 0).address(), sharing.qpNumber(), QKEY)));

        assertThat(ends.b.completions()).extracting(WorkCompletion::isSuccess).containsExactly(false);
    }

    @Test
    void sendAboveTheMtuSucceedsUnsentWithOneWarning() {
        UdDestination target = to(a, b, QKEY);

        pair.run(
                a.send(1, 1024).to(target),
                a.send(2, 1025).to(target),
                a.send(3, 5000).to(target),
                a.send(4, 8).to(target));

        assertThat(a.outcomes()).containsExactly("1 SUCCESS", "2 SUCCESS", "3 SUCCESS", "4 SUCCESS");
        assertThat(a.sent.views()).extracting(PacketView::payloadLength).containsExactly(1024, 8);
        assertThat(a.warnings).extracting(Warning::kind).containsExactly(Warning.Kind.DATAGRAM_TOO_LONG);
        assertThat(a.warnings.get(0).message()).contains("wr_id 2", "1025 B", "1024");
    }

    @Test
    void datagramAboveTheMtuCostsNoReceive() {
        RawPeer peer = new RawPeer(UD);
        activated(peer.end).postReceives(9, 1, 2000);
        Consumer<PacketView> deth = view -> view.deth().set(QKEY, 5);

        peer.send(
                packet(Opcode.UD_SEND_ONLY, 0).payload(1028).edit(deth),
                packet(Opcode.UD_SEND_ONLY, 0).payload(1024).edit(deth));

        assertThat(peer.end.completions())
                .extracting(WorkCompletion::byteLength)
                .containsExactly(1064L);
        assertThat(peer.end.drops()).containsOnly(entry(Counter.DROP_BAD_LENGTH, 1L));
        assertTimesOut(peer.end, "1028 B exceed the active_mtu of 1024");
    }

    @Test
    void timeoutsSayWhyADatagramVanished() {
        AddressHandle toB = to(a, b, QKEY).address();
        pair.run(SendWr.send(1).to(to(a, b, 0x22)));
        assertTimesOut(b, "1 UC or UD packet was lost: 1 ms ago", "its Q_Key is 0x22 and the QP's is 0x1111");

        pair.run(SendWr.send(2).to(to(a, b, QKEY)));
        assertTimesOut(a, "2 UC or UD packets", "no receive was posted");

        pair.run(SendWr.send(3).to(new UdDestination(toB, 4242, QKEY)));
        assertTimesOut(b, "to QP 4242", "no such QP");

        pair.run(SendWr.send(4).to(new UdDestination(a.pd.createAh(RawPeer.addressVector()), 5, QKEY)));
        assertTimesOut(a, "10.0.0.99", "no device has that address");
    }

    @Test
    void timeoutWithDatagramsStillQueuedSaysSo() {
        Pair slow = activated(UD.link(LinkOptions.defaults().bitsPerSecond(1000)));
        SendWr request = SendWr.send(1).to(to(slow.a, slow.b, QKEY));

        slow.a.post(request, request);

        assertTimesOut(slow.a, "1 in its send queue", "its turn on the link");
    }

    @Test
    void sendErrorLeadsToSqeAndBack() {
        UdDestination target = to(a, b, QKEY);
        b.postReceives(9, 1, 48);
        pair.run(SendWr.send(1, new Sge(0, 8, 1)).to(target), a.send(2, 8).to(target));
        assertThat(a.qp.state()).isEqualTo(QpState.SQE);

        a.qp.modify(QpChange.to(QpState.RTS).qkey(7));
        pair.run(a.send(3, 8).to(target));

        assertThat(a.outcomes()).containsExactly("1 LOC_PROT_ERR", "2 WR_FLUSH_ERR", "3 SUCCESS");
        assertThat(b.outcomes()).containsExactly("9 SUCCESS");
    }

    @Test
    void multicastGivesEachAttachedQpOneCopyLocalOnesIncluded() {
        QueuePair second = b.pd.createQp(QpInit.ud(b.cq));
        second.activate(QKEY);
        second.postRecv(RecvWr.of(20, b.region.sge(100, 48)));
        a.postReceives(8, 2, 48);
        b.postReceives(10, 2, 48);
        List.of(a.qp, b.qp, b.qp, second).forEach(qp -> qp.attachMulticast(GROUP));
        AddressHandle group = a.pd.createAh(AddressVector.to(GROUP));
        SendWr toAll = SendWr.send(1).to(new UdDestination(group, UdDestination.MULTICAST_QP_NUMBER, QKEY));

        pair.run(toAll);
        assertThat(a.outcomes()).containsExactly("8 SUCCESS");
        assertThat(b.outcomes()).containsExactly("10 SUCCESS", "20 SUCCESS");

        assertRefused(b.qp::close, Errno.EBUSY, "224.1.2.3");
        b.qp.detachMulticast(GROUP);
        pair.run(toAll, SendWr.send(2).to(new UdDestination(group, b.qp.qpNumber(), QKEY)));
        assertThat(a.outcomes()).containsExactly("9 SUCCESS");
        assertThat(b.outcomes()).isEmpty();
        assertThat(b.drops()).containsOnly(entry(Counter.DROP_NO_RECEIVE, 1L), entry(Counter.DROP_UNKNOWN_QP, 1L));
    }

    @Test
    void multicastThatNobodyHasJoinedIsCounted() {
        AddressHandle group = a.pd.createAh(AddressVector.to(GROUP));

        pair.run(SendWr.send(1).to(new UdDestination(group, UdDestination.MULTICAST_QP_NUMBER, QKEY)));

        assertThat(a.device.counter(Counter.DROP_NO_ROUTE)).isEqualTo(1);
    }

    @Test
    void refusedCalls() {
        UdDestination target = to(a, b, QKEY);
        QueuePair reliable = a.pd.createQp(QpInit.rc(a.cq));
        reliable.connect(b.qp.endpoint());
        ProtectionDomain other = a.device.allocPd();
        UdDestination foreign = new UdDestination(other.createAh(b.qp.endpoint().address()), 5, QKEY);
        QueuePair fresh = a.pd.createQp(QpInit.ud(a.cq));

        assertRefused(() -> a.post(a.send(1, 8)), Errno.EINVAL, "needs a destination");
        assertRefused(() -> a.post(a.write(1, 8)), Errno.EINVAL, "a UD QP has no RDMA_WRITE");
        assertRefused(() -> a.post(SendWr.localInvalidate(1, 1)), Errno.EINVAL, "a UD QP has no LOCAL_INV");
        assertRefused(() -> a.post(a.send(1, 8).to(foreign)), Errno.EINVAL, "another protection domain");
        assertRefused(() -> b.post(b.send(1, 8).to(target)), Errno.EINVAL, "does not belong");
        assertRefused(() -> reliable.postSend(a.send(1, 8).to(target)), Errno.EINVAL, "only a UD QP");
        assertRefused(() -> new UdDestination(target.address(), 1 << 24, QKEY), Errno.EINVAL, "remote_qpn");
        assertRefused(() -> a.qp.activate(QKEY), Errno.EINVAL, "is in RTS");
        assertRefused(() -> fresh.connect(b.qp.endpoint()), Errno.EINVAL, "use activate");
        assertRefused(() -> fresh.modify(QpChange.to(QpState.INIT).port(1).pkeyIndex(0)), Errno.EINVAL, "needs qkey");
        assertRefused(() -> reliable.modify(settings().qkey(1)), Errno.EINVAL, "does not take qkey");
        assertRefused(() -> reliable.attachMulticast(GROUP), Errno.EINVAL, "only a UD QP");
        assertRefused(() -> a.qp.attachMulticast(b.device.gids().get(0)), Errno.EINVAL, "multicast address");
        assertRefused(() -> a.qp.detachMulticast(GROUP), Errno.EINVAL, "not attached");
        assertRefused(other::close, Errno.EBUSY, "address handles");
        target.address().close();
        assertRefused(() -> a.post(a.send(1, 8).to(target)), Errno.EBADF, "closed");
    }

    private static Pair activated(Setup setup) {
        Pair ends = new Pair(setup);
        activated(ends.a);
        activated(ends.b);
        return ends;
    }

    private static End activated(End end) {
        end.qp.activate(QKEY);
        return end;
    }

    private static UdDestination to(End from, End to, int qkey) {
        return new UdDestination(from.pd.createAh(to.qp.endpoint().address()), to.qp.qpNumber(), qkey);
    }

    private static void assertTimesOut(End end, String... words) {
        assertRefused(() -> end.cq.await(Duration.ofMillis(1)), Errno.ETIMEDOUT, words);
    }
}
