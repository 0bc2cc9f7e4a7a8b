package io.jrxe.engine.transport;

import static io.jrxe.engine.kit.RawPacket.packet;
import static io.jrxe.verbs.QpChange.settings;
import static io.jrxe.wire.Opcode.RC_FETCH_ADD;
import static io.jrxe.wire.Opcode.RC_RDMA_READ_REQUEST;
import static io.jrxe.wire.Opcode.RC_RDMA_WRITE_FIRST;
import static io.jrxe.wire.Opcode.RC_RDMA_WRITE_LAST;
import static io.jrxe.wire.Opcode.RC_RDMA_WRITE_ONLY;
import static io.jrxe.wire.Opcode.RC_RDMA_WRITE_ONLY_WITH_IMMEDIATE;
import static io.jrxe.wire.Opcode.RC_SEND_FIRST;
import static io.jrxe.wire.Opcode.RC_SEND_LAST;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.jrxe.engine.fault.FaultRule;
import io.jrxe.engine.kit.End;
import io.jrxe.engine.kit.RawPacket;
import io.jrxe.engine.kit.RawPeer;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.Limit;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.RecvWr;
import io.jrxe.verbs.RemoteAddress;
import io.jrxe.verbs.Sge;
import io.jrxe.verbs.WcStatus;
import io.jrxe.wire.Opcode;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each request that ends a connection: its NAK, how the application hears of it, and the QP's state. */
class ResponderFaultTest {
    private final RawPeer peer = RawPeer.connected();
    private final End end = peer.end;
    private final RemoteAddress memory = end.region.remote();

    @ParameterizedTest
    @CsvSource({"RC_SEND_MIDDLE", "RC_SEND_LAST", "RC_RDMA_WRITE_MIDDLE", "RC_RDMA_WRITE_LAST_WITH_IMMEDIATE"})
    void noFirstPacket(Opcode opcode) {
        assertEvent(peer.send(packet(opcode, 0).payload(1024)), "NAK_0x61 0", AsyncEvent.Type.QP_REQ_ERR);
    }

    @ParameterizedTest
    @CsvSource({"RC_SEND_FIRST,1024", "RC_SEND_ONLY,8", "RC_RDMA_WRITE_MIDDLE,1024", "RC_RDMA_READ_REQUEST,0"})
    void anotherMessageInTheMiddleOfASend(Opcode opcode, int payload) {
        end.postReceives(1, 2, 4096);

        assertReceive(
                peer.send(sendFirst(), packet(opcode, 1).payload(payload)), "NAK_0x61 1", WcStatus.REM_INV_REQ_ERR);
    }

    @Test
    void nothingBehindARefusedReadIsExecuted() {
        RawPeer peer = RawPeer.connected();

        assertThat(peer.send(peer.read(0, End.MEMORY_BYTES, 8), peer.write(1, 8)))
                .containsExactly("NAK_0x62 0");

        assertThat(peer.end.isUntouchedFrom(0)).isTrue();
    }

    @Test
    void anotherMessageInTheMiddleOfAWrite() {
        assertEvent(peer.send(writeFirst(memory, 2048), peer.sendOnly(1, 8)), "NAK_0x61 1", AsyncEvent.Type.QP_REQ_ERR);
    }

    @ParameterizedTest
    @ValueSource(ints = {0x15, 0x18, 0x1B, 0x1F})
    void reservedOpcode(int code) {
        assertEvent(peer.send(peer.sendOnly(0, 64).withByte(0, code)), "NAK_0x61 0", AsyncEvent.Type.QP_REQ_ERR);
    }

    @Test
    void flushWithNoPlacement() {
        assertEvent(peer.send(packet(Opcode.RC_FLUSH, 0)), "NAK_0x61 0", AsyncEvent.Type.QP_REQ_ERR);
    }

    @ParameterizedTest
    @CsvSource({"REMOTE_WRITE", "REMOTE_READ", "REMOTE_ATOMIC"})
    void operationNotEnabledOnTheQp(Access right) {
        end.qp.modify(settings().access(allBut(right)));

        assertEvent(peer.send(request(right, memory)), "NAK_0x61 0", AsyncEvent.Type.QP_REQ_ERR);
        assertThat(end.isUntouchedFrom(0)).isTrue();
    }

