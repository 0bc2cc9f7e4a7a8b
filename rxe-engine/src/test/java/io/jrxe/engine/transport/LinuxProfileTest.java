package io.jrxe.engine.transport;

import static io.jrxe.engine.kit.RawPacket.ack;
import static io.jrxe.engine.kit.RawPacket.nak;
import static io.jrxe.engine.kit.RawPacket.packet;
import static io.jrxe.verbs.QpChange.settings;
import static io.jrxe.wire.Opcode.RC_ATOMIC_ACKNOWLEDGE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.jrxe.engine.kit.End;
import io.jrxe.engine.kit.Pair;
import io.jrxe.engine.kit.RawPacket;
import io.jrxe.engine.kit.RawPeer;
import io.jrxe.engine.kit.Setup;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.RecvWr;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.Sge;
import io.jrxe.verbs.WorkCompletion;
import io.jrxe.wire.Header;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Psn;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Each difference of the {@code linux} profile. The tests named "asCaptured" repeat runs between two Linux 6.12 kernels,
 * and expect what those did.
 */
class LinuxProfileTest {
    private final RawPeer peer = RawPeer.connected(Setup.LINUX, settings().maxDestRdAtomic(2));
    private final End end = peer.end;

    @ParameterizedTest
    @CsvSource({"0,0", "1,1", "2,2", "3,4", "5,8", "65,128", "128,128"})
    void depthsRoundUpToAPowerOfTwo(int asked, int granted) {
        RawPeer rounding =
                RawPeer.connected(Setup.LINUX, settings().maxRdAtomic(asked).maxDestRdAtomic(asked));
        IntStream.range(0, 130).forEach(wrId -> rounding.end.post(rounding.end.read(wrId, 8)));

        assertThat(rounding.after(RawPeer.STEP)).hasSize(granted);
        assertThat(rounding.end.qp.query().maxDestRdAtomic()).isEqualTo(granted);
        assertThat(rounding.end.qp.responderResources().capacity()).isEqualTo(granted);
    }

    @Test
    void asCapturedTwelveReadsOverrunTwoSlotsUnnoticed() {
        Pair pair = Pair.connected(Setup.LINUX, settings(), settings().maxDestRdAtomic(2));

        pair.run(times(12, i -> pair.a.read(i, 2048 * i, 2048)));

        assertThat(pair.a.sent.lines()).hasSize(12);
        assertThat(pair.b.sent.lines()).hasSize(24);
        assertThat(pair.a.completions()).hasSize(12).allMatch(WorkCompletion::isSuccess);
        assertThat(pair.a.bytes(0, 12 * 2048)).isEqualTo(pair.b.bytes(0, 12 * 2048));
    }

    @Test
    void asCapturedALossThenFindsItsSlotOverwritten() {
        Pair pair = Pair.connected(
                Setup.LINUX, settings().retryCount(3).timeout(16), settings().maxDestRdAtomic(2));
        pair.loseOnce(pair.b, 1);

        pair.run(times(8, i -> pair.a.read(i, 1024)));

        assertThat(pair.a.sent.lines()).hasSize(8 + 21);
        assertThat(pair.b.sent.lines().stream().skip(8))
                .hasSize(6)
                .containsOnly("READ_RESPONSE_ONLY 6", "READ_RESPONSE_ONLY 7");
        assertThat(pair.a.outcomes()).hasSize(8).startsWith("0 SUCCESS", "1 RETRY_EXC_ERR", "2 WR_FLUSH_ERR");
        assertThat(pair.states()).containsExactly(QpState.ERR, QpState.RTS);
    }

    @Test
    void asCapturedOnlyARingOfNoSlotsRefuses() {
        Pair pair = Pair.connected(
                Setup.LINUX, settings().maxRdAtomic(4), settings().maxDestRdAtomic(0));

        pair.run(pair.a.write(1, 256), pair.a.read(2, 256), pair.a.read(3, 256));

        assertThat(pair.b.sent.lines()).containsExactly("ACK 0", "NAK_0x61 1");
        assertThat(pair.a.outcomes()).containsExactly("1 SUCCESS", "2 REM_INV_REQ_ERR", "3 WR_FLUSH_ERR");
        assertThat(pair.states()).containsOnly(QpState.ERR);
    }

