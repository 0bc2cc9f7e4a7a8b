package io.jrxe.lab.simulation;

import io.jrxe.engine.provider.Provider;
import io.jrxe.lab.Flow;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Limit;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.RecvWr;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.Sge;
import io.jrxe.verbs.WorkCompletion;
import java.util.function.BiConsumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** One pair of a flow's QPs. */
final class Connection {
    /** ECN-capable, as an adapter's packets are whether or not it slows down for marks. */
    private static final int ECT_0 = 2;

    private static final int USUAL_READ_DEPTH = 16;

    /** Counts that only grow. */
    record Totals(long bytes, long retransmits, long cnps) {
        static final Totals ZERO = new Totals(0, 0, 0);

        Totals plus(Totals other) {
            return new Totals(bytes + other.bytes, retransmits + other.retransmits, cnps + other.cnps);
        }
    }

    private final Flow flow;
    private final Endpoint asking;
    private final Endpoint answering;
    private final QueuePair requester;
    private final QueuePair responder;
    private final int mtu;
    private final long firstPacket;
    private long postedBytes;

    Connection(Flow flow, Endpoint from, Endpoint to, int depth, BiConsumer<Connection, WorkCompletion> onCompletion) {
        this.flow = flow;
        this.asking = flow.operation() == Flow.Operation.READ ? to : from;
        this.answering = flow.operation() == Flow.Operation.READ ? from : to;
        this.requester = asking.pd()
                .createQp(QpInit.rc(asking.createCq(completion -> {
                            onCompletion.accept(this, completion);
                            return true;
                        }))
                        .maxSendWr(depth)
                        .signalAll());
        this.responder = answering
                .pd()
                .createQp(QpInit.rc(answering.createCq(completion -> true)).maxRecvWr(depth));
        connect(requester, responder);
        connect(responder, requester);
        this.mtu = requester.endpoint().mtu().min(responder.endpoint().mtu()).bytes();
        this.firstPacket = packetsInOrder();
    }

    /** Only a connection's last message may be shorter than the flow's size. */
    void post(int length) {
        postedBytes += length;
        Sge local = asking.region().sge(0, length);
        if (flow.operation() == Flow.Operation.SEND) {
            responder.postRecv(RecvWr.of(0, answering.region().sge(0, length)));
        }
        requester.postSend(
                switch (flow.operation()) {
                    case WRITE -> SendWr.write(0, answering.region().remote(), local);
                    case READ -> SendWr.read(0, answering.region().remote(), local);
                    case SEND -> SendWr.send(0, local);
                });
    }

    /** Payload is counted by the packet, as whole messages would be too coarse a measure of a slow flow. */
    Totals totals() {
        long packets = packetsInOrder() - firstPacket;
        int packetsPerMessage = (flow.size() + mtu - 1) / mtu;
        long bytes = packets / packetsPerMessage * flow.size() + packets % packetsPerMessage * mtu;
        Provider.Progress asked = asking.provider().progressOf(requester);
        Provider.Progress answered = answering.provider().progressOf(responder);
        return new Totals(Math.min(bytes, postedBytes), asked.retransmits(), asked.cnps() + answered.cnps());
    }

    private long packetsInOrder() {
        return flow.operation() == Flow.Operation.READ
                ? asking.provider().progressOf(requester).oldestUnacknowledged()
                : answering.provider().progressOf(responder).expected();
    }

    /** Unlike adapters must agree on it, as an application's two ends would. */
    private int readDepth() {
        return (int) Stream.of(asking, answering)
                .flatMapToLong(end -> LongStream.of(
                        end.provider().limit(Limit.MAX_QP_RD_ATOM),
                        end.provider().limit(Limit.MAX_QP_INIT_RD_ATOM)))
                .reduce(USUAL_READ_DEPTH, Math::min);
    }

    private void connect(QueuePair qp, QueuePair peer) {
        AddressVector way = peer.endpoint().address().trafficClass(flow.priority() << 5 | ECT_0);
        qp.connect(
                peer.endpoint(),
                QpChange.settings().addressVector(way).timeout(flow.timeout()).maxRdAtomic(readDepth()));
    }
}
