package io.jrxe.engine.transport;

import static io.jrxe.engine.kit.RawPacket.packet;
import static io.jrxe.verbs.QpChange.settings;
import static io.jrxe.wire.Opcode.RC_RDMA_WRITE_FIRST;
import static io.jrxe.wire.Opcode.RC_RDMA_WRITE_LAST;
import static io.jrxe.wire.Opcode.RC_RDMA_WRITE_LAST_WITH_IMMEDIATE;
import static io.jrxe.wire.Opcode.RC_RDMA_WRITE_ONLY;
import static io.jrxe.wire.Opcode.RC_SEND_FIRST;
import static io.jrxe.wire.Opcode.RC_SEND_LAST;
import static io.jrxe.wire.Opcode.RC_SEND_ONLY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.jrxe.engine.kit.End;
import io.jrxe.engine.kit.RawPacket;
import io.jrxe.engine.kit.RawPeer;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.WorkCompletion;
import io.jrxe.wire.Psn;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a responder says to requests that are in order, out of order and repeated. */
class AcknowledgementTest {
    private final RawPeer peer = RawPeer.connected(settings().minRnrTimer(20));
    private final End end = peer.end;

    @Test
    void requestsThatComeTogetherShareOneAck() {
        assertThat(peer.send(peer.write(0, 8), peer.write(1, 8), peer.write(2, 8)))
                .containsExactly("ACK 2");
        assertThat(end.sent.last().aeth().msn()).isEqualTo(3);
        assertThat(end.sent.last().bth().destinationQp()).isEqualTo(RawPeer.QP_NUMBER);
    }

    @Test
    void onlyAckReqObligesAnAck() {
        assertThat(peer.send(packet(RC_RDMA_WRITE_ONLY, 0))).isEmpty();
        assertThat(peer.send(packet(RC_RDMA_WRITE_ONLY, 1).ackRequest())).containsExactly("ACK 1");
    }

    @Test
    void aResponseStandsInForTheAckBeforeItAndGoesAheadOfTheAckAfterIt() {
        assertThat(peer.send(peer.write(0, 8), peer.read(1, 0, 8))).containsExactly("READ_RESPONSE_ONLY 1");
        assertThat(peer.send(peer.read(2, 0, 2048), peer.fetchAdd(4, 1), peer.write(5, 8)))
                .containsExactly("READ_RESPONSE_FIRST 2", "READ_RESPONSE_LAST 3", "ATOMIC_ACKNOWLEDGE 4", "ACK 5");
        assertThat(end.sent.views()).extracting(view -> view.aeth().msn()).containsExactly(2, 3, 3, 4, 5);
    }

    @Test
    void theMsnCountsWholeNewMessagesAndIsInNaksToo() {
        peer.send(writeFirst(0, 1032).ackRequest());
        peer.send(packet(RC_RDMA_WRITE_LAST, 1).payload(8).ackRequest());
        peer.send(packet(RC_RDMA_WRITE_LAST, 1).payload(8).ackRequest());
        peer.send(peer.write(5, 8));
        peer.send(peer.sendOnly(2, 8));
        peer.send(peer.write(2, 2000));

        assertThat(end.sent.lines())
                .containsExactly("ACK 0", "ACK 1", "ACK 1", "NAK_0x60 2", "RNR_NAK 2", "NAK_0x61 2");
        assertThat(end.sent.views()).extracting(view -> view.aeth().msn()).containsExactly(0, 1, 1, 1, 1, 1);
    }

    @ParameterizedTest
    @CsvSource({"0,0", "1,1", "4,4", "5,4", "6,5", "11,6", "12,7", "511,17", "512,18"})
    void everyAckAdvertisesThePostedReceivesRoundedDown(int receives, int creditCode) {
        end.postReceives(0, receives, 8);

        peer.send(peer.read(0, 0, 8), peer.fetchAdd(1, 1), peer.write(2, 8));

        assertThat(end.sent.views())
                .extracting(view -> view.aeth().syndrome())
                .containsExactly(creditCode, creditCode, creditCode);
    }

    @Test
    void aPartlyFilledReceiveIsStillACredit() {
        end.postReceives(0, 3, 2048);

        peer.send(packet(RC_SEND_FIRST, 0).payload(1024).ackRequest());
        peer.send(packet(RC_SEND_LAST, 1).payload(1).ackRequest());

        assertThat(end.sent.views()).extracting(view -> view.aeth().syndrome()).containsExactly(3, 2);
    }

    @Test
    void eachGapDrawsOneSequenceNak() {
        assertThat(peer.send(peer.write(1, 8))).containsExactly("NAK_0x60 0");
        assertThat(peer.send(peer.write(2, 8), peer.read(3, 0, 8))).isEmpty();
        assertThat(end.isUntouchedFrom(0)).isTrue();
        assertThat(peer.send(peer.write(0, 8))).containsExactly("ACK 0");
        assertThat(peer.send(peer.write(2, 8))).containsExactly("NAK_0x60 1");
        assertThat(end.counter(Counter.OUT_OF_SEQ_REQUEST)).isEqualTo(2);
        assertThat(end.drops()).containsExactly(entry(Counter.DROP_AWAITING_RESEND, 2L));
        assertThat(end.qp.state()).isEqualTo(QpState.RTS);
    }

