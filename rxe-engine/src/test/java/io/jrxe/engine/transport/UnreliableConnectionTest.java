package io.jrxe.engine.transport;

import static io.jrxe.engine.kit.RawPacket.packet;
import static io.jrxe.engine.kit.Refusals.assertRefused;
import static io.jrxe.verbs.QpChange.settings;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.tuple;

import io.jrxe.engine.LinkOptions;
import io.jrxe.engine.Profile;
import io.jrxe.engine.kit.End;
import io.jrxe.engine.kit.Pair;
import io.jrxe.engine.kit.RawPeer;
import io.jrxe.engine.kit.Setup;
import io.jrxe.engine.trace.TraceEvent;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.RecvWr;
import io.jrxe.verbs.RemoteAddress;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.Sge;
import io.jrxe.verbs.WcOpcode;
import io.jrxe.verbs.WcStatus;
import io.jrxe.verbs.WorkCompletion;
import io.jrxe.wire.Opcode;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UnreliableConnectionTest {
    private static final Setup UC = Setup.STRICT.type(QpType.UC);

    private final Pair pair = Pair.connected(UC);
    private final End a = pair.a;
    private final End b = pair.b;

    @Test
    void messagesCompleteAsTheyLeaveAndNothingIsAcknowledged() {
        b.postReceives(8, 2, 2048);

        pair.run(a.send(1, 1500), a.write(2, 4096, 2049).withImmediate(5), a.write(3, 8192, 8));

        assertThat(a.sent.lines())
                .containsExactly(
                        "UC_SEND_FIRST 0",
                        "UC_SEND_LAST 1",
                        "UC_WRITE_FIRST 2",
                        "UC_WRITE_MIDDLE 3",
                        "UC_WRITE_LAST_WITH_IMMEDIATE 4",
                        "UC_WRITE_ONLY 5");
        assertThat(a.sent.ackRequests()).isEmpty();
        assertThat(b.sent.lines()).isEmpty();
        assertThat(a.outcomes()).containsExactly("1 SUCCESS", "2 SUCCESS", "3 SUCCESS");
        assertThat(b.completions())
                .extracting(WorkCompletion::opcode, WorkCompletion::byteLength)
                .containsExactly(tuple(WcOpcode.RECV, 1500L), tuple(WcOpcode.RECV_RDMA_WITH_IMM, 2049L));
        assertThat(b.bytes(4096, 2049)).isEqualTo(a.bytes(4096, 2049));
    }

    @ParameterizedTest
    @CsvSource({"STRICT, 0, 2", "STRICT, 1, 1", "STRICT, 2, 0", "LINUX, 2, 0"})
    void lossAbandonsOneMessageAndItsReceiveServesTheNext(Profile profile, int lost, int orphans) {
        Pair lossy = Pair.connected(UC.profile(profile));
        lossy.b.postReceives(8, 2, 4096);
        lossy.loseOnce(lossy.a, lost);

        lossy.run(
                lossy.a.send(1, 3000),
                SendWr.send(2, lossy.a.region.sge(5000, 100)).signaled());

        assertThat(lossy.a.outcomes()).containsExactly("1 SUCCESS", "2 SUCCESS");
        assertThat(lossy.b.completions())
                .extracting(WorkCompletion::wrId, WorkCompletion::byteLength)
                .containsExactly(tuple(8L, 100L));
        assertThat(lossy.b.bytes(0, 100)).isEqualTo(lossy.a.bytes(5000, 100));
        assertThat(lossy.b.counter(Counter.DROP_BROKEN_MESSAGE)).isEqualTo(orphans);
        assertThat(lossy.states()).containsOnly(QpState.RTS);
    }

    @Test
    void bytesWrittenBeforeAGapStay() {
        pair.loseOnce(a, 1);

        pair.run(a.write(1, 3000));

        assertThat(b.bytes(0, 1024)).isEqualTo(a.bytes(0, 1024));
        assertThat(b.isUntouchedFrom(1024)).isTrue();
    }

    @Test
    void messageWithoutAReceiveIsDroppedWhole() {
        pair.run(a.send(1, 2000), a.write(2, 2000).withImmediate(1));

        assertThat(b.drops()).containsOnly(entry(Counter.DROP_NO_RECEIVE, 2L), entry(Counter.DROP_BROKEN_MESSAGE, 1L));
        assertThat(b.sent.lines()).isEmpty();
        assertThat(b.isUntouchedFrom(1024)).isTrue();
    }

    @Test
    void refusedMessagesLeaveTheQpUpAndTheReceivePosted() {
        b.postReceives(9, 1, 16);

        pair.run(
                a.send(1, 17),
                a.write(2, End.MEMORY_BYTES - 8, 8),
                SendWr.write(3, new RemoteAddress(0, 1), a.region.sge(0, 8)),
                a.send(4, 16));

        assertThat(b.outcomes()).containsExactly("9 SUCCESS");
        assertThat(b.drops()).containsOnly(entry(Counter.DROP_REFUSED_UNRELIABLE, 2L));
        assertThat(b.traced(TraceEvent.StepTaken.class).toString()).contains("RECEIVE_TOO_SMALL", "ACCESS_VIOLATION");
        assertThat(b.events()).isEmpty();
        assertThat(b.sent.lines()).isEmpty();
    }

    @Test
    void receiveWithABadKeyFailsTheQp() {
        b.qp.postRecv(RecvWr.of(8, new Sge(0, 8, 1)));
        b.postReceives(9, 1, 8);

        pair.run(a.send(1, 8));

        assertThat(b.outcomes()).containsExactly("8 LOC_PROT_ERR", "9 WR_FLUSH_ERR");
        assertThat(pair.states()).containsExactly(QpState.RTS, QpState.ERR);
    }

    @Test
    void strayPacketsDrawNoReplyAndAnyStartSetsThePsn() {
        RawPeer peer = RawPeer.connected(UC, settings());
        peer.end.postReceives(9, 1, 4096);

        assertThat(peer.send(
                        packet(Opcode.UC_SEND_LAST, 0).payload(8),
                        packet(Opcode.UC_SEND_ONLY, 0).withByte(0, 0x2C),
                        peer.sendOnly(0, 8),
                        packet(Opcode.UC_SEND_FIRST, 0).payload(1024),
                        packet(Opcode.UC_RDMA_WRITE_LAST, 1).payload(8),
                        packet(Opcode.UC_SEND_LAST, 1).payload(8),
                        packet(Opcode.UC_SEND_FIRST, -500).payload(1024),
                        packet(Opcode.UC_SEND_LAST, -499).payload(4).ackRequest()))
                .isEmpty();

        assertThat(peer.end.completions())
                .extracting(WorkCompletion::byteLength)
                .containsExactly(1028L);
        assertThat(peer.end.drops())
                .containsOnly(
                        entry(Counter.DROP_BROKEN_MESSAGE, 2L),
                        entry(Counter.DROP_RESERVED_OPCODE, 1L),
                        entry(Counter.DROP_WRONG_SERVICE, 1L),
                        entry(Counter.DROP_REFUSED_UNRELIABLE, 1L));
    }

    @Test
    void sendErrorStopsOnlyTheSendingUntilTheQpReturnsToRts() {
        a.postReceives(20, 1, 8);
        b.postReceives(8, 2, 8);

        pair.run(a.send(1, 8), badSend(2), a.send(3, 8));
        pair.run(a.send(4, 8));
        List<WorkCompletion> done = a.completions();
        assertThat(done)
                .extracting(WorkCompletion::status)
                .containsExactly(WcStatus.SUCCESS, WcStatus.LOC_PROT_ERR, WcStatus.WR_FLUSH_ERR, WcStatus.WR_FLUSH_ERR);
        assertThat(done.get(3).explanation()).contains("in SQE because wr_id 2");
        assertRefused(() -> a.qp.modify(QpChange.to(QpState.SQD)), Errno.EINVAL, "from SQE to SQD");

        b.post(b.send(5, 8));
        pair.run();
        assertThat(a.outcomes()).containsExactly("20 SUCCESS");

        a.qp.modify(QpChange.to(QpState.RTS));
        pair.run(a.send(6, 8));
        assertThat(a.outcomes()).containsExactly("6 SUCCESS");
        assertThat(a.sent.lines()).containsExactly("UC_SEND_ONLY 0", "UC_SEND_ONLY 1");
        assertThat(b.outcomes()).containsExactly("8 SUCCESS", "5 SUCCESS", "9 SUCCESS");
    }

    @Test
    void messageThatFailsHalfwayIsAbandonedAndTheNextArrives() {
        Pair slow = Pair.connected(UC.link(LinkOptions.defaults().bitsPerSecond(1_000_000)));
        MemoryRegion doomed = slow.a.pd.regMr(ByteBuffer.allocate(8192));
        slow.b.postReceives(9, 1, 8192);
        slow.a.post(SendWr.send(1, doomed.sge()));
        slow.fabric.advance(Duration.ofMillis(1));
        doomed.close();
        slow.run();

        slow.a.qp.modify(QpChange.to(QpState.RTS));
        slow.run(slow.a.send(2, 8));

        assertThat(slow.a.outcomes()).containsExactly("1 LOC_PROT_ERR", "2 SUCCESS");
        assertThat(slow.a.sent.lines()).containsExactly("UC_SEND_FIRST 0", "UC_SEND_ONLY 1");
        assertThat(slow.b.completions()).extracting(WorkCompletion::byteLength).containsExactly(8L);
    }

    @Test
    void linuxStopsAtAReceiveThatIsTooSmall() {
        Pair linux = Pair.connected(UC.profile(Profile.LINUX));
        linux.b.postReceives(8, 2, 8);

        linux.run(SendWr.send(1, linux.a.region.sge(0, 9)));

        assertThat(linux.b.outcomes()).containsExactly("8 LOC_QP_OP_ERR", "9 WR_FLUSH_ERR");
        assertThat(linux.states()).containsExactly(QpState.RTS, QpState.ERR);
    }

    @Test
    void linuxHasNoSqe() {
        Pair linux = Pair.connected(UC.profile(Profile.LINUX));
        linux.a.postReceives(9, 1, 8);

        linux.run(badSend(1));

        assertThat(linux.a.outcomes()).containsExactly("1 LOC_PROT_ERR", "9 WR_FLUSH_ERR");
        assertThat(linux.a.qp.state()).isEqualTo(QpState.ERR);
    }

    @Test
    void drainFinishesTheMessageThatHasBegun() {
        Pair slow = Pair.connected(UC.link(LinkOptions.defaults().bitsPerSecond(1_000_000)));
        slow.a.post(slow.a.write(1, 3000), slow.a.write(2, 8));
        slow.fabric.advance(Duration.ofMillis(1));

        slow.a.qp.modify(QpChange.to(QpState.SQD).notifyWhenDrained());
        assertThat(slow.a.qp.query().sqDraining()).isTrue();
        slow.run();
        assertThat(slow.a.events()).containsExactly(AsyncEvent.Type.SQ_DRAINED);
        assertThat(slow.a.outcomes()).containsExactly("1 SUCCESS");
        assertRefused(() -> slow.a.qp.modify(settings().port(1)), Errno.EINVAL, "does not take");

        slow.a.qp.modify(QpChange.to(QpState.RTS));
        slow.run();
        assertThat(slow.a.outcomes()).containsExactly("2 SUCCESS");
    }

    @Test
    void whatOnlyRcHasIsRefused() {
        RemoteAddress remote = b.region.remote();
        for (SendWr request : List.of(
                a.read(1, 8),
                a.fetchAdd(1, 1),
                a.send(1, 8).withInvalidate(1),
                SendWr.flushRegion(1, remote, Access.FLUSH_GLOBAL),
                SendWr.atomicWrite(1, remote, ByteBuffer.allocate(8)))) {
            assertRefused(() -> a.post(request), Errno.EINVAL, "a UC QP has no");
        }
        QueuePair fresh = a.pd.createQp(QpInit.uc(a.cq));
        assertRefused(() -> fresh.connect(b.qp.endpoint(), settings().timeout(14)), Errno.EINVAL, "does not take");
        assertRefused(() -> fresh.activate(1), Errno.EINVAL, "use connect");
    }

    @Test
    void unequalStartPsnsAreNoMistake() {
        Pair odd = Pair.connected(UC, settings(), settings().rqPsn(77));
        odd.b.postReceives(9, 1, 8);

        odd.run(odd.a.send(1, 8));

        assertThat(odd.b.outcomes()).containsExactly("9 SUCCESS");
        assertThat(odd.b.warnings).isEmpty();
    }

    @Test
    void timeoutsAtBothEndsSayWhyAMessageVanished() {
        b.postReceives(9, 1, 4096);
        pair.loseOnce(a, 0);
        pair.run(SendWr.send(1, a.region.sge(0, 3000)));
        assertTimesOut(a, "3 UC or UD packets were lost", "UC_SEND_FIRST", "fault rule 'drop");
        assertTimesOut(b, "3 UC or UD packets were lost", "UC_SEND_FIRST", "fault rule 'drop");

        pair.run(SendWr.write(2, b.region.remote().plus(End.MEMORY_BYTES), a.region.sge(0, 8)));
        assertTimesOut(a, "ends 8 B past region");

        pair.run(badSend(3));
        assertTimesOut(b, "is in SQE because wr_id 3");
    }

    @Test
    void oldLossDoesNotHideAMessageThatBrokeOutOfSight() {
        RawPeer peer = RawPeer.connected(UC, settings());
        peer.send(packet(Opcode.UC_SEND_ONLY, 0));
        peer.after(Duration.ofSeconds(2));

        peer.send(packet(Opcode.UC_SEND_LAST, 2).payload(8));

        assertTimesOut(peer.end, "an earlier packet of its message was missing");
    }

    @Test
    void rcRequesterIsToldThatItsPeerIsUc() {
        QueuePair reliable = a.pd.createQp(QpInit.rc(a.cq));
        SharedQueueBench.connect(UC, reliable, b.pd.createQp(QpInit.uc(b.cq)));

        reliable.postSend(a.send(1, 8));
        pair.run();

        assertThat(a.completions().get(0).explanation()).contains("is a UC QP");
    }

    private static void assertTimesOut(End end, String... words) {
        assertRefused(() -> end.cq.await(Duration.ofMillis(1)), Errno.ETIMEDOUT, words);
    }

    private static SendWr badSend(long wrId) {
        return SendWr.send(wrId, new Sge(0, 8, 1));
    }
}