    @Test
    void theBacklogOfOverwrittenSlotsHasABound() {
        IntStream.range(0, 259).forEach(psn -> peer.deliver(peer.read(psn, 0, 8)));

        assertThat(peer.after(RawPeer.STEP))
                .isEqualTo(IntStream.range(0, 258)
                        .mapToObj(psn -> "READ_RESPONSE_ONLY " + psn)
                        .toList());
        assertThat(end.drops()).containsExactly(entry(Counter.DROP_RESPONDER_BACKLOG, 1L));
    }

    @Test
    void asCapturedAResumedReadOpensWithMiddle() {
        Pair pair = Pair.connected(Setup.LINUX);
        pair.loseOnce(pair.b, 5);

        pair.run(times(3, i -> pair.a.read(i, 4096 * i, 4096)));

        assertThat(pair.a.sent.lines().stream().skip(3)).containsExactly("READ_REQUEST 5", "READ_REQUEST 8");
        assertThat(pair.b.sent.lines().stream().skip(12)).hasSize(7).startsWith("READ_RESPONSE_MIDDLE 5");
        assertThat(pair.a.bytes(0, 3 * 4096)).isEqualTo(pair.b.bytes(0, 3 * 4096));
    }

    @Test
    void asCapturedASequenceNakFollowsEachRnrNak() {
        Pair pair = Pair.connected(
                Setup.LINUX, settings().rnrRetry(3).retryCount(0), settings().minRnrTimer(20));

        pair.run(pair.a.send(1, 200), pair.a.send(2, 200));

        assertThat(pair.b.sent.lines())
                .isEqualTo(Collections.nCopies(4, List.of("RNR_NAK 0", "NAK_0x60 0")).stream()
                        .flatMap(List::stream)
                        .toList());
        assertThat(pair.a.counter(Counter.RETRANSMITTED_PKTS)).isEqualTo(6);
        assertThat(pair.a.outcomes()).containsExactly("1 RNR_RETRY_EXC_ERR", "2 WR_FLUSH_ERR");
        assertThat(pair.states()).containsExactly(QpState.ERR, QpState.RTS);
    }

    @Test
    void asCapturedALostMiddleDrawsOneNakAndElevenResends() {
        Pair pair = Pair.connected(Setup.LINUX);
        pair.loseOnce(pair.a, 5);

        pair.run(times(4, i -> pair.a.write(i, 4096)));

        assertThat(pair.b.sent.lines()).containsExactly("ACK 3", "NAK_0x60 5", "ACK 7", "ACK 11", "ACK 15");
        assertThat(pair.a.sent.lines().stream().skip(16)).hasSize(11).startsWith("WRITE_MIDDLE 5");
    }

    @Test
    void asCapturedADuplicateWithoutAckReqIsAcknowledged() {
        Pair pair = Pair.connected(Setup.LINUX);
        pair.b.postReceives(8, 2, 2048);
        pair.loseOnce(pair.a, 3);

        pair.run(pair.a.send(1, 2048), pair.a.send(2, 2048));

        assertThat(pair.a.sent.lines().stream().skip(4)).containsExactly("SEND_FIRST 2", "SEND_LAST 3");
        assertThat(pair.b.sent.lines()).containsExactly("ACK 1", "ACK 2", "ACK 3");
        assertThat(pair.b.outcomes()).containsExactly("8 SUCCESS", "9 SUCCESS");
    }

    @Test
    void theAckForADuplicateIgnoresTrailingReadsButNotAtomics() {
        peer.send(peer.write(0, 8), peer.fetchAdd(1, 1), peer.read(2, 0, 8));

        assertThat(peer.send(peer.write(0, 8))).containsExactly("ACK 1");
    }

    @Test
    void asCapturedAckReqIsOnEachSixtySixthPacket() {
        Pair pair = Pair.connected(
                Setup.LINUX, settings().pathMtu(Mtu.MTU_256), settings().pathMtu(Mtu.MTU_256));

        pair.run(pair.a.write(1, 32_768));

        assertThat(pair.a.sent.ackRequests()).containsExactly(65, 127);
        assertThat(pair.b.sent.views()).extracting(view -> view.aeth().msn()).containsExactly(0, 1);
    }

