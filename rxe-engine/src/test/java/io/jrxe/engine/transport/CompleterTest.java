package io.jrxe.engine.transport;

import static io.jrxe.engine.kit.RawPacket.ack;
import static io.jrxe.engine.kit.RawPacket.nak;
import static io.jrxe.engine.kit.RawPacket.packet;
import static io.jrxe.wire.Opcode.RC_ATOMIC_ACKNOWLEDGE;
import static io.jrxe.wire.Opcode.RC_RDMA_READ_RESPONSE_FIRST;
import static io.jrxe.wire.Opcode.RC_RDMA_READ_RESPONSE_LAST;
import static io.jrxe.wire.Opcode.RC_RDMA_READ_RESPONSE_ONLY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.jrxe.engine.kit.End;
import io.jrxe.engine.kit.RawPeer;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.Sge;
import io.jrxe.verbs.WcStatus;
import io.jrxe.wire.Opcode;
import java.nio.ByteBuffer;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a requester makes of each kind of response. */
class CompleterTest {
    private final RawPeer peer = RawPeer.connected();
    private final End end = peer.end;

    @Test
    void anAckCompletesEveryWholeMessageUpToItsPsn() {
        peer.post(end.write(1, 8), end.send(2, 8), end.write(3, 2048));

        assertThat(peer.send(ack(2))).isEmpty();
        assertThat(end.outcomes()).containsExactly("1 SUCCESS", "2 SUCCESS");
        peer.send(ack(3));
        assertThat(end.outcomes()).containsExactly("3 SUCCESS");
        assertThat(end.drops()).isEmpty();
    }

    @Test
    void ackReqIsOnEachLastPacketAndEachThirtySecond() {
        peer.post(end.write(1, 3000), end.write(2, 70 * 1024), end.read(3, 8));

        assertThat(end.sent.ackRequests()).containsExactly(2, 34, 66, 72, 73);
    }

    @Test
    void readDataAndAtomicResultsAcknowledgeEarlierWrites() {
        peer.post(end.write(1, 8), end.read(2, 2048), end.write(3, 8), end.fetchAdd(4, 1));

        peer.send(packet(RC_RDMA_READ_RESPONSE_FIRST, 1).payload(1024));
        assertThat(end.outcomes()).containsExactly("1 SUCCESS");
        peer.send(packet(RC_RDMA_READ_RESPONSE_LAST, 2).payload(1024), packet(RC_ATOMIC_ACKNOWLEDGE, 4));
        assertThat(end.outcomes()).containsExactly("2 SUCCESS", "3 SUCCESS", "4 SUCCESS");
    }

    @ParameterizedTest
    @CsvSource({"0x61,REM_INV_REQ_ERR", "0x62,REM_ACCESS_ERR", "0x63,REM_OP_ERR", "0x64,REM_INV_RD_REQ_ERR"})
    void aFatalNakCompletesEarlierWorkFailsItsOwnEvenIfUnsignaledAndFlushesTheRest(int syndrome, WcStatus status) {
        peer.post(end.write(1, 8), SendWr.write(2, RawPeer.MEMORY, end.region.sge(0, 2048)), SendWr.send(3));

        assertThat(peer.send(nak(2, syndrome))).isEmpty();

        assertThat(end.outcomes()).containsExactly("1 SUCCESS", "2 " + status, "3 WR_FLUSH_ERR");
        assertThat(end.qp.state()).isEqualTo(QpState.ERR);
        assertThat(end.events()).isEmpty();
        assertThat(peer.fabric.runUntilIdle(Duration.ZERO))
                .as("no timer is left")
                .isTrue();
    }

    @Test
    void responsesOutsideTheWindowAreDropped() {
        peer.post(end.write(1, 8), end.write(2, 8), end.write(3, 8));
        peer.send(ack(1));
        end.completions();

        assertThat(peer.send(
                        ack(3), nak(3, 0x62), ack(0), nak(1, 0x62), nak(1, 0x60), packet(RC_ATOMIC_ACKNOWLEDGE, 1)))
                .isEmpty();

        assertThat(end.drops()).containsExactly(entry(Counter.DROP_UNEXPECTED_RESPONSE, 6L));
        assertThat(end.outcomes()).isEmpty();
    }

