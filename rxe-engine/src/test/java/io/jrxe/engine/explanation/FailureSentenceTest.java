package io.jrxe.engine.explanation;

import static io.jrxe.engine.verbs.Bench.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.engine.UdpFabric;
import io.jrxe.engine.verbs.Bench;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.RecvWr;
import io.jrxe.verbs.RemoteAddress;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.Sge;
import io.jrxe.verbs.WcStatus;
import io.jrxe.verbs.WorkCompletion;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Flow;
import io.jrxe.wire.FragmentWord;
import io.jrxe.wire.Icrc;
import io.jrxe.wire.IpAddress;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.PacketView;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FailureSentenceTest {
    private final Bench bench = new Bench();
    private final Bench.End a = bench.a;
    private final Bench.End b = bench.b;

    @AfterEach
    void close() {
        bench.close();
    }

    @Test
    void bothEndsAndEveryFlushGiveTheRange() {
        String sentence = "WRITE of 512 B at 0x10f00 ends 256 B past region rkey 0x2a07";
        bench.connect().a.qp.postSend(SendWr.write(7, b.region.remote().plus(0xf00), a.region.sge(0, 512)));
        assertFailure(bench.write(8), WcStatus.REM_ACCESS_ERR, sentence + " on the responder");
        assertFailure(
                a.next(),
                WcStatus.WR_FLUSH_ERR,
                "flushed, as QP 17 is in ERR because wr_id 7 failed with REM_ACCESS_ERR: " + sentence
                        + " on the responder");
        assertThat(b.event().explanation())
                .isEqualTo("QP 117 entered ERR because it refused the request at PSN 100: " + sentence);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "before|starts 16 B before region rkey 0x2a07",
                "unknown|uses rkey 0x99, which names no region",
                "closed|uses rkey 0x2a07, whose region was deregistered",
                "foreign|whose region is in another protection domain than the QP",
                "unreadable|needs REMOTE_READ, which is not granted by region rkey"
            })
    void eachWayToMissARegion(String mistake, String words) {
        RemoteAddress target = switch (mistake) {
            case "before" -> b.region.remote().plus(-16);
            case "unknown" -> new RemoteAddress(0x1_0000, 0x99);
            case "foreign" -> b.device.allocPd().regMr(b.bytes, Access.all()).remote();
            case "unreadable" -> b.pd.regMr(b.bytes).remote();
            default -> {
                b.region.close();
                yield b.region.remote();
            }
        };
        assertFailure(bench.connect().run(SendWr.read(1, target, a.region.sge(0, 64))), WcStatus.REM_ACCESS_ERR, words);
    }

    @Test
    void anOperationThatTheQpDoesNotAccept() {
        assertFailure(
                bench.connect(Bench.SMALL, Bench.SMALL.access()).write(8),
                WcStatus.REM_INV_REQ_ERR,
                "WRITE of 8 B at 0x10000 needs REMOTE_WRITE, which is not in qp_access_flags on the responder");
    }

    @Test
    void aMisalignedAtomic() {
        assertFailure(
                bench.connect().run(SendWr.fetchAdd(1, b.region.remote().plus(4), 1, a.region.sge(0, 8))),
                WcStatus.REM_INV_REQ_ERR,
                "FETCH_ADD at 0x10004 is not aligned to 8 bytes");
    }

    @ParameterizedTest
    @CsvSource({"0, cannot be served", "1, found every slot busy"})
    void moreReadsThanSlots(int slots, String words) {
        bench.connect(Bench.SMALL, Bench.SMALL.maxDestRdAtomic(slots));
        SendWr read = SendWr.read(1, b.region.remote(), a.region.sge());
        a.qp.postSend(read);
        assertFailure(
                bench.run(read),
                WcStatus.REM_INV_REQ_ERR,
                words + ", as max_dest_rd_atomic is " + slots
                        + " on the responder, and the requester's max_rd_atomic is 16");
    }

    @Test
    void aWriteBetweenUnequalMtus() {
        assertFailure(
                bench.connect(Bench.SMALL.pathMtu(Mtu.MTU_1024), Bench.SMALL).write(600),
                WcStatus.REM_INV_REQ_ERR,
                "carries 600 B, but path_mtu is 256 on the responder, and the requester's path_mtu is 1024");
    }

    @Test
    void aReadBetweenUnequalMtus() {
        bench.connect(Bench.SMALL.pathMtu(Mtu.MTU_1024), Bench.SMALL);
        assertFailure(
                bench.run(SendWr.read(1, b.region.remote(), a.region.sge(0, 600))),
                WcStatus.LOC_LEN_ERR,
                "got 256 B at PSN 100 and expected 600: path_mtu is 1024, and the responder's is 256");
    }

    @Test
    void aReceiveThatIsTooSmall() {
        bench.connect().b.qp.postRecv(RecvWr.of(9, b.region.sge(0, 64)));
        String sentence = "SEND of 100 B does not fit the 64 B of receive wr_id 9";
        assertFailure(bench.run(SendWr.send(1, a.region.sge(0, 100))), WcStatus.REM_INV_REQ_ERR, sentence);
        assertFailure(b.next(), WcStatus.LOC_LEN_ERR, sentence);
    }

    @Test
    void aReceiveWithABadKey() {
        bench.connect().b.qp.postRecv(RecvWr.of(9, new Sge(0x1_0000, 64, 0x99)));
        String sentence = "receive wr_id 9: SGE 0 (64 B at 0x10000) uses lkey 0x99, which names no region";
        assertFailure(bench.run(SendWr.send(1, a.region.sge(0, 8))), WcStatus.REM_OP_ERR, sentence);
        assertFailure(b.next(), WcStatus.LOC_PROT_ERR, sentence);
    }

    @Test
    void aLocalEntryOutsideItsRegion() {
        assertFailure(
                bench.connect().run(SendWr.send(1, a.region.sge(0, 8), a.region.sge(4000, 100))),
                WcStatus.LOC_PROT_ERR,
                "SEND of 108 B cannot use its local memory: SGE 1 (100 B at 0x10fa0) ends 4 B past region lkey 0x2a07");
    }

    @Test
    void noReceivePosted() {
        assertFailure(
                bench.connect(Bench.SMALL.rnrRetry(2), Bench.SMALL).run(SendWr.send(1, a.region.sge(0, 8))),
                WcStatus.RNR_RETRY_EXC_ERR,
                "SEND of 8 B found no receive posted on QP 117 at 10.0.0.2, with rnr_retry 2 and waits of 640 us");
    }

    @Test
    void aCompletionQueueOverrun() {
        CompletionQueue tiny = a.device.createCq(1);
        QueuePair qp = a.pd.createQp(QpInit.rc(tiny));
        qp.modify(QpChange.init());
        qp.postRecv(List.of(RecvWr.of(1), RecvWr.of(2)));
        qp.modify(QpChange.to(QpState.ERR));
        assertThat(a.event().toString()).startsWith("CQ_ERR: a completion queue of 1 was full when RECV wr_id=2");
        assertFailure(tiny.await(Bench.PATIENCE), WcStatus.WR_FLUSH_ERR, "the application moved it there");
        assertRefused(Errno.EOVERFLOW, "overran", tiny::poll);
    }

    @Test
    void aWaitThatTimesOutSaysWhatFor() {
        Runnable await = () -> a.cq.await(Duration.ofMillis(100));
        bench.connect(Bench.SMALL.timeout(0), Bench.SMALL);
        assertRefused(
                Errno.ETIMEDOUT,
                "no completion within 100 ms: no send is outstanding (only a signaled one completes)",
                await);
        a.qp.postSend(SendWr.send(1).signaled());
        assertRefused(Errno.ETIMEDOUT, "the responder has no receive posted", await);
        a.device.inject("drop");
        assertRefused(Errno.ETIMEDOUT, "with timeout 0, which never resends: the link dropped 1 request packet", await);
    }

    @Test
    void aReceiverThatWaitsInVainHearsWhatBecameOfTheSender() {
        Runnable await = () -> b.cq.await(Duration.ofMillis(400));
        bench.connect().a.device.inject("drop");
        a.qp.postSend(SendWr.send(5));
        assertRefused(Errno.ETIMEDOUT, "the peer QP 17 on rxe0 has 1 in its send queue, from SEND of 0 B", await);
        assertRefused(
                Errno.ETIMEDOUT, "the peer QP 17 on rxe0 is in ERR because wr_id 5 failed with RETRY_EXC_ERR", await);
    }

    @Test
    void theWrongKindOfResponse() {
        bench.connect().b.device.inject("stall");
        bench.postWrite(8);
        bench.fabric.advance(Duration.ofMillis(1));
        Flow flow = new Flow(IpAddress.ipv4(0x0A00_0002), 0xC000, IpAddress.ipv4(0x0A00_0001), Flow.ROCE_PORT);
        PacketView packet = new PacketView().begin(ByteBuffer.allocate(64), 0, Opcode.RC_ATOMIC_ACKNOWLEDGE, 0);
        packet.bth().destinationQp(17).psn(100);
        packet.icrc(new Icrc().of(flow, packet));
        bench.fabric.deliver(new Datagram(flow, 0, FragmentWord.DEFAULT, packet.buffer(), 0, packet.length()));
        assertFailure(
                a.next(),
                WcStatus.BAD_RESP_ERR,
                "WRITE of 8 B at 0x10000 was answered with RC_ATOMIC_ACKNOWLEDGE at PSN 100");
    }

    @Test
    void overUdpTheLikelyCausesAreListed() {
        InetSocketAddress any = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        try (UdpFabric one = UdpFabric.bind(any);
                UdpFabric other = UdpFabric.bind(any)) {
            CompletionQueue cq = one.device().createCq(32);
            ProtectionDomain pd = one.device().allocPd();
            QueuePair qp = pd.createQp(QpInit.rc(cq));
            QueuePair peer =
                    other.device().allocPd().createQp(QpInit.rc(other.device().createCq(32)));
            SendWr write = SendWr.writeInline(1, new RemoteAddress(0x40, 0x99), ByteBuffer.allocate(8));
            qp.connect(peer.endpoint(), QpChange.settings().timeout(1).retryCount(0));
            qp.postSend(write);
            assertFailure(cq.await(Duration.ofMinutes(1)), WcStatus.RETRY_EXC_ERR, "check that QP 17 at ");

            qp.modify(QpChange.to(QpState.RESET));
            qp.connect(peer.endpoint(), Bench.SMALL.timeout(22).sqPsn(0));
            peer.connect(qp.endpoint());
            qp.postSend(write);
            assertFailure(
                    cq.await(Duration.ofMinutes(1)),
                    WcStatus.REM_ACCESS_ERR,
                    "WRITE of 8 B at 0x40 with rkey 0x99 drew");
        }
    }

    private static void assertFailure(WorkCompletion completion, WcStatus status, String words) {
        assertThat(completion.explanation()).contains(words);
        assertThat(completion.status()).isEqualTo(status);
    }
}
