package io.jrxe.engine.transport;

import static io.jrxe.engine.kit.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.jrxe.engine.Warning;
import io.jrxe.engine.kit.End;
import io.jrxe.engine.kit.RawPeer;
import io.jrxe.engine.kit.Setup;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.MemoryRegion;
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
import io.jrxe.verbs.WcStatus;
import io.jrxe.verbs.WorkCompletion;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SharedReceiveQueueTest {
    private final SharedQueueBench bench = new SharedQueueBench(Setup.STRICT, QpType.RC);
    private final SharedReceiveQueue srq = bench.srq;
    private final End a = bench.pair.a;
    private final End b = bench.pair.b;

    @Test
    void eachReceiveCompletesOnTheQpThatTookItAndAcksCarryNoCredits() {
        bench.postReceives(1, 3, 4096);

        bench.run(1, a.send(7, 3000));
        bench.run(0, a.send(8, 10));

        assertThat(b.completions())
                .extracting(WorkCompletion::wrId, WorkCompletion::qpNumber, WorkCompletion::byteLength)
                .containsExactly(
                        tuple(1L, bench.receivers.get(1).qpNumber(), 3000L),
                        tuple(2L, bench.receivers.get(0).qpNumber(), 10L));
        assertThat(b.bytes(0, 3000)).isEqualTo(a.bytes(0, 3000));
        assertThat(b.sent.views()).extracting(ack -> ack.aeth().syndrome()).containsExactly(31, 31);
    }

    @Test
    void emptyQueueDrawsRnrUntilItIsRefilled() {
        bench.senders.get(0).postSend(a.send(1, 8));
        bench.pair.fabric.advance(RawPeer.STEP);
        assertThat(b.sent.newLines()).containsExactly("RNR_NAK 0");

        bench.postReceives(9, 1, 8);
        bench.pair.run();

        assertThat(a.outcomes()).containsExactly("1 SUCCESS");
        assertThat(b.outcomes()).containsExactly("9 SUCCESS");
    }

    @Test
    void limitFiresOnceBelowItselfAndThenReadsZero() {
        bench.postReceives(1, 4, 8);
        srq.armLimit(3);

        bench.run(0, a.send(1, 8));
        assertThat(b.events()).isEmpty();
        assertThat(srq.limit()).isEqualTo(3);

        bench.run(1, a.send(2, 8), a.send(3, 8));
        AsyncEvent event = b.device.getAsyncEvent(Duration.ZERO).orElseThrow();
        assertThat(event.type()).isEqualTo(AsyncEvent.Type.SRQ_LIMIT_REACHED);
        assertThat(event.srq()).containsSame(srq);
        assertThat(b.events()).isEmpty();
        assertThat(srq.limit()).isZero();
    }

    @Test
    void failingQpFlushesOnlyTheReceiveThatItHasTaken() {
        bench.postReceives(1, 2, 4096);
        bench.pair.loseOnce(a, 1);
        bench.senders.get(0).postSend(a.send(7, 2048));
        bench.pair.fabric.advance(RawPeer.STEP);

        bench.receivers.get(0).modify(QpChange.to(QpState.ERR));
        assertThat(b.outcomes()).containsExactly("1 WR_FLUSH_ERR");
        assertThat(b.events()).containsExactly(AsyncEvent.Type.QP_LAST_WQE_REACHED);

        bench.receivers.get(0).modify(QpChange.to(QpState.RESET));
        bench.run(1, a.send(8, 8));
        assertThat(b.outcomes()).containsExactly("2 SUCCESS");
    }

    @Test
    void receivesAreCheckedInTheQueuesDomainAndRemoteKeysInTheQps() {
        ProtectionDomain other = b.device.allocPd();
        QueuePair near = a.pd.createQp(QpInit.rc(a.cq));
        SharedQueueBench.connect(
                Setup.STRICT, near, other.createQp(QpInit.rc(b.cq).srq(srq)));
        bench.postReceives(9, 1, 8);

        near.postSend(List.of(a.send(1, 8), SendWr.write(2, b.region.remote(), a.region.sge(0, 8))));
        bench.pair.run();

        assertThat(a.outcomes()).containsExactly("1 SUCCESS", "2 REM_ACCESS_ERR");
        assertThat(b.outcomes()).containsExactly("9 SUCCESS");
    }

    @Test
    void resizingKeepsTheReceivesInOrder() {
        bench.postReceives(1, 8, 8);
        bench.run(0, IntStream.range(0, 7).mapToObj(i -> a.send(i, 8)).toArray(SendWr[]::new));
        assertThat(b.completions()).hasSize(7);
        bench.postReceives(9, 1, 8);

        assertRefused(() -> srq.resize(1), Errno.EINVAL, "2 posted");
        srq.resize(2);
        assertRefused(() -> bench.postReceives(10, 1, 8), Errno.ENOMEM, "holds 2");
        srq.resize(3);
        bench.postReceives(10, 1, 8);
        bench.run(1, a.send(1, 8), a.send(2, 8), a.send(3, 8));

        assertThat(srq.maxWr()).isEqualTo(3);
        assertThat(b.outcomes()).containsExactly("8 SUCCESS", "9 SUCCESS", "10 SUCCESS");
    }

    @Test
    void refusedCallsChangeNothing() {
        Sge sge = b.region.sge(0, 8);
        srq.armLimit(4);

        assertRefused(() -> srq.armLimit(9), Errno.EINVAL, "srq_limit 9");
        assertRefused(() -> srq.armLimit(-1), Errno.EINVAL, "srq_limit -1");
        assertRefused(() -> srq.resize(3), Errno.EINVAL, "srq_limit of 4");
        assertRefused(() -> b.pd.createSrq(0, 1), Errno.EINVAL, "max_wr 0");
        assertRefused(
                () -> srq.postRecv(List.of(RecvWr.of(1, sge), RecvWr.of(2, sge, sge, sge))), Errno.EINVAL, "max_sge");
        assertRefused(() -> bench.receivers.get(0).postRecv(RecvWr.of(1, sge)), Errno.EINVAL, "shared queue");
        assertRefused(() -> a.pd.createQp(QpInit.rc(a.cq).srq(srq)), Errno.EINVAL, "srq does not belong");
        assertRefused(srq::close, Errno.EBUSY, "2 still open");

        assertThat(List.of(srq.maxWr(), srq.maxSge(), srq.limit())).containsExactly(8, 2, 4);
        bench.postReceives(1, 8, 8);
        bench.receivers.forEach(QueuePair::close);
        srq.close();
        assertRefused(() -> srq.armLimit(1), Errno.EBADF, "closed");
    }

    @Test
    void deregisteringTheMemoryOfAPostedReceiveDrawsAWarning() {
        bench.postReceives(1, 1, 8);

        b.region.close();

        assertThat(b.warnings).extracting(Warning::kind).containsExactly(Warning.Kind.REGION_IN_USE);
    }

    @Test
    void sharedQueueCountsOnceAgainstItsCompletionQueue() {
        CompletionQueue eight = b.device.createCq(8);
        QpInit init = QpInit.rc(b.cq, eight).srq(srq);
        b.pd.createQp(init).close();
        b.pd.createQp(init);
        b.pd.createQp(init).close();
        assertThat(b.warnings).isEmpty();

        srq.resize(9);
        b.pd.createQp(QpInit.rc(b.cq, b.device.createCq(4)).srq(srq));

        assertThat(b.warnings)
                .extracting(Warning::kind)
                .containsOnly(Warning.Kind.CQ_TOO_SMALL)
                .hasSize(2);
        assertThat(b.warnings.get(0).message()).contains("of 8 serves work queues that hold 9");
    }

    @Test
    void abandonedUcMessageFailsTheSharedReceiveThatItTook() {
        SharedQueueBench uc = new SharedQueueBench(Setup.STRICT, QpType.UC);
        uc.postReceives(1, 2, 4096);
        uc.pair.loseOnce(uc.pair.a, 1);

        uc.run(0, uc.pair.a.send(7, 2048), uc.pair.a.send(8, 8));

        List<WorkCompletion> done = uc.pair.b.completions();
        assertThat(done).extracting(WorkCompletion::status).containsExactly(WcStatus.REM_INV_REQ_ERR, WcStatus.SUCCESS);
        assertThat(done.get(0).explanation()).contains("PSN 0 came in place of 16777215");
        assertThat(uc.receivers.get(0).state()).isEqualTo(QpState.RTS);
    }

    @Test
    void ucMessageIsDroppedIfTheOneItDisplacedOverranTheCompletionQueue() {
        SharedQueueBench uc = new SharedQueueBench(Setup.STRICT.cqCapacity(1), QpType.UC);
        uc.postReceives(1, 3, 4096);
        uc.pair.loseOnce(uc.pair.a, 2);
        MemoryRegion source = uc.pair.a.region;

        uc.run(0, SendWr.send(1), SendWr.send(2, source.sge(0, 2048)), SendWr.send(3, source.sge(0, 2048)));

        assertThat(uc.receivers.get(0).state()).isEqualTo(QpState.ERR);
        assertThat(uc.pair.b.counter(Counter.DROP_BROKEN_MESSAGE)).isEqualTo(1);
    }
}
