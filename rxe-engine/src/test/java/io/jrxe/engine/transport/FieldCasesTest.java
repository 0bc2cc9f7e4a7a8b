package io.jrxe.engine.transport;

import static io.jrxe.engine.kit.Refusals.assertRefused;
import static io.jrxe.verbs.QpChange.settings;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.tuple;

import io.jrxe.engine.fault.FaultRule;
import io.jrxe.engine.fault.InjectedFault;
import io.jrxe.engine.kit.End;
import io.jrxe.engine.kit.Pair;
import io.jrxe.engine.kit.RawPeer;
import io.jrxe.engine.kit.Setup;
import io.jrxe.engine.trace.TraceEvent;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.RecvWr;
import io.jrxe.verbs.RemoteAddress;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.Sge;
import io.jrxe.verbs.WcOpcode;
import io.jrxe.verbs.WorkCompletion;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.FragmentWord;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Thirteen behaviours that real RoCE implementations or applications got wrong in public. */
class FieldCasesTest {
    /** Runs a case far from the PSN wrap, and with the wrap after its first, second and fourth packet. */
    @Retention(RetentionPolicy.RUNTIME)
    @ParameterizedTest(name = "first PSN {0}")
    @ValueSource(ints = {1000, 0xFF_FFFF, 0xFF_FFFE, 0xFF_FFFC})
    @interface AtEachPsn {}

    @AtEachPsn
    void emptyReadAndWriteNeedNoKeyAndTakeOnePsnEach(int psn) {
        Pair pair = pair(psn, settings(), settings());
        RemoteAddress neverIssued = new RemoteAddress(0xDEAD_0000L, 0xBAD);
        pair.b.postReceives(9, 1, 64);

        pair.run(
                SendWr.write(1, neverIssued).signaled(),
                SendWr.read(2, neverIssued).signaled(),
                pair.a.send(3, 64));

        assertThat(pair.a.outcomes()).containsExactly("1 SUCCESS", "2 SUCCESS", "3 SUCCESS");
        assertThat(pair.a.sent.lines()).containsExactly("WRITE_ONLY 0", "READ_REQUEST 1", "SEND_ONLY 2");
        assertThat(pair.b.sent.lines()).containsOnlyOnce("READ_RESPONSE_ONLY 1");
        assertThat(pair.b.sent.payloadFrom(0)).isEmpty();
        assertThat(pair.states()).containsOnly(QpState.RTS);
    }

    @AtEachPsn
    void anAtomicRunsOnceWhenItsReplyIsLost(int psn) {
        Pair pair = pair(psn, settings(), settings());
        pair.b.memory.putLong(0, 10);
        pair.loseOnce(pair.b, 0);

        pair.run(pair.a.fetchAdd(1, 5));

        assertThat(pair.a.sent.lines()).containsExactly("FETCH_ADD 0", "FETCH_ADD 0");
        assertThat(pair.a.outcomes()).containsExactly("1 SUCCESS");
        assertThat(pair.a.memory.getLong(8)).isEqualTo(10);
        assertThat(pair.b.memory.getLong(0)).isEqualTo(15);
    }

    @AtEachPsn
    void aReadResumedTwiceKeepsPsnAddressAndLengthInStep(int psn) {
        Pair pair = pair(psn, settings(), settings());
        pair.loseOnce(pair.b, 2);
        pair.b.device.inject(FaultRule.drop().psn(pair.setup.psn(4)).nth(2));
        long v = pair.b.region.address();

        pair.run(pair.a.read(1, 5000));

        assertThat(pair.a.sent.views())
                .extracting(
                        view -> view.reth().virtualAddress(),
                        view -> view.reth().length())
                .containsExactly(tuple(v, 5000L), tuple(v + 2048, 2952L), tuple(v + 4096, 904L));
        assertThat(pair.b.sent.lines())
                .endsWith(
                        "READ_RESPONSE_FIRST 2",
                        "READ_RESPONSE_MIDDLE 3",
                        "READ_RESPONSE_LAST 4",
                        "READ_RESPONSE_ONLY 4");
        assertThat(pair.a.outcomes()).containsExactly("1 SUCCESS");
        assertThat(pair.a.bytes(0, 5000)).isEqualTo(pair.b.bytes(0, 5000));
        pair.run(pair.a.write(2, 8));
        assertThat(pair.a.sent.lines())
                .containsExactly("READ_REQUEST 0", "READ_REQUEST 2", "READ_REQUEST 4", "WRITE_ONLY 5");
    }

