package io.jrxe.engine.provider;

import static io.jrxe.engine.kit.Refusals.assertRefused;
import static io.jrxe.verbs.QpChange.settings;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.engine.core.memory.BufferMemory;
import io.jrxe.engine.core.queue.ForeignReceives;
import io.jrxe.engine.fault.FaultRule;
import io.jrxe.engine.kit.Pair;
import io.jrxe.engine.kit.Setup;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.CompletionChannel;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.RecvWr;
import io.jrxe.verbs.RemoteAddress;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.SharedReceiveQueue;
import io.jrxe.verbs.WcStatus;
import io.jrxe.verbs.XrcDomain;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;

/** The queues of both ends are lists here, as they would be rings in another process. */
class ProviderTest {
    private static final class Receives implements ForeignReceives {
        final List<RecvWr> posted = new ArrayList<>();

        @Override
        public int available() {
            return posted.size();
        }

        @Override
        public RecvWr peek(int index) {
            return posted.get(index);
        }

        @Override
        public void remove() {
            posted.remove(0);
        }
    }

    private final Pair pair = new Pair(Setup.STRICT);
    private final Provider a = Provider.of(pair.a.device);
    private final Provider b = Provider.of(pair.b.device);
    private final List<String> atA = new ArrayList<>();
    private final List<String> atB = new ArrayList<>();
    private final Receives receives = new Receives();

    ProviderTest() {
        a.exclusively(() -> {
            a.attach(pair.a.cq, done -> atA.add(done.wrId() + " " + done.status()));
            a.attach(pair.a.qp, new ForeignSends() {
                @Override
                public int capacity() {
                    return 31;
                }

                @Override
                public void onRetired() {
                    atA.add("retired");
                }

                @Override
                public void onFailed() {
                    atA.add("failed");
                }
            });
        });
        b.exclusively(() -> {
            b.attach(pair.b.cq, done -> atB.add(done.wrId() + " " + done.status()));
            b.attach(pair.b.qp, receives);
        });
    }

    @Test
    void aSlotIsFreedBeforeItsCompletionAndReceivesNeedNoDoorbell() {
        pair.connect(settings(), settings());
        post(pair.a.qp, SendWr.send(1, pair.a.region.sge(0, 8)), pair.a.send(2, 3000));
        pair.fabric.advance(Duration.ofMillis(2));
        assertThat(atA).isEmpty();

        receives.posted.addAll(List.of(receive(10), receive(11)));
        pair.run();
        assertThat(atA).containsExactly("retired", "retired", "2 SUCCESS");
        assertThat(atB).containsExactly("10 SUCCESS", "11 SUCCESS");
        assertThat(pair.b.bytes(0, 3000)).isEqualTo(pair.a.bytes(0, 3000));
        assertThat(pair.a.cq.poll()).isEmpty();
    }

    @Test
    void aMalformedRequestFailsInItsTurn() {
        pair.connect(settings(), settings());
        a.exclusively(() -> {
            a.beginSends(pair.a.qp);
            a.postSend(pair.a.qp, pair.a.write(1, 8));
            a.postFailing(pair.a.qp, 2, WcStatus.LOC_QP_OP_ERR, "its opcode is unknown");
            a.postSend(pair.a.qp, pair.a.write(3, 8));
        });
        pair.run();

        assertThat(atA)
                .containsExactly(
                        "retired", "1 SUCCESS", "retired", "2 LOC_QP_OP_ERR", "retired", "3 WR_FLUSH_ERR", "failed");
        assertThat(pair.a.sent.lines()).containsExactly("WRITE_ONLY 0");
    }

    @Test
    void beginningSendsRefusesWhatAPostWould() {
        assertRefused(() -> post(pair.a.qp), Errno.EINVAL, "RESET");
        pair.connect(settings(), settings());
        a.exclusively(() -> assertThat(a.mayRefuseSends()).isFalse());
        pair.a.device.inject(FaultRule.parse("fail:call=post_send,errno=ENOMEM,nth=2"));
        a.exclusively(() -> assertThat(a.mayRefuseSends()).isTrue());

        post(pair.a.qp, pair.a.write(1, 8), pair.a.write(2, 8));
        assertRefused(() -> post(pair.a.qp), Errno.ENOMEM);
    }

