package io.jrxe.engine.transport;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.engine.Profile;
import io.jrxe.engine.kit.End;
import io.jrxe.engine.kit.Pair;
import io.jrxe.engine.kit.RawPacket;
import io.jrxe.engine.kit.RawPeer;
import io.jrxe.engine.kit.Setup;
import io.jrxe.engine.trace.TraceEvent;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.MemoryWindow;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.WcOpcode;
import io.jrxe.verbs.WorkCompletion;
import io.jrxe.wire.Syndrome;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Binds and invalidations among work that goes on the wire. Here B makes the requests. */
class LocalWorkTest {
    private final WindowBench bench = new WindowBench(Setup.STRICT);
    private final Pair pair = bench.pair;
    private final End b = bench.b;

    @Test
    void localWorkTakesNoPsnAndCompletesInItsTurn() {
        b.post(b.write(1, 8), bench.bind(2), b.read(3, 8), bench.invalidate(4), b.write(5, 8));
        pair.run();

        assertThat(b.sent.lines()).containsExactly("WRITE_ONLY 0", "READ_REQUEST 1", "WRITE_ONLY 2");
        assertThat(b.completions())
                .extracting(WorkCompletion::opcode)
                .containsExactly(
                        WcOpcode.RDMA_WRITE,
                        WcOpcode.BIND_MW,
                        WcOpcode.RDMA_READ,
                        WcOpcode.LOCAL_INV,
                        WcOpcode.RDMA_WRITE);
        assertThat(b.counter(Counter.RDMA_SENDS)).isZero();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void goingBackDoesNotBindAgain(int lost) {
        pair.loseOnce(b, lost);

        assertThat(bench.runAtB(b.write(1, 8), bench.bind(2), b.write(3, 8)))
                .containsExactly("1 SUCCESS", "2 SUCCESS", "3 SUCCESS");

        assertThat(b.traced(TraceEvent.StepTaken.class))
                .filteredOn(step -> step.toString().contains("EXECUTE_LOCALLY"))
                .hasSize(1);
    }

    @Test
    void bindRunsAtOnceButCompletesAfterAnRnrWait() {
        b.post(b.send(1, 8), bench.bind(2));
        pair.fabric.advance(Duration.ofMillis(2));
        assertThat(bench.window.isBound()).isTrue();
        assertThat(b.outcomes()).isEmpty();

        bench.a.postReceives(9, 1, 8);

        assertThat(bench.runAtB()).containsExactly("1 SUCCESS", "2 SUCCESS");
    }

    @ParameterizedTest
    @CsvSource({"STRICT, false, false", "STRICT, true, true", "LINUX, false, true"})
    void invalidationWaitsForAllEarlierWorkIfFencedAndAlwaysOnLinux(Profile profile, boolean fenced, boolean waits) {
        WindowBench own = new WindowBench(Setup.STRICT.profile(profile));
        own.open();
        own.pair.loseOnce(own.b, 0);

        own.b.post(own.b.write(1, 8), fenced ? own.invalidate(2).fenced() : own.invalidate(2));
        own.pair.fabric.advance(RawPeer.STEP);

        assertThat(own.window.isBound()).isEqualTo(waits);
        assertThat(own.runAtB()).containsExactly("1 SUCCESS", "2 SUCCESS");
        assertThat(own.window.isBound()).isFalse();
    }

    @Test
    void fencedBindWaitsForAnEarlierRead() {
        pair.loseOnce(b, 0);

        b.post(b.read(1, 8), bench.bind(2).fenced());
        pair.fabric.advance(RawPeer.STEP);

        assertThat(bench.window.isBound()).isFalse();
        assertThat(bench.runAtB()).containsExactly("1 SUCCESS", "2 SUCCESS");
    }

    @Test
    void failedBindStopsTheQueueAndIsReportedAfterEarlierWork() {
        pair.loseOnce(b, 0);

        assertThat(bench.runAtB(b.write(1, 8), bench.bind(2), bench.bind(3), b.write(4, 8)))
                .containsExactly("1 SUCCESS", "2 SUCCESS", "3 MW_BIND_ERR", "4 WR_FLUSH_ERR");

        assertThat(b.sent.lines()).containsExactly("WRITE_ONLY 0", "WRITE_ONLY 0");
    }

    @Test
    void sqdHoldsLocalWorkThatHasNotBegunAndDrainsTheRest() {
        pair.loseOnce(b, 0);
        b.post(b.write(1, 8), bench.bind(2));
        pair.fabric.advance(RawPeer.STEP);
        b.qp.modify(QpChange.to(QpState.SQD).notifyWhenDrained());

        assertThat(bench.runAtB(bench.invalidate(3))).containsExactly("1 SUCCESS", "2 SUCCESS");
        assertThat(b.events()).containsExactly(AsyncEvent.Type.SQ_DRAINED);
        assertThat(bench.window.isBound()).isTrue();

        b.qp.modify(QpChange.to(QpState.RTS));
        assertThat(bench.runAtB()).containsExactly("3 SUCCESS");
    }

    @Test
    void bindPostedInErrIsFlushedWithoutRunning() {
        b.qp.modify(QpChange.to(QpState.ERR));

        assertThat(bench.runAtB(bench.bind(1))).containsExactly("1 WR_FLUSH_ERR");
        assertThat(bench.window.isBound()).isFalse();
    }

    @Test
    void failedBindOnUcLeadsToSqeAndWorkGoesOnAfterIt() {
        WindowBench uc = new WindowBench(Setup.STRICT.type(QpType.UC));
        assertThat(uc.runAtB(uc.bind(1), uc.bind(2), uc.invalidate(3)))
                .containsExactly("1 SUCCESS", "2 MW_BIND_ERR", "3 WR_FLUSH_ERR");

        uc.b.qp.modify(QpChange.to(QpState.RTS));

        assertThat(uc.runAtB(uc.invalidate(4), uc.b.write(5, 8))).containsExactly("4 SUCCESS", "5 SUCCESS");
    }

    @Test
    void localWorkIsNoMessageForTheMsnAndNeedsNoCredit() {
        RawPeer peer = RawPeer.connected();
        End end = peer.end;
        int key = end.pd.allocMw(MemoryWindow.Type.TYPE_2).rkey();
        SendWr local = SendWr.localInvalidate(0, key);
        peer.post(end.send(1, 8), local, end.send(2, 8), local, end.send(3, 8));
        // The MSN covers two SENDs, so two credits reach to the fourth.
        peer.send(RawPacket.ack(0).aeth(Syndrome.ack(2), 2));

        assertThat(peer.post(end.send(4, 8), end.send(5, 8), local, end.send(6, 8)))
                .containsExactly("SEND_ONLY 3", "SEND_ONLY 4");
        assertThat(end.traced(TraceEvent.StepTaken.class))
                .filteredOn(step -> step.toString().contains("EXECUTE_LOCALLY"))
                .hasSize(3);
        assertThat(peer.send(RawPacket.ack(4).aeth(Syndrome.ack(0), 5))).containsExactly("SEND_ONLY 5");
    }
}