    @Test
    void moreReadsAndAtomicsThanSlots() {
        RawPacket[] seventeen =
                IntStream.range(0, 17).mapToObj(psn -> peer.fetchAdd(psn, 1)).toArray(RawPacket[]::new);
        end.memory.putLong(0, 0);

        List<String> replies = peer.send(seventeen);

        assertEvent(replies.subList(16, replies.size()), "NAK_0x61 16", AsyncEvent.Type.QP_ACCESS_ERR);
        assertThat(end.memory.getLong(0)).isEqualTo(16);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 4})
    void misalignedAtomic(int offset) {
        assertEvent(
                peer.send(request(Access.REMOTE_ATOMIC, memory.plus(offset))),
                "NAK_0x61 0",
                AsyncEvent.Type.QP_ACCESS_ERR);
        assertThat(end.isUntouchedFrom(0)).isTrue();
    }

    static Stream<Arguments> accessViolations() {
        return Stream.of(
                        "wrong index",
                        "wrong tag",
                        "deregistered",
                        "other domain",
                        "right missing",
                        "before the start",
                        "past the end",
                        "wrapping range")
                .flatMap(problem -> Stream.of(Access.REMOTE_WRITE, Access.REMOTE_READ, Access.REMOTE_ATOMIC)
                        .map(right -> arguments(problem, right)));
    }

    @ParameterizedTest
    @MethodSource("accessViolations")
    void accessViolation(String problem, Access right) {
        ProtectionDomain pd = problem.equals("other domain") ? end.device.allocPd() : end.pd;
        MemoryRegion region =
                pd.regMr(end.memory.slice(8, 15), problem.equals("right missing") ? allBut(right) : Access.all());
        if (problem.equals("deregistered")) {
            region.close();
        }
        RemoteAddress target = switch (problem) {
            case "wrong index" -> new RemoteAddress(region.address(), region.rkey() + 0x100);
            case "wrong tag" -> new RemoteAddress(region.address(), region.rkey() ^ 1);
            case "before the start" -> region.remote().plus(-8);
            case "past the end" -> region.remote().plus(8);
            case "wrapping range" -> new RemoteAddress(-8, region.rkey());
            default -> region.remote();
        };

        assertEvent(peer.send(request(right, target)), "NAK_0x62 0", AsyncEvent.Type.QP_ACCESS_ERR);
        assertThat(end.isUntouchedFrom(0)).isTrue();
        assertThat(end.counter(Counter.RESP_REMOTE_ACCESS_ERRORS)).isEqualTo(1);
    }

    @Test
    void theLastBytesOfARegionAreInsideIt() {
        RemoteAddress lastWord = memory.plus(End.MEMORY_BYTES - 8);

        assertThat(peer.send(request(Access.REMOTE_ATOMIC, lastWord))).containsExactly("ATOMIC_ACKNOWLEDGE 0");
    }

    @Test
    void aWriteWhoseEndIsOutOfRangeWritesNothing() {
        assertEvent(
                peer.send(writeFirst(memory.plus(End.MEMORY_BYTES - 2047), 2048)),
                "NAK_0x62 0",
                AsyncEvent.Type.QP_ACCESS_ERR);
        assertThat(end.isUntouchedFrom(0)).isTrue();
    }

    @Test
    void accessViolationOfAWriteWithImmediate() {
        end.postReceives(1, 2, 0);
        RawPacket write = packet(RC_RDMA_WRITE_ONLY_WITH_IMMEDIATE, 0)
                .reth(memory.plus(-1), 8)
                .payload(8);

        assertReceive(peer.send(write), "NAK_0x62 0", WcStatus.LOC_ACCESS_ERR);
    }

    @Test
    void keyRevokedInTheMiddleOfAWrite() {
        peer.send(writeFirst(memory, 2048));
        end.region.close();

        assertEvent(
                peer.send(packet(RC_RDMA_WRITE_LAST, 1).payload(1024)), "NAK_0x62 1", AsyncEvent.Type.QP_ACCESS_ERR);
        assertThat(end.isUntouchedFrom(1024)).isTrue();
    }

    @Test
    void keyRevokedInTheMiddleOfARead() {
        peer.deliver(peer.read(0, 0, 4096), peer.write(4, 0));
        assertThat(peer.after(Duration.ofNanos(100)))
                .containsExactly("READ_RESPONSE_FIRST 0", "READ_RESPONSE_MIDDLE 1");
        end.region.close();

        assertEvent(peer.after(RawPeer.STEP), "NAK_0x62 2", AsyncEvent.Type.QP_ACCESS_ERR);
        assertThat(end.counter(Counter.SENT_PKTS)).isEqualTo(3);
    }

    @ParameterizedTest
    @CsvSource({
        "RC_RDMA_WRITE_ONLY,   1025,       1025",
        "RC_RDMA_WRITE_ONLY,      8,          9",
        "RC_RDMA_WRITE_ONLY,      8,          7",
        "RC_RDMA_WRITE_ONLY,      8,          0",
        "RC_RDMA_WRITE_FIRST,  1020,       4096",
        "RC_RDMA_WRITE_FIRST,  1028,       4096",
        "RC_RDMA_WRITE_FIRST,  1024,       1024",
        "RC_RDMA_WRITE_FIRST,  1024, 2147483649",
        "RC_RDMA_READ_REQUEST,    4,          8",
        "RC_RDMA_READ_REQUEST,    0, 2147483649"
    })
    void wrongLength(Opcode opcode, int payload, long rethLength) {
        assertEvent(
                peer.send(packet(opcode, 0).reth(memory, rethLength).payload(payload)),
                "NAK_0x61 0",
                AsyncEvent.Type.QP_ACCESS_ERR);
        assertThat(end.isUntouchedFrom(0)).isTrue();
        assertThat(end.counter(Counter.RESP_INVALID_REQUEST)).isEqualTo(1);
    }

    @ParameterizedTest
    @CsvSource({"RC_RDMA_WRITE_MIDDLE,1024", "RC_RDMA_WRITE_LAST,975", "RC_RDMA_WRITE_LAST,977"})
    void aWriteThatDoesNotAddUpToItsLength(Opcode opcode, int payload) {
        assertEvent(
                peer.send(writeFirst(memory, 2000), packet(opcode, 1).payload(payload)),
                "NAK_0x61 1",
                AsyncEvent.Type.QP_ACCESS_ERR);
        assertThat(end.isUntouchedFrom(1024)).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"RC_SEND_MIDDLE,1023", "RC_SEND_LAST,0", "RC_SEND_LAST,1025"})
    void wrongLengthInASend(Opcode opcode, int payload) {
        end.postReceives(1, 2, 4096);

        assertReceive(
                peer.send(sendFirst(), packet(opcode, 1).payload(payload)), "NAK_0x61 1", WcStatus.REM_INV_REQ_ERR);
    }

    @Test
    void aSendBeyondTheLargestMessage() {
        end.device.inject(FaultRule.limit(Limit.MAX_MSG_SZ, 1030));
        end.postReceives(0, 3, 4096);
        assertThat(peer.send(sendFirst(), packet(RC_SEND_LAST, 1).payload(6))).isEmpty();
        assertThat(end.outcomes()).containsExactly("0 SUCCESS");

        assertReceive(
                peer.send(
                        packet(RC_SEND_FIRST, 2).payload(1024),
                        packet(RC_SEND_LAST, 3).payload(7)),
                "NAK_0x61 3",
                WcStatus.REM_INV_REQ_ERR);
    }

    @Test
    void aSendLargerThanItsReceive() {
        end.postReceives(1, 2, 1031);

        assertReceive(peer.send(sendFirst(), packet(RC_SEND_LAST, 1).payload(8)), "NAK_0x61 1", WcStatus.LOC_LEN_ERR);
        assertThat(end.isUntouchedFrom(1031)).isTrue();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aReceiveWithABadKeyOrWithoutLocalWrite(boolean badKey) {
        end.qp.postRecv(RecvWr.of(
                1,
                badKey
                        ? new Sge(end.region.address(), 8, 0xBAD)
                        : end.pd.regMr(end.memory).sge()));
        end.postReceives(2, 1, 8);

        assertReceive(peer.send(peer.sendOnly(0, 8)), "NAK_0x63 0", WcStatus.LOC_PROT_ERR);
        assertThat(end.isUntouchedFrom(0)).isTrue();
        assertThat(end.counter(Counter.RESP_OPERATIONAL_ERRORS)).isEqualTo(1);
    }

    @Test
    void earlierResponsesLeaveFirstAndNothingLaterIsExecuted() {
        peer.deliver(peer.read(0, 0, 2048), packet(RC_SEND_LAST, 2).payload(8), peer.write(2, 8), peer.write(3, 8));
        assertThat(end.qp.state()).isEqualTo(QpState.RTS);

        assertThat(peer.after(RawPeer.STEP))
                .containsExactly("READ_RESPONSE_FIRST 0", "READ_RESPONSE_LAST 1", "NAK_0x61 2");
        assertThat(end.qp.state()).isEqualTo(QpState.ERR);
        assertThat(end.qp.query().rqPsn()).isEqualTo(peer.setup.psn(2));
        assertThat(end.drops()).containsExactly(entry(Counter.DROP_AFTER_FATAL_REQUEST, 2L));
        assertThat(end.isUntouchedFrom(0)).isTrue();
    }

    @Test
    void aReceiveThatIsNotInUseIsOnlyFlushed() {
        end.postReceives(1, 1, 8);

        peer.send(request(Access.REMOTE_WRITE, memory.plus(-1)));

        assertThat(end.outcomes()).containsExactly("1 WR_FLUSH_ERR");
        assertThat(end.events()).containsExactly(AsyncEvent.Type.QP_ACCESS_ERR);
    }

    @Test
    void aSendIsNotJudgedByTheLengthOfTheRequestBeforeIt() {
        peer.send(peer.write(0, 64));
        end.device.inject(FaultRule.limit(Limit.MAX_MSG_SZ, 8));
        end.postReceives(1, 1, 8);

        assertThat(peer.send(peer.sendOnly(1, 8))).containsExactly("ACK 1");
    }

    private void assertEvent(List<String> replies, String nakLine, AsyncEvent.Type event) {
        assertThat(replies).containsExactly(nakLine);
        assertThat(end.events()).containsExactly(event);
        assertThat(end.outcomes()).isEmpty();
        assertThat(end.qp.state()).isEqualTo(QpState.ERR);
    }

    /** Receive 1 was in use, and receive 2 was waiting. */
    private void assertReceive(List<String> replies, String nakLine, WcStatus status) {
        assertThat(replies).containsExactly(nakLine);
        assertThat(end.events()).isEmpty();
        assertThat(end.outcomes()).containsExactly("1 " + status, "2 WR_FLUSH_ERR");
        assertThat(end.qp.state()).isEqualTo(QpState.ERR);
    }

    /** An eight-byte request that needs this right. */
    private static RawPacket request(Access right, RemoteAddress target) {
        return switch (right) {
            case REMOTE_WRITE -> packet(RC_RDMA_WRITE_ONLY, 0).reth(target, 8).payload(8);
            case REMOTE_READ -> packet(RC_RDMA_READ_REQUEST, 0).reth(target, 8);
            default -> packet(RC_FETCH_ADD, 0).atomic(target, 1, 0);
        };
    }

    private static Access[] allBut(Access right) {
        return EnumSet.complementOf(EnumSet.of(right)).toArray(Access[]::new);
    }

    private static RawPacket sendFirst() {
        return packet(RC_SEND_FIRST, 0).payload(1024);
    }

    private static RawPacket writeFirst(RemoteAddress target, int length) {
        return packet(RC_RDMA_WRITE_FIRST, 0).reth(target, length).payload(1024);
    }
}
