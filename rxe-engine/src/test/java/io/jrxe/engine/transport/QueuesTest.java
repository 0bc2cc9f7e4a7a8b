package io.jrxe.engine.transport;

import static io.jrxe.engine.kit.RawPacket.ack;
import static io.jrxe.engine.kit.RawPacket.nak;
import static io.jrxe.engine.kit.Refusals.assertRefused;
import static io.jrxe.verbs.QpChange.settings;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.engine.kit.End;
import io.jrxe.engine.kit.Pair;
import io.jrxe.engine.kit.RawPeer;
import io.jrxe.engine.kit.Setup;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.CompletionChannel;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.RecvWr;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.Sge;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Work queues that refuse, completion queues that overrun, and completion channels. */
class QueuesTest {
    @Test
    void aListIsPostedWholeOrNotAtAll() {
        RawPeer peer = RawPeer.connected(
                Setup.STRICT.queues(
                        init -> init.maxSendWr(2).maxRecvWr(1).maxSendSge(1).maxRecvSge(1)),
                settings());
        End end = peer.end;
        SendWr good = end.write(1, 8);
        Sge word = end.region.sge(0, 8);

        assertRefused(() -> end.post(good, good, good), Errno.ENOMEM, "max_send_wr is 2");
        assertRefused(() -> end.post(good, SendWr.send(2, word, word)), Errno.EINVAL, "2 SGEs", "max_send_sge is 1");
        assertRefused(
                () -> end.post(good, SendWr.sendInline(2, ByteBuffer.allocate(65))),
                Errno.EINVAL,
                "65",
                "max_inline_data is 64");
        assertRefused(
                () -> end.post(good, SendWr.send(2, end.region.sge(0, (1L << 31) + 1))),
                Errno.EINVAL,
                "2147483649",
                "max_msg_sz");
        assertRefused(
                () -> end.post(good, SendWr.fetchAdd(2, RawPeer.MEMORY, 1, end.region.sge(0, 4))),
                Errno.EINVAL,
                "4 B",
                "8");
        assertRefused(() -> end.qp.postRecv(List.of(RecvWr.of(3), RecvWr.of(4))), Errno.ENOMEM, "max_recv_wr is 1");
        assertRefused(() -> end.qp.postRecv(RecvWr.of(3, word, word)), Errno.EINVAL, "max_recv_sge is 1");

        assertThat(peer.send(peer.sendOnly(0, 0))).containsExactly("RNR_NAK 0");
        assertThat(peer.post(good, good)).containsExactly("WRITE_ONLY 0", "WRITE_ONLY 1");
        peer.send(ack(0));
        end.completions();
        assertThat(peer.post(good)).containsExactly("WRITE_ONLY 2");
    }

    @Test
    void aReceiveThatOverrunsItsQueueIsNeitherAcknowledgedNorNaked() {
        RawPeer peer = RawPeer.connected(Setup.STRICT.cqCapacity(2), settings());
        peer.end.postReceives(1, 4, 8);

        assertThat(peer.send(peer.sendOnly(0, 8), peer.sendOnly(1, 8), peer.sendOnly(2, 8)))
                .containsExactly("ACK 1");
        assertThat(peer.end.qp.query().rqPsn()).isEqualTo(peer.setup.psn(2));

        assertOverrun(peer.end);
    }

    @Test
    void aSendThatOverrunsItsQueueFailsTheQp() {
        RawPeer peer = RawPeer.connected(Setup.STRICT.cqCapacity(2), settings());
        IntStream.rangeClosed(1, 5).forEach(wrId -> peer.post(peer.end.write(wrId, 8)));

        assertThat(peer.send(nak(4, 0x60))).isEmpty();

        assertOverrun(peer.end);
    }

    @Test
    void aChannelFiresOnceForEachRequestAndOnlyForLaterCompletions() {
        Notified queue = new Notified();
        queue.receive(false);
        queue.cq.requestNotify(false);
        assertThat(queue.fired()).isFalse();

        queue.receive(false);
        queue.receive(false);

        assertThat(queue.fired()).isTrue();
        assertThat(queue.fired()).isFalse();
    }

    @Test
    void solicitedOnlyWaitsForTheSolicitedBitOrAFailure() {
        Notified queue = new Notified();
        queue.cq.requestNotify(true);
        queue.receive(false);
        assertThat(queue.fired()).isFalse();
        queue.receive(true);
        assertThat(queue.fired()).isTrue();

        queue.cq.requestNotify(true);
        queue.qp.postRecv(RecvWr.of(0));
        queue.qp.modify(QpChange.to(QpState.ERR));
        assertThat(queue.fired()).isTrue();
    }

    private static void assertOverrun(End end) {
        assertThat(end.events()).containsExactly(AsyncEvent.Type.CQ_ERR, AsyncEvent.Type.QP_FATAL);
        assertThat(end.qp.state()).isEqualTo(QpState.ERR);
        assertThat(end.outcomes()).containsExactly("1 SUCCESS", "2 SUCCESS");
        assertRefused(end.cq::poll, Errno.EOVERFLOW);
    }

    /** A QP whose completion queue has a channel. */
    private static final class Notified {
        final Pair pair = new Pair(Setup.STRICT);
        final CompletionChannel channel = pair.b.device.createCompletionChannel();
        final CompletionQueue cq = pair.b.device.createCq(32, channel);
        final QueuePair qp = pair.b.pd.createQp(QpInit.rc(cq));

        Notified() {
            qp.connect(pair.a.qp.endpoint());
            pair.a.qp.connect(qp.endpoint());
        }

        void receive(boolean solicited) {
            qp.postRecv(RecvWr.of(0));
            pair.run(solicited ? SendWr.send(0).solicited() : SendWr.send(0));
        }

        boolean fired() {
            return channel.getCqEvent(Duration.ZERO).equals(Optional.of(cq));
        }
    }
}
