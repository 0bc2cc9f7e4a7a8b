package io.jrxe.cli.pingpong;

import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.QpEndpoint;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.RecvWr;
import io.jrxe.verbs.SendWr;

/** What differs between the stock pingpong programs: how the QP is made and connected, and how work is posted. */
interface Transport {
    /** The values of {@code --type}. */
    enum Type {
        RC
    }

    static Transport create(Type type, ProtectionDomain pd, CompletionQueue cq, int receiveDepth) {
        return switch (type) {
            case RC -> new Connected(pd, QpInit.rc(cq), receiveDepth);
        };
    }

    QpEndpoint endpoint();

    void connect(QpEndpoint peer, QpChange settings);

    void postSend(SendWr request);

    void postReceive(RecvWr request);

    /** A QP with one peer and its own receive queue. */
    final class Connected implements Transport {
        private final QueuePair qp;

        private Connected(ProtectionDomain pd, QpInit init, int receiveDepth) {
            qp = pd.createQp(init.maxSendWr(1)
                    .maxRecvWr(receiveDepth)
                    .maxSendSge(1)
                    .maxRecvSge(1)
                    .maxInlineData(0));
            qp.modify(QpChange.init());
        }

        @Override
        public QpEndpoint endpoint() {
            return qp.endpoint();
        }

        @Override
        public void connect(QpEndpoint peer, QpChange settings) {
            qp.connect(peer, settings);
        }

        @Override
        public void postSend(SendWr request) {
            qp.postSend(request);
        }

        @Override
        public void postReceive(RecvWr request) {
            qp.postRecv(request);
        }
    }
}
