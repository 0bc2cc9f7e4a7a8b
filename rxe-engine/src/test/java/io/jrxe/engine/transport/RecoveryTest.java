package io.jrxe.engine.transport;

import static io.jrxe.engine.kit.RawPacket.ack;
import static io.jrxe.engine.kit.RawPacket.nak;
import static io.jrxe.engine.kit.RawPacket.packet;
import static io.jrxe.verbs.QpChange.settings;
import static io.jrxe.wire.Opcode.RC_RDMA_READ_RESPONSE_FIRST;
import static io.jrxe.wire.Opcode.RC_RDMA_READ_RESPONSE_LAST;
import static io.jrxe.wire.Opcode.RC_RDMA_READ_RESPONSE_MIDDLE;
import static io.jrxe.wire.Opcode.RC_RDMA_READ_RESPONSE_ONLY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.jrxe.engine.DeviceOptions;
import io.jrxe.engine.Profile;
import io.jrxe.engine.kit.End;
import io.jrxe.engine.kit.Pair;
import io.jrxe.engine.kit.RawPacket;
import io.jrxe.engine.kit.RawPeer;
import io.jrxe.engine.kit.Setup;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.RecvWr;
import io.jrxe.verbs.RemoteAddress;
import io.jrxe.verbs.SendWr;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Syndrome;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Going back after NAKs and timeouts, and giving up. */
class RecoveryTest {
    /** For {@code timeout} 14. */
    private static final Duration TIMEOUT = Duration.ofNanos(67_108_864);

    /** Asks for a wait of 10.24 ms. */
    private static final int RNR_NAK = 0x34;

    private static final Duration RNR_WAIT = Duration.ofNanos(10_240_000);

    private final RawPeer peer = RawPeer.connected(settings().retryCount(2).rnrRetry(2));
    private final End end = peer.end;

    @Test
    void aSequenceNakResendsFromMidMessageWithTheSamePackets() {
        peer.post(end.write(1, 8), end.write(2, 4000), end.send(3, 8));

        assertThat(peer.send(nak(3, 0x60))).containsExactly("WRITE_MIDDLE 3", "WRITE_LAST 4", "SEND_ONLY 5");

        List<byte[]> packets =
                end.sent.datagrams().stream().map(Datagram::bytes).toList();
        assertThat(packets.subList(6, 9)).containsExactlyElementsOf(packets.subList(3, 6));
        assertThat(end.outcomes()).containsExactly("1 SUCCESS");
        assertThat(end.drops()).isEmpty();
        assertThat(end.device.counters())
                .contains(
                        entry(Counter.RCVD_SEQ_ERR, 1L),
                        entry(Counter.COMPLETER_RETRY_ERR, 1L),
                        entry(Counter.RETRANSMITTED_PKTS, 3L));
    }

    @Test
    void aNakThatComesTwiceBeforeTheResendCountsOnce() {
        peer.post(end.write(1, 8));

        assertThat(peer.send(nak(0, 0x60), nak(0, 0x60), nak(0, 0x60))).containsExactly("WRITE_ONLY 0");
        assertThat(end.drops()).containsExactly(entry(Counter.DROP_RESPONSE_DURING_RECOVERY, 2L));
    }

    @Test
    void anAckAheadOfTheResendSkipsWhatItCovers() {
        peer.post(end.write(1, 2048), end.write(2, 3072), end.write(3, 8));

        assertThat(peer.send(nak(0, 0x60), ack(2))).containsExactly("WRITE_MIDDLE 3", "WRITE_LAST 4", "WRITE_ONLY 5");
        assertThat(peer.send(nak(3, 0x60), ack(4))).containsExactly("WRITE_ONLY 5");
        assertThat(peer.send(nak(5, 0x60), ack(5))).isEmpty();
        assertThat(end.outcomes()).containsExactly("1 SUCCESS", "2 SUCCESS", "3 SUCCESS");
        assertThat(peer.post(end.write(4, 8))).containsExactly("WRITE_ONLY 6");
    }