    @AtEachPsn
    void theAckTimerDoesNotCutAnRnrWaitShort(int psn) {
        Pair pair = pair(
                psn,
                settings().timeout(10).retryCount(1).rnrRetry(1),
                settings().minRnrTimer(26));

        pair.a.post(pair.a.send(1, 64));
        pair.fabric.advance(Duration.ofMillis(50));
        pair.b.postReceives(9, 1, 64);
        pair.run();

        assertThat(pair.b.sent.lines()).containsExactly("RNR_NAK 0", "ACK 0");
        assertThat(pair.a.sent.lines()).containsExactly("SEND_ONLY 0", "SEND_ONLY 0");
        assertThat(pair.a.sent.timeNanos(1) - pair.b.sent.timeNanos(0)).isBetween(81_920_000L, 81_930_000L);
        assertThat(pair.a.counter(Counter.LOCAL_ACK_TIMEOUT_ERR)).isZero();
        assertThat(pair.a.outcomes()).containsExactly("1 SUCCESS");
    }

    @AtEachPsn
    void rnrRetryTwoAllowsThreeTransmissions(int psn) {
        Pair pair = pair(psn, settings().rnrRetry(2), settings());

        pair.run(pair.a.send(1, 64));

        assertThat(pair.a.sent.lines()).containsExactly("SEND_ONLY 0", "SEND_ONLY 0", "SEND_ONLY 0");
        assertThat(pair.a.outcomes()).containsExactly("1 RNR_RETRY_EXC_ERR");
        assertThat(pair.states()).containsExactly(QpState.ERR, QpState.RTS);
    }

    @AtEachPsn
    void rnrRetrySevenHasNoLimit(int psn) {
        Pair pair = pair(psn, settings().rnrRetry(7), settings().minRnrTimer(12));

        pair.a.post(pair.a.send(1, 64));
        pair.fabric.advance(Duration.ofNanos(19 * 640_000 + 320_000));
        pair.b.postReceives(8, 2, 64);
        pair.run();

        assertThat(pair.b.sent.lines()).filteredOn("RNR_NAK 0"::equals).hasSize(20);
        assertThat(pair.a.outcomes()).containsExactly("1 SUCCESS");
        assertThat(pair.b.outcomes()).containsExactly("8 SUCCESS");
    }

    @AtEachPsn
    void rnrRetryAboveSevenIsRefused(int psn) {
        assertRefused(() -> pair(psn, settings().rnrRetry(10), settings()), Errno.EINVAL, "rnr_retry", "10", "7");
    }

    @AtEachPsn
    void theIcrcCoversThePadWhichNeverReachesMemory(int psn) {
        int[] lengths = {1, 2, 3, 4, 1025};
        int[] padCounts = {3, 2, 1, 0, 3};
        for (int i = 0; i < lengths.length; i++) {
            int length = lengths[i];
            Pair pair = pair(psn, settings(), settings());
            Pair reading = pair(psn, settings(), settings());
            pair.b.postReceives(9, 1, 2048);

            pair.run(pair.a.send(1, length));
            int sendPad = pair.a.sent.last().bth().padCount();
            pair.run(pair.a.write(2, length));
            reading.run(reading.a.read(3, length));

            assertThat(List.of(
                            sendPad,
                            pair.a.sent.last().bth().padCount(),
                            reading.b.sent.last().bth().padCount()))
                    .containsOnly(padCounts[i]);
            assertThat(pair.b.completions())
                    .extracting(WorkCompletion::byteLength)
                    .containsExactly((long) length);
            assertThat(pair.b.isUntouchedFrom(length) && reading.a.isUntouchedFrom(length))
                    .isTrue();
            assertThat(Stream.of(pair.a, pair.b, reading.a, reading.b).flatMap(end -> end.sent.datagrams().stream()))
                    .allSatisfy(sent -> assertThat(sent.view().icrc()).isEqualTo(icrcByHand(sent, 0)));
        }
    }

    @AtEachPsn
    void anIcrcThatLeavesOutThePadIsDropped(int psn) {
        RawPeer peer = RawPeer.connected(Setup.STRICT.firstPsn(psn), settings());
        peer.end.postReceives(9, 1, 64);
        ByteBuffer bytes = ByteBuffer.wrap(peer.encode(peer.flow, peer.sendOnly(0, 1)));
        int wrong = icrcByHand(new Datagram(peer.flow, 0, FragmentWord.DEFAULT, bytes, 0, bytes.capacity()), 3);

        peer.deliver(
                peer.flow,
                bytes.putInt(bytes.capacity() - 4, Integer.reverseBytes(wrong)).array());

        assertThat(peer.after(RawPeer.STEP)).isEmpty();
        assertThat(peer.end.drops()).containsExactly(entry(Counter.DROP_BAD_ICRC, 1L));
        assertThat(peer.end.outcomes()).isEmpty();
    }