    @Test
    void errorFlushesForeignReceivesAndResetDiscardsThem() {
        pair.connect(settings(), settings());
        receives.posted.add(receive(10));
        pair.b.qp.modify(QpChange.to(QpState.ERR));
        receives.posted.add(receive(11));
        b.exclusively(() -> b.flushReceives(pair.b.qp));
        receives.posted.add(receive(12));
        pair.b.qp.modify(QpChange.to(QpState.RESET));

        assertThat(atB).containsExactly("10 WR_FLUSH_ERR", "11 WR_FLUSH_ERR");
        assertThat(receives.posted).isEmpty();
    }

    @Test
    void aFullForeignQueueOverrunsAndTheWatcherHearsOfIt() {
        pair.connect(settings(), settings());
        List<BooleanSupplier> unread = new ArrayList<>();
        b.exclusively(() -> {
            b.attach(pair.b.cq, done -> false);
            unread.add(b.watchAsyncEvents(() -> atB.add("event")));
        });
        receives.posted.add(receive(10));
        post(pair.a.qp, pair.a.send(1, 8));
        pair.run();

        assertThat(atB).containsExactly("event", "event");
        b.exclusively(() -> assertThat(unread.get(0).getAsBoolean()).isTrue());
        assertThat(pair.b.events()).containsExactly(AsyncEvent.Type.CQ_ERR, AsyncEvent.Type.QP_FATAL);
        b.exclusively(() -> assertThat(unread.get(0).getAsBoolean()).isFalse());
    }

    @Test
    void foreignMemoryHasTheAddressThatItsOwnerGives() {
        pair.connect(settings(), settings());
        ByteBuffer memory = ByteBuffer.allocate(64);
        List<MemoryRegion> region = new ArrayList<>();
        b.exclusively(() -> region.add(
                b.register(pair.b.pd, new BufferMemory(memory), "process", 0, 0x7F00_0000_0000L, Access.all())));
        post(
                pair.a.qp,
                SendWr.write(
                        1, new RemoteAddress(0x7F00_0000_0008L, region.get(0).rkey()), pair.a.region.sge(0, 8)));
        pair.run();

        assertThat(memory.getLong(8)).isEqualTo(pair.a.memory.getLong(0));
    }

    @Test
    void xrcWorksOnForeignQueues() {
        XrcDomain domain = pair.b.device.openXrcd();
        CompletionChannel channel = pair.b.device.createCompletionChannel();
        CompletionQueue cq = pair.b.device.createCq(4, channel);
        SharedReceiveQueue srq = domain.createSrq(pair.b.pd, cq, 4, 1);
        QueuePair target = domain.createTarget();
        QueuePair initiator = pair.a.pd.createQp(QpInit.xrcSend(pair.a.cq));
        b.exclusively(() -> {
            b.attach(srq, receives);
            b.attach(cq, done -> atB.add(done.wrId() + " through " + done.qpNumber()));
            b.watch(channel, () -> atB.add("notified"));
            assertRefused(() -> b.beginSends(target), Errno.EINVAL, "XRC target");
        });
        initiator.connect(target.endpoint());
        target.connect(initiator.endpoint());
        cq.requestNotify(false);
        receives.posted.add(receive(10));

        assertRefused(() -> post(initiator, pair.a.send(1, 8)), Errno.EINVAL, "remote SRQ");
        post(initiator, pair.a.send(1, 5000).toSrq(srq.srqNumber()));
        a.exclusively(() -> a.postFailing(initiator, 2, WcStatus.LOC_QP_OP_ERR, "it names no SRQ"));
        pair.run();
        assertThat(atA).containsExactly("1 SUCCESS", "2 LOC_QP_OP_ERR");
        assertThat(atB).containsExactly("10 through " + target.qpNumber(), "notified");
    }

    private RecvWr receive(long wrId) {
        return RecvWr.of(wrId, pair.b.region.sge());
    }

    private void post(QueuePair qp, SendWr... requests) {
        a.exclusively(() -> {
            a.beginSends(qp);
            List.of(requests).forEach(request -> a.postSend(qp, request));
        });
    }
}