    @ParameterizedTest
    @ValueSource(ints = {Syndrome.ACK_WITHOUT_CREDITS, 0x60, 0x62, RNR_NAK})
    void anyResponseBeyondAnUnansweredReadIsAnImpliedNak(int syndrome) {
        peer.post(end.write(1, 8), end.read(2, 8), end.write(3, 8));

        assertThat(peer.send(ack(2).aeth(syndrome, 0))).containsExactly("READ_REQUEST 1", "WRITE_ONLY 2");
        assertThat(end.outcomes()).containsExactly("1 SUCCESS");
        assertThat(end.counter(Counter.IMPLIED_NAK_SEQ_ERR)).isEqualTo(1);
        assertThat(end.drops()).isEmpty();
    }

    @Test
    void aPlainAckCannotCompleteAnAtomic() {
        peer.post(end.fetchAdd(1, 1));

        assertThat(peer.send(ack(0))).containsExactly("FETCH_ADD 0");
        assertThat(end.outcomes()).isEmpty();
    }

    @Test
    void aGapInReadDataCostsOneRetryHoweverMuchFollows() {
        peer.post(end.read(1, 4096), end.read(2, 8));

        assertThat(peer.send(data(RC_RDMA_READ_RESPONSE_FIRST, 0), data(RC_RDMA_READ_RESPONSE_MIDDLE, 2)))
                .containsExactly("READ_REQUEST 1", "READ_REQUEST 4");
        assertThat(peer.send(
                        data(RC_RDMA_READ_RESPONSE_LAST, 3),
                        packet(RC_RDMA_READ_RESPONSE_ONLY, 4).payload(8)))
                .isEmpty();
        assertThat(end.isUntouchedFrom(1024)).isTrue();
        assertThat(end.drops()).containsExactly(entry(Counter.DROP_RESPONSE_DURING_RECOVERY, 2L));
    }

    @ParameterizedTest
    @CsvSource({"RC_RDMA_READ_RESPONSE_FIRST", "RC_RDMA_READ_RESPONSE_MIDDLE"})
    void aResumedReadMayOpenAsTheSpecificationOrAsLinuxDoes(Opcode opening) {
        peer.post(end.read(1, 3072));
        peer.send(data(RC_RDMA_READ_RESPONSE_FIRST, 0), data(RC_RDMA_READ_RESPONSE_LAST, 2));

        peer.send(data(opening, 1), data(RC_RDMA_READ_RESPONSE_LAST, 2));

        assertThat(end.outcomes()).containsExactly("1 SUCCESS");
        assertThat(end.bytes(0, 3072)).containsOnly(RawPacket.FILL);
    }

    @Test
    void theAckForAResentWriteMayPassOverAReadWhoseReplayIsComing() {
        peer.post(end.write(1, 8), end.read(2, 8));
        assertThat(peer.after(TIMEOUT)).containsExactly("WRITE_ONLY 0", "READ_REQUEST 1");

        assertThat(peer.send(ack(1))).isEmpty();
        peer.send(packet(RC_RDMA_READ_RESPONSE_ONLY, 1).payload(8));
        assertThat(end.outcomes()).containsExactly("1 SUCCESS", "2 SUCCESS");

        peer.post(end.read(3, 8));
        assertThat(peer.send(ack(2))).as("but not over one that was sent once").containsExactly("READ_REQUEST 2");
    }

    @Test
    void aSecondGapInAReplayIsRetriedAtOnce() {
        peer.post(end.read(1, 4096));
        assertThat(peer.send(data(RC_RDMA_READ_RESPONSE_MIDDLE, 1))).containsExactly("READ_REQUEST 0");

        assertThat(peer.send(data(RC_RDMA_READ_RESPONSE_FIRST, 0), data(RC_RDMA_READ_RESPONSE_MIDDLE, 2)))
                .containsExactly("READ_REQUEST 1");
    }

    @ParameterizedTest
    @CsvSource({"1,0,8192", "8,1,1048576", "14,3,67108864", "20,7,4294967296"})
    void retryCountResendsFollowAtTheTimeoutWithoutBackOff(int timeout, int retryCount, long nanos) {
        RawPeer dead = RawPeer.connected(settings().timeout(timeout).retryCount(retryCount));
        dead.end.post(dead.end.write(1, 8));

        assertThat(dead.after(Duration.ofNanos((retryCount + 1) * nanos - 1))).hasSize(retryCount + 1);
        assertThat(dead.end.sent.timeNanos(retryCount)).isEqualTo(retryCount * nanos);
        assertThat(dead.end.outcomes()).isEmpty();
        assertThat(dead.after(Duration.ofNanos(1))).isEmpty();
        assertThat(dead.end.outcomes()).containsExactly("1 RETRY_EXC_ERR");
        assertThat(dead.end.device.counters())
                .contains(
                        entry(Counter.LOCAL_ACK_TIMEOUT_ERR, retryCount + 1L),
                        entry(Counter.COMPLETER_RETRY_ERR, (long) retryCount),
                        entry(Counter.RETRY_EXCEEDED_ERR, 1L));
    }