    @Test
    void malformedResponsesAreDroppedAndAcknowledgeNothing() {
        peer.post(end.write(1, 8), end.read(2, 8));

        assertThat(peer.send(
                        nak(1, 0x40),
                        nak(1, 0x65),
                        nak(1, 0x80),
                        ack(0).payload(4),
                        packet(RC_RDMA_READ_RESPONSE_ONLY, 1).payload(8).aeth(0x62, 0)))
                .isEmpty();

        assertThat(end.drops())
                .containsOnly(entry(Counter.DROP_RESERVED_SYNDROME, 4L), entry(Counter.DROP_BAD_LENGTH, 1L));
        assertThat(end.outcomes()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "write,    RC_RDMA_READ_RESPONSE_ONLY,      8, BAD_RESP_ERR",
        "write,    RC_ATOMIC_ACKNOWLEDGE,           0, BAD_RESP_ERR",
        "atomic,   RC_RDMA_READ_RESPONSE_ONLY,      8, BAD_RESP_ERR",
        "read,     RC_ATOMIC_ACKNOWLEDGE,           0, BAD_RESP_ERR",
        "read,     RC_RDMA_READ_RESPONSE_FIRST,     8, BAD_RESP_ERR",
        "read,     RC_RDMA_READ_RESPONSE_LAST,      8, BAD_RESP_ERR",
        "longRead, RC_RDMA_READ_RESPONSE_MIDDLE, 1024, BAD_RESP_ERR",
        "longRead, RC_RDMA_READ_RESPONSE_ONLY,   1024, BAD_RESP_ERR",
        "read,     RC_RDMA_READ_RESPONSE_ONLY,      7, LOC_LEN_ERR",
        "read,     RC_RDMA_READ_RESPONSE_ONLY,      9, LOC_LEN_ERR",
        "longRead, RC_RDMA_READ_RESPONSE_FIRST,   512, LOC_LEN_ERR"
    })
    void theWrongResponseFailsTheRequestAndStoresNothing(
            String request, Opcode response, int payload, WcStatus status) {
        peer.post(
                switch (request) {
                    case "write" -> end.write(1, 8);
                    case "atomic" -> end.fetchAdd(1, 1);
                    case "read" -> end.read(1, 8);
                    default -> end.read(1, 2048);
                });

        peer.send(packet(response, 0).payload(payload));

        assertThat(end.outcomes()).containsExactly("1 " + status);
        assertThat(end.isUntouchedFrom(0)).isTrue();
        assertThat(end.qp.state()).isEqualTo(QpState.ERR);
    }

    @Test
    void aSecondFirstIsWrongInAReadThatWasNeverRepeated() {
        peer.post(end.read(1, 3072));

        peer.send(
                packet(RC_RDMA_READ_RESPONSE_FIRST, 0).payload(1024),
                packet(RC_RDMA_READ_RESPONSE_FIRST, 1).payload(1024));

        assertThat(end.outcomes()).containsExactly("1 BAD_RESP_ERR");
    }

    @Test
    void aBadLkeyStopsTheQueueButIsReportedAfterEarlierWork() {
        assertThat(peer.post(end.write(1, 8), SendWr.send(2, new Sge(end.region.address(), 8, 0xBAD)), end.write(3, 8)))
                .containsExactly("WRITE_ONLY 0");
        assertThat(end.outcomes()).isEmpty();

        assertThat(peer.send(ack(0))).isEmpty();
        assertThat(end.outcomes()).containsExactly("1 SUCCESS", "2 LOC_PROT_ERR", "3 WR_FLUSH_ERR");
    }

    @ParameterizedTest
    @ValueSource(strings = {"past the end", "second entry", "other domain"})
    void unusableLocalMemoryFailsBeforeAnyPacket(String problem) {
        SendWr request = switch (problem) {
            case "past the end" -> SendWr.send(1, end.region.sge(End.MEMORY_BYTES - 2047, 2048));
            case "second entry" -> SendWr.send(1, end.region.sge(0, 2048), new Sge(0, 1, 0xBAD));
            default ->
                SendWr.send(
                        1, end.device.allocPd().regMr(ByteBuffer.allocate(8)).sge());
        };

        assertThat(peer.post(request)).isEmpty();

        assertThat(end.outcomes()).containsExactly("1 LOC_PROT_ERR");
        assertThat(end.qp.state()).isEqualTo(QpState.ERR);
    }

    @Test
    void readOnlyMemoryCanBeSent() {
        assertThat(peer.post(SendWr.send(
                        1,
                        end.pd.regMr(ByteBuffer.allocate(8).asReadOnlyBuffer()).sge())))
                .containsExactly("SEND_ONLY 0");
    }

    @ParameterizedTest
    @ValueSource(strings = {"resend", "read", "atomic"})
    void memoryDeregisteredInFlightIsNotTouched(String use) {
        peer.post(use.equals("resend") ? end.write(1, 8) : use.equals("read") ? end.read(1, 8) : end.fetchAdd(1, 1));
        end.region.close();

        assertThat(peer.send(
                        switch (use) {
                            case "resend" -> nak(0, 0x60);
                            case "read" -> packet(RC_RDMA_READ_RESPONSE_ONLY, 0).payload(8);
                            default -> packet(RC_ATOMIC_ACKNOWLEDGE, 0);
                        }))
                .isEmpty();

        assertThat(end.outcomes()).containsExactly("1 LOC_PROT_ERR");
        assertThat(end.isUntouchedFrom(0)).isTrue();
    }
}
