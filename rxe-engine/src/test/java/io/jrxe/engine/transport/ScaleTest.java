package io.jrxe.engine.transport;

import static io.jrxe.verbs.QpChange.settings;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.jrxe.engine.DeviceOptions;
import io.jrxe.engine.IcrcMode;
import io.jrxe.engine.LinkOptions;
import io.jrxe.engine.fault.FaultRule;
import io.jrxe.engine.fault.InjectedFault;
import io.jrxe.engine.kit.End;
import io.jrxe.engine.kit.Pair;
import io.jrxe.engine.kit.Setup;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.CompletionCursor;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.RecvWr;
import io.jrxe.verbs.RemoteAddress;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.Sge;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The largest messages, and the cost of a packet. */
@Tag("slow")
class ScaleTest {
    private static final int PIECE = 1 << 16;
    private static final long TWO_GIB = 1L << 31;

    /** Few packets in flight and no check of their ICRCs, which makes each cheaper to simulate. */
    private static final Setup QUICK = Setup.STRICT
            .device(DeviceOptions.defaults().icrc(IcrcMode.OFF))
            .link(LinkOptions.defaults().delay(Duration.ZERO));

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void twoGibibytesMoveInOneMessage(boolean read) {
        Pair pair = untraced(QUICK, Mtu.MTU_4096);
        RemoteAddress remote = twoGib(pair.b).remote();
        Sge local = twoGib(pair.a).sge();

        pair.run((read ? SendWr.read(1, remote, local) : SendWr.write(1, remote, local)).signaled());

        assertMoved(pair, 1 << 19);
        assertThat((read ? pair.b : pair.a).counter(Counter.SENT_PKTS)).isEqualTo(1 << 19);
    }

    @Test
    void aReadOfHalfOfAllPsnsSurvivesTheLossOfItsFirstResponse() {
        Pair pair = untraced(QUICK, Mtu.MTU_256);
        InjectedFault loss = pair.b.device.inject(FaultRule.drop().nth(1));
        pair.a.post(
                SendWr.read(1, twoGib(pair.b).remote(), twoGib(pair.a).sge()).signaled());
        pair.fabric.advance(Duration.ofMillis(1));
        loss.close();

        pair.run();

        assertMoved(pair, 1 << 23);
        assertThat(pair.b.counter(Counter.DUPLICATE_REQUEST)).isEqualTo(1);
    }

    @Test
    void aPacketAllocatesNothingInSteadyState() {
        Pair pair = untraced(Setup.STRICT.cqCapacity(1024), Mtu.MTU_1024);
        SendWr[] work = {pair.a.send(1, 3000), pair.a.write(2, 3000), pair.a.read(3, 3000), pair.a.fetchAdd(4, 1)};
        RecvWr receive = RecvWr.of(9, pair.b.region.sge());
        CompletionCursor sent = pair.a.cq.cursor();
        CompletionCursor received = pair.b.cq.cursor();
        Runnable rounds = () -> {
            for (int round = 0; round < 5000; round++) {
                pair.b.qp.postRecv(receive);
                for (SendWr request : work) {
                    pair.a.qp.postSend(request);
                }
                // Each poll moves time on, so this bound is never reached while the work goes well.
                for (int polls = 0, done = 0; done < work.length && polls < 1000; polls++) {
                    done += sent.next() ? 1 : 0;
                }
                received.next();
            }
        };
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        rounds.run();
        long packetsBefore = packets(pair);
        long bytesBefore = threads.getCurrentThreadAllocatedBytes();

        rounds.run();

        long bytes = threads.getCurrentThreadAllocatedBytes() - bytesBefore;
        assertThat(pair.b.counter(Counter.RDMA_RECVS)).isEqualTo(10_000);
        // The smallest object has 16 bytes, so one for each round of 14 packets would break this.
        assertThat(bytes).isLessThan(packets(pair) - packetsBefore);
    }

    private static long packets(Pair pair) {
        return pair.a.counter(Counter.SENT_PKTS) + pair.b.counter(Counter.SENT_PKTS);
    }

    private static Pair untraced(Setup setup, Mtu mtu) {
        Pair pair = Pair.connected(setup, settings().pathMtu(mtu), settings().pathMtu(mtu));
        pair.a.stopTracing();
        pair.b.stopTracing();
        return pair;
    }

    /** The first and last pieces are the halves of the end's memory. All between them are one buffer. */
    private static MemoryRegion twoGib(End end) {
        List<ByteBuffer> pieces =
                new ArrayList<>(Collections.nCopies((int) (TWO_GIB / PIECE), ByteBuffer.allocate(PIECE)));
        pieces.set(0, end.memory.slice(0, PIECE));
        pieces.set(pieces.size() - 1, end.memory.slice(PIECE, PIECE));
        return end.pd.regMr(pieces, Access.all());
    }

    private static void assertMoved(Pair pair, int psns) {
        assertThat(pair.a.cq.poll().orElseThrow().orThrow().byteLength()).isEqualTo(TWO_GIB);
        assertThat(pair.a.memory).isEqualTo(pair.b.memory);
        assertThat(pair.b.qp.query().rqPsn()).isEqualTo(pair.setup.psn(psns));
    }
}