    @Test
    void timeoutZeroWaitsForEver() {
        RawPeer dead = RawPeer.connected(settings().timeout(0));
        dead.post(dead.end.write(1, 8));

        assertThat(dead.after(Duration.ofDays(1))).isEmpty();
        assertThat(dead.end.qp.state()).isEqualTo(QpState.RTS);
    }

    @Test
    void theDevicesFloorLengthensAShortTimeout() {
        Setup floored = Setup.STRICT.device(DeviceOptions.defaults().ackTimeoutFloor(Duration.ofMillis(50)));
        RawPeer dead = RawPeer.connected(floored, settings().timeout(8));
        dead.post(dead.end.write(1, 8));

        dead.after(Duration.ofMillis(60));

        assertThat(dead.end.sent.timeNanos(1)).isEqualTo(50_000_000);
    }

    @Test
    void theTimerRestartsOnProgressOnlyAndStopsWhenNothingIsAwaited() {
        peer.post(end.write(1, 8), end.write(2, 8));
        peer.after(Duration.ofMillis(40));
        long progress = peer.fabric.now().toNanos();
        peer.send(ack(0));
        peer.after(Duration.ofMillis(40));
        peer.send(ack(0));
        peer.post(end.write(3, 8));

        assertThat(peer.after(Duration.ofMillis(40))).containsExactly("WRITE_ONLY 1", "WRITE_ONLY 2");
        assertThat(end.sent.timeNanos(3)).isEqualTo(progress + TIMEOUT.toNanos());
        peer.send(ack(2));
        assertThat(peer.fabric.runUntilIdle(Duration.ZERO)).isTrue();
    }

    @Test
    void timeoutsAndBothKindsOfSequenceErrorShareOneCount() {
        peer.post(end.read(1, 8), end.write(2, 8));

        assertThat(peer.send(ack(1))).hasSize(2);
        assertThat(peer.after(TIMEOUT)).hasSize(2);
        assertThat(peer.send(nak(0, 0x60))).isEmpty();

        assertThat(end.outcomes()).containsExactly("1 RETRY_EXC_ERR", "2 WR_FLUSH_ERR");
    }

    @Test
    void theTwoCountsAreSeparateAndProgressReloadsBoth() {
        peer.post(end.send(1, 3072));
        for (int psn = 0; psn < 3; psn++) {
            for (int retry = 0; retry < 2; retry++) {
                assertThat(peer.send(nak(psn, 0x60))).hasSize(3 - psn);
            }
            for (int retry = 0; retry < 2; retry++) {
                peer.send(nak(psn, RNR_NAK));
                assertThat(peer.after(RNR_WAIT)).hasSize(3 - psn);
            }
        }
        peer.send(ack(2));

        assertThat(end.outcomes()).containsExactly("1 SUCCESS");
    }

    @ParameterizedTest
    @CsvSource({"0,655360000", "1,10000", "5,60000", "12,640000", "25,61440000", "31,491520000"})
    void anRnrWaitLastsAsLongAsTheNakAsks(int code, long nanos) {
        peer.post(end.send(1, 8));
        peer.deliver(nak(0, 0x20 | code));

        assertThat(peer.after(Duration.ofNanos(nanos - 1))).isEmpty();
        assertThat(peer.after(Duration.ofNanos(1))).containsExactly("SEND_ONLY 0");
    }