    @Test
    void theRequesterPausesAt128UnacknowledgedPsns() {
        assertThat(peer.post(end.write(1, 100 * 1024), end.write(2, 100 * 1024)))
                .hasSize(128);
        assertThat(peer.send(ack(65))).hasSize(66);
    }

    @Test
    void creditsAreNeitherAdvertisedNorObeyed() {
        end.postReceives(8, 2, 8);
        peer.send(peer.sendOnly(0, 8), ack(-1).aeth(1, 0));

        assertThat(end.sent.last().aeth().syndrome()).isEqualTo(31);
        assertThat(peer.post(times(4, i -> end.send(i, 8)))).hasSize(4);
    }

    @Test
    void retryCountSevenNeverGivesUpAndTimersKeepToTicksOf4Ms() {
        peer.post(end.write(1, 8));

        assertThat(peer.after(Duration.ofMillis(20 * 68))).hasSize(20);
        assertThat(end.sent.timeNanos(1)).isEqualTo(68_000_000);
        assertThat(end.qp.state()).isEqualTo(QpState.RTS);
    }

    @Test
    void aDistanceOfHalfOfAllPsnsIsADuplicate() {
        assertThat(peer.send(peer.write(Psn.WINDOW, 8))).containsExactly("ACK -1");
    }

    @Test
    void aReservedOpcodeIsDropped() {
        assertThat(peer.send(peer.sendOnly(0, 8).withByte(0, 0x1F))).isEmpty();
        assertThat(end.drops()).containsExactly(entry(Counter.DROP_RESERVED_OPCODE, 1L));
    }

    @Test
    void aReservedNakCodeFailsTheRequest() {
        peer.post(end.write(1, 8));
        peer.send(nak(0, 0x65));

        assertThat(end.outcomes()).containsExactly("1 REM_OP_ERR");
    }

    @Test
    void theWrongResponseIsAFatalError() {
        peer.post(end.write(1, 8));
        peer.send(packet(RC_ATOMIC_ACKNOWLEDGE, 0));

        assertThat(end.outcomes()).containsExactly("1 FATAL_ERR");
    }

    @Test
    void asCapturedAnOversizedSendIsAnOperationalError() {
        Pair pair = Pair.connected(Setup.LINUX);
        pair.b.postReceives(7, 3, 1024);

        pair.run(pair.a.send(1, 512), pair.a.send(2, 3000), pair.a.send(3, 512));

        assertThat(pair.b.sent.lines()).containsExactly("ACK 0", "NAK_0x63 2");
        assertThat(pair.a.outcomes()).containsExactly("1 SUCCESS", "2 REM_OP_ERR", "3 WR_FLUSH_ERR");
        assertThat(pair.b.outcomes()).containsExactly("7 SUCCESS", "8 LOC_QP_OP_ERR", "9 WR_FLUSH_ERR");
    }

    @ParameterizedTest
    @CsvSource({
        "RC_SEND_ONLY,NAK_0x63 0,1 LOC_QP_OP_ERR",
        "RC_RDMA_WRITE_ONLY_WITH_IMMEDIATE,NAK_0x62 0,1 REM_ACCESS_ERR"
    })
    void badKeysGiveTheReceiveOtherStatuses(Opcode opcode, String reply, String outcome) {
        end.qp.postRecv(RecvWr.of(1, new Sge(0, 8, 0xBAD)));
        RawPacket request = packet(opcode, 0).payload(8);

        assertThat(peer.send(opcode.has(Header.RETH) ? request.reth(RawPeer.MEMORY, 8) : request))
                .containsExactly(reply);
        assertThat(end.outcomes()).containsExactly(outcome);
    }

    @Test
    void theDrainIsReportedUnasked() {
        end.qp.modify(QpChange.to(QpState.SQD));

        assertThat(end.events()).containsExactly(AsyncEvent.Type.SQ_DRAINED);
    }

    @Test
    void migReqIsClearWhereStrictSetsIt() {
        RawPeer strict = RawPeer.connected();
        peer.post(end.write(1, 8));
        strict.post(strict.end.write(1, 8));

        assertThat(end.sent.last().bth().migrationRequest()).isFalse();
        assertThat(strict.end.sent.last().bth().migrationRequest()).isTrue();
    }

    private static SendWr[] times(int count, Function<Integer, SendWr> request) {
        return IntStream.range(0, count).boxed().map(request).toArray(SendWr[]::new);
    }
}