    @Test
    void aNakThatHasNotLeftIsWithdrawnWhenItsPacketComes() {
        assertThat(peer.send(peer.write(1, 8), peer.write(0, 8))).containsExactly("ACK 0");
        assertThat(peer.send(peer.sendOnly(1, 8), peer.write(1, 8))).containsExactly("ACK 1");
    }

    @Test
    void aNakQueuesBehindEarlierReadDataAndCoversEarlierRequests() {
        assertThat(peer.send(peer.read(0, 0, 2048), peer.write(2, 8), peer.write(4, 8)))
                .containsExactly("READ_RESPONSE_FIRST 0", "READ_RESPONSE_LAST 1", "NAK_0x60 3");
    }

    @Test
    void halfOfAllPsnsAreAheadAndTheRestAreDuplicates() {
        assertThat(peer.send(peer.write(Psn.WINDOW + 1, 8))).containsExactly("ACK -1");
        assertThat(peer.send(peer.write(Psn.WINDOW, 8))).containsExactly("NAK_0x60 0");
    }

    @Test
    void anRnrNakCarriesTheTimerAndSilenceFollowsExceptForDuplicates() {
        assertThat(peer.send(peer.write(0, 8), peer.sendOnly(1, 8))).containsExactly("RNR_NAK 1");
        assertThat(end.sent.last().aeth().syndrome()).isEqualTo(0x34);
        assertThat(peer.send(peer.write(2, 8))).isEmpty();
        assertThat(peer.send(peer.write(0, 8))).containsExactly("ACK 0");

        end.postReceives(9, 1, 8);
        assertThat(peer.send(peer.sendOnly(1, 8))).containsExactly("ACK 1");
        assertThat(end.outcomes()).containsExactly("9 SUCCESS");
        assertThat(end.counter(Counter.SEND_RNR_ERR)).isEqualTo(1);
    }

    @Test
    void aWriteWithImmediateNeedsItsReceiveOnlyAtItsLastPacket() {
        RawPacket last = packet(RC_RDMA_WRITE_LAST_WITH_IMMEDIATE, 1).payload(8).ackRequest();

        assertThat(peer.send(writeFirst(0, 1032), last)).containsExactly("RNR_NAK 1");
        assertThat(end.isUntouchedFrom(1024)).isTrue();
        end.postReceives(9, 1, 0);
        assertThat(peer.send(last)).containsExactly("ACK 1");
        assertThat(end.completions()).extracting(WorkCompletion::byteLength).containsExactly(1032L);
    }

    @Test
    void aDuplicateSendOrWriteIsNotExecutedAndItsAckNamesTheNewestRequest() {
        end.postReceives(8, 2, 8);
        peer.send(peer.sendOnly(0, 8), peer.write(1, 8), peer.read(2, 0, 2048));
        end.memory.putLong(0, 7);

        assertThat(peer.send(peer.sendOnly(0, 8))).containsExactly("ACK 3");
        assertThat(peer.send(peer.write(1, 8))).containsExactly("ACK 3");
        assertThat(peer.send(packet(RC_SEND_ONLY, 0).payload(8)))
                .as("without AckReq")
                .isEmpty();
        assertThat(end.memory.getLong(0)).isEqualTo(7);
        assertThat(end.outcomes()).containsExactly("8 SUCCESS");
        assertThat(end.counter(Counter.DUPLICATE_REQUEST)).isEqualTo(3);
    }

    @Test
    void aDuplicateInMidMessageDoesNotDisturbTheMessage() {
        assertThat(peer.send(
                        peer.write(0, 8),
                        writeFirst(1, 1032),
                        peer.write(0, 8),
                        writeFirst(1, 1032),
                        packet(RC_RDMA_WRITE_LAST, 2).payload(8)))
                .containsExactly("ACK 2");
        assertThat(end.bytes(0, 1032)).containsOnly(RawPacket.FILL);
        assertThat(end.isUntouchedFrom(1032)).isTrue();
    }

    @Test
    void aQpThatStopsStillSendsThePlainAckItOwes() {
        peer.deliver(peer.write(0, 8));
        end.qp.modify(QpChange.to(QpState.ERR));

        assertThat(peer.after(RawPeer.STEP)).containsExactly("ACK 0");
    }

    @Test
    void aQpThatStopsSendsNoReadData() {
        peer.deliver(peer.read(0, 0, 8), peer.write(1, 8));
        end.qp.modify(QpChange.to(QpState.ERR));

        assertThat(peer.after(RawPeer.STEP)).isEmpty();
    }

    private RawPacket writeFirst(int psn, int length) {
        return packet(RC_RDMA_WRITE_FIRST, psn)
                .reth(end.region.remote(), length)
                .payload(1024);
    }
}