    @Test
    void duringAnRnrWaitNothingLeavesAndFurtherNaksCostNothing() {
        peer.post(end.write(1, 8), end.send(2, 8));

        assertThat(peer.send(nak(1, RNR_NAK), nak(1, 0x60), nak(1, RNR_NAK), nak(1, RNR_NAK)))
                .isEmpty();
        assertThat(peer.post(end.write(3, 8))).isEmpty();
        assertThat(peer.after(RNR_WAIT)).containsExactly("SEND_ONLY 1", "WRITE_ONLY 2");

        assertThat(end.outcomes()).containsExactly("1 SUCCESS");
        assertThat(end.drops()).containsExactly(entry(Counter.DROP_RESPONSE_DURING_RECOVERY, 3L));
        assertThat(end.device.counters())
                .contains(entry(Counter.RCVD_RNR_ERR, 1L), entry(Counter.COMPLETER_RETRY_ERR, 0L));
    }

    @Test
    void anAckEndsAnRnrWait() {
        peer.post(end.send(1, 8), end.send(2, 8));
        peer.send(nak(0, RNR_NAK));

        assertThat(peer.send(ack(0))).containsExactly("SEND_ONLY 1");
    }

    @Test
    void rnrRetryZeroFailsAtTheFirstNak() {
        RawPeer busy = RawPeer.connected(settings().rnrRetry(0));
        busy.post(busy.end.send(1, 8));

        assertThat(busy.send(nak(0, RNR_NAK))).isEmpty();

        assertThat(busy.end.outcomes()).containsExactly("1 RNR_RETRY_EXC_ERR");
        assertThat(busy.end.counter(Counter.RETRY_RNR_EXCEEDED_ERR)).isEqualTo(1);
        assertThat(busy.end.drops()).isEmpty();
    }

    @Test
    void aQpThatStopsDuringAnRnrWaitLeavesNoTimer() {
        peer.post(end.send(1, 8));
        peer.send(nak(0, RNR_NAK));

        end.qp.modify(QpChange.to(QpState.RESET));

        assertThat(peer.fabric.runUntilIdle(Duration.ZERO)).isTrue();
    }

    @Test
    void aLostFatalNakLeavesTheRequesterToRunOutOfRetries() {
        Pair pair = Pair.connected();
        pair.loseOnce(pair.b, 0);

        pair.run(SendWr.write(1, new RemoteAddress(0, 0xBAD), pair.a.region.sge(0, 8)));

        assertThat(pair.a.outcomes()).containsExactly("1 RETRY_EXC_ERR");
        assertThat(pair.b.sent.lines()).containsExactly("NAK_0x62 0");
    }

    /** Ten PSNs, each lost on the way there or back, alone and with every other. */
    @ParameterizedTest
    @EnumSource
    void everyOneOrTwoLossesAreSurvivedAndNothingRunsTwice(Profile profile) {
        Setup setup = Setup.STRICT.device(DeviceOptions.defaults().profile(profile));
        for (int first = 0; first < 20; first++) {
            for (int second = first; second < 20; second++) {
                Pair pair = Pair.connected(
                        setup, settings().maxRdAtomic(2), settings().maxDestRdAtomic(2));
                End a = pair.a;
                pair.loseOnce(first < 10 ? a : pair.b, first % 10);
                pair.loseOnce(second < 10 ? a : pair.b, second % 10);
                pair.b.memory.putLong(0, 100);
                pair.b.qp.postRecv(List.of(RecvWr.of(8, pair.b.region.sge(1000, 2000)), RecvWr.of(9)));

                pair.run(
                        SendWr.send(1, a.region.sge(1000, 2000)),
                        a.read(2, 3000, 3000),
                        a.fetchAdd(3, 1),
                        a.write(4, 6000, 3000),
                        a.fetchAdd(5, 1));

                String losses = first + " and " + second;
                assertThat(a.outcomes()).as(losses).containsExactly("2 SUCCESS", "3 SUCCESS", "4 SUCCESS", "5 SUCCESS");
                assertThat(pair.b.outcomes()).as(losses).containsExactly("8 SUCCESS");
                assertThat(List.of(a.memory.getLong(24), a.memory.getLong(40), pair.b.memory.getLong(0)))
                        .as(losses)
                        .containsExactly(100L, 101L, 102L);
                assertThat(a.memory.slice(1000, 8000)).as(losses).isEqualTo(pair.b.memory.slice(1000, 8000));
            }
        }
    }

    private static RawPacket data(Opcode opcode, int psn) {
        return packet(opcode, psn).payload(1024);
    }
}