    @AtEachPsn
    void aBadRkeyIsReportedAtBothEnds(int psn) {
        for (boolean read : List.of(false, true)) {
            Pair pair = pair(psn, settings(), settings());
            Sge local = pair.a.region.sge(0, 64);

            pair.run(read ? SendWr.read(1, wrongKey(pair), local) : SendWr.write(1, wrongKey(pair), local));

            assertThat(pair.a.sent.lines()).hasSize(1);
            assertThat(pair.b.sent.lines()).containsExactly("NAK_0x62 0");
            assertThat(pair.b.isUntouchedFrom(0)).isTrue();
            assertThat(pair.a.outcomes()).containsExactly("1 REM_ACCESS_ERR");
            assertThat(pair.states()).containsOnly(QpState.ERR);
            assertThat(pair.b.events()).containsExactly(AsyncEvent.Type.QP_ACCESS_ERR);
        }
    }

    @AtEachPsn
    void sixteenReadsWaitTheirTurnForEightSlots(int psn) {
        Pair pair = pair(psn, settings().maxRdAtomic(8), settings().maxDestRdAtomic(8));

        assertThat(readWhileStalled(pair, 16)).isEqualTo(8);

        assertThat(pair.a.outcomes()).isEqualTo(outcomes(0, 16, "SUCCESS"));
        assertThat(pair.a.bytes(0, 16 * 8192)).isEqualTo(pair.b.bytes(0, 16 * 8192));
        int outstanding = 0;
        for (TraceEvent event : pair.a.trace) {
            outstanding += event instanceof TraceEvent.PacketSent ? 1 : event instanceof TraceEvent.Completed ? -1 : 0;
            assertThat(outstanding).isLessThanOrEqualTo(8);
        }
    }

    @AtEachPsn
    void theNinthReadForEightSlotsIsRefused(int psn) {
        Pair pair = pair(psn, settings().maxRdAtomic(16), settings().maxDestRdAtomic(8));

        assertThat(readWhileStalled(pair, 16)).isEqualTo(16);

        assertThat(pair.b.sent.lines()).endsWith("READ_RESPONSE_LAST 63", "NAK_0x61 64");
        List<String> expected = new ArrayList<>(outcomes(0, 8, "SUCCESS"));
        expected.add("8 REM_INV_REQ_ERR");
        expected.addAll(outcomes(9, 16, "WR_FLUSH_ERR"));
        assertThat(pair.a.outcomes()).isEqualTo(expected);
    }

    @AtEachPsn
    void aResponderWithNoSlotsRefusesOnlyReads(int psn) {
        Pair pair = pair(psn, settings().maxRdAtomic(1), settings().maxDestRdAtomic(0));
        pair.b.postReceives(9, 1, 64);
        assertThat(pair.b.qp.query().maxDestRdAtomic()).isZero();

        pair.run(pair.a.send(1, 64), pair.a.write(2, 64), pair.a.read(3, 64));

        assertThat(pair.a.outcomes()).containsExactly("1 SUCCESS", "2 SUCCESS", "3 REM_INV_REQ_ERR");
        assertThat(pair.b.sent.lines()).endsWith("NAK_0x61 2");
    }

    @AtEachPsn
    void aDepthOfThreeServesThreeReads(int psn) {
        Pair pair = pair(psn, settings().maxRdAtomic(3), settings().maxDestRdAtomic(3));

        assertThat(readWhileStalled(pair, 3)).isEqualTo(3);

        assertThat(pair.a.outcomes()).isEqualTo(outcomes(0, 3, "SUCCESS"));
    }

    @AtEachPsn
    void afterAnErrorEveryWorkRequestComesBack(int psn) {
        Pair pair = pair(psn, settings(), settings());
        End a = pair.a;
        a.postReceives(11, 3, 64);

        pair.run(
                a.write(1, 0, 64),
                SendWr.write(2, wrongKey(pair).plus(64), a.region.sge(64, 64)).signaled(),
                a.write(3, 128, 64),
                a.write(4, 192, 64));

        assertThat(a.outcomes())
                .containsExactly(
                        "1 SUCCESS",
                        "2 REM_ACCESS_ERR",
                        "3 WR_FLUSH_ERR",
                        "4 WR_FLUSH_ERR",
                        "11 WR_FLUSH_ERR",
                        "12 WR_FLUSH_ERR",
                        "13 WR_FLUSH_ERR");
        for (int wrId = 5; wrId <= 7; wrId++) {
            pair.run(a.write(wrId, 256, 64));
            assertThat(a.outcomes()).containsExactly(wrId + " WR_FLUSH_ERR");
        }
        assertThat(pair.b.bytes(0, 64)).isEqualTo(a.bytes(0, 64));
        assertThat(pair.b.isUntouchedFrom(64)).isTrue();
    }

