package io.jrxe.engine.transport;

import io.jrxe.engine.kit.Pair;
import io.jrxe.engine.kit.Setup;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.RecvWr;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.SharedReceiveQueue;
import java.util.ArrayList;
import java.util.List;

/** Two connections from A to B, whose QPs at B share a receive queue of eight. */
final class SharedQueueBench {
    final Pair pair;
    final SharedReceiveQueue srq;
    final List<QueuePair> senders = new ArrayList<>();
    final List<QueuePair> receivers = new ArrayList<>();

    SharedQueueBench(Setup setup, QpType type) {
        pair = new Pair(setup);
        srq = pair.b.pd.createSrq(8, 2);
        for (int i = 0; i < 2; i++) {
            senders.add(pair.a.pd.createQp(QpInit.of(type, pair.a.cq, pair.a.cq)));
            receivers.add(
                    pair.b.pd.createQp(QpInit.of(type, pair.b.cq, pair.b.cq).srq(srq)));
            connect(setup, senders.get(i), receivers.get(i));
        }
    }

    static void connect(Setup setup, QueuePair one, QueuePair other) {
        QpChange settings = QpChange.settings()
                .sqPsn(setup.firstPsn())
                .rqPsn(setup.firstPsn())
                .pathMtu(Mtu.MTU_1024);
        one.connect(other.endpoint(), settings);
        other.connect(one.endpoint(), settings);
    }

    void postReceives(long firstWrId, int count, int length) {
        for (int i = 0; i < count; i++) {
            srq.postRecv(RecvWr.of(firstWrId + i, pair.b.region.sge(0, length)));
        }
    }

    void run(int connection, SendWr... requests) {
        senders.get(connection).postSend(List.of(requests));
        pair.run();
    }
}