    @AtEachPsn
    void unequalPathMtusFailOnlyTheLargeWrite(int psn) {
        QpChange large = settings().pathMtu(Mtu.MTU_4096);
        for (Pair pair : List.of(pair(psn, large, settings()), pair(psn, settings(), large))) {
            pair.run(pair.a.write(1, 512), pair.a.write(2, 4096));

            assertThat(pair.a.outcomes()).containsExactly("1 SUCCESS", "2 REM_INV_REQ_ERR");
            assertThat(pair.b.sent.lines()).endsWith("NAK_0x61 1");
        }
    }

    @AtEachPsn
    void aWriteWithImmediateReportsItsLengthAndLeavesTheReceiveAlone(int psn) {
        Pair pair = pair(psn, settings(), settings());
        pair.b.qp.postRecv(RecvWr.of(9, pair.b.region.sge(8192, 16)));

        pair.run(pair.a.write(1, 3000).withImmediate(0x1122_3344));

        assertThat(pair.b.completions())
                .extracting(WorkCompletion::opcode, WorkCompletion::immediate, WorkCompletion::byteLength)
                .containsExactly(tuple(WcOpcode.RECV_RDMA_WITH_IMM, 0x1122_3344, 3000L));
        assertThat(pair.b.bytes(0, 3000)).isEqualTo(pair.a.bytes(0, 3000));
        assertThat(pair.b.isUntouchedFrom(3000)).isTrue();
    }

    @AtEachPsn
    void failedQpOnASharedQueueReportsItsLastReceiveAndFlushesNone(int psn) {
        SharedQueueBench bench = new SharedQueueBench(Setup.STRICT.firstPsn(psn), QpType.RC);
        End a = bench.pair.a;
        bench.postReceives(1, 4, 64);

        bench.receivers.get(0).modify(QpChange.to(QpState.ERR));

        AsyncEvent event = bench.pair.b.device.getAsyncEvent(Duration.ZERO).orElseThrow();
        assertThat(event.type()).isEqualTo(AsyncEvent.Type.QP_LAST_WQE_REACHED);
        assertThat(event.qp()).containsSame(bench.receivers.get(0));
        assertThat(bench.pair.b.outcomes()).isEmpty();

        bench.run(1, a.send(1, 64), a.send(2, 64), a.send(3, 64), a.send(4, 64));

        assertThat(a.outcomes()).isEqualTo(outcomes(1, 5, "SUCCESS"));
        assertThat(bench.pair.b.outcomes()).isEqualTo(outcomes(1, 5, "SUCCESS"));
        assertThat(bench.pair.b.events()).isEmpty();
    }

    private static Pair pair(int psn, QpChange ofA, QpChange ofB) {
        return Pair.connected(Setup.STRICT.firstPsn(psn), ofA, ofB);
    }

    private static RemoteAddress wrongKey(Pair pair) {
        return new RemoteAddress(pair.b.region.address(), pair.b.region.rkey() ^ 1);
    }

    /** Runs READs of 8 KiB to their end. Returns how many had left before B could reply. */
    private static int readWhileStalled(Pair pair, int count) {
        InjectedFault stall = pair.b.device.inject(FaultRule.stall());
        IntStream.range(0, count).forEach(i -> pair.a.post(pair.a.read(i, i * 8192, 8192)));
        pair.fabric.advance(Duration.ofMillis(1));
        int requests = pair.a.sent.lines().size();
        stall.close();
        pair.run();
        return requests;
    }

    private static List<String> outcomes(int from, int to, String status) {
        return IntStream.range(from, to).mapToObj(wrId -> wrId + " " + status).toList();
    }

    /** The ICRC of an IPv4 packet, without the engine's code for it, and without the last few bytes before it. */
    private static int icrcByHand(Datagram datagram, int bytesLeftOut) {
        byte[] frame = datagram.toEthernetFrame();
        byte[] ip = Arrays.copyOfRange(frame, 14, 14 + 28 + datagram.bytes().length - 4 - bytesLeftOut);
        for (int variant : new int[] {1, 8, 10, 11, 26, 27, 32}) {
            ip[variant] = -1;
        }
        CRC32 crc = new CRC32();
        crc.update(new byte[] {-1, -1, -1, -1, -1, -1, -1, -1});
        crc.update(ip);
        return (int) crc.getValue();
    }
}
