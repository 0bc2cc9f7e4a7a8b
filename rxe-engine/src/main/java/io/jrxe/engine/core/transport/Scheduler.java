package io.jrxe.engine.core.transport;

import io.jrxe.engine.core.Packet;
import io.jrxe.engine.core.transport.qp.Qp;
import java.util.ArrayDeque;

/** Chooses who sends next. Only QPs with something to send are visited, in turns: idle ones cost nothing, and none starves. */
final class Scheduler {
    /** Packets that no QP will be asked for. They go first. */
    private final ArrayDeque<Packet> readyMade = new ArrayDeque<>();

    private final ArrayDeque<QueuePairContext> ready = new ArrayDeque<>();

    /** QPs whose turn came while their priority was paused. */
    private final ArrayDeque<QueuePairContext> parked = new ArrayDeque<>(0);

    private final Environment environment;
    private int pausedPriorities;
    private int sentThisTurn;

    Scheduler(Environment environment) {
        this.environment = environment;
    }

    void schedule(QueuePairContext qp) {
        if (!qp.scheduled) {
            qp.scheduled = true;
            ready.addLast(qp);
            environment.onOutputReady();
        }
    }

    void add(Packet packet) {
        readyMade.addLast(packet);
        environment.onOutputReady();
    }

    void pause(int priorities) {
        boolean resumes = (pausedPriorities & ~priorities) != 0;
        pausedPriorities = priorities;
        if (resumes && !parked.isEmpty()) {
            // The QP whose turn the pause cut short goes last, or short gaps between pauses would serve it alone.
            parked.addLast(parked.removeFirst());
            ready.addAll(parked);
            parked.clear();
            environment.onOutputReady();
        }
    }

    /** Builds the next packet, if there is one to send now. */
    boolean next(Packet packet) {
        if (!readyMade.isEmpty()) {
            packet.copyFrom(readyMade.removeFirst());
            return true;
        }
        while (!ready.isEmpty()) {
            QueuePairContext qp = ready.getFirst();
            if (sentThisTurn == Qp.PACKETS_PER_TURN) {
                ready.addLast(ready.removeFirst());
            } else if (pausedPriorities != 0 && (pausedPriorities & 1 << qp.route.priority()) != 0) {
                parked.addLast(ready.removeFirst());
            } else if (qp.arbiter.transmit(packet)
                    && !qp.silenced) { // building it may be what shows that the owner is gone
                sentThisTurn++;
                return true;
            } else {
                ready.removeFirst().scheduled = false;
            }
            sentThisTurn = 0;
        }
        // A QP that failed just now may have left an ACK behind.
        return !readyMade.isEmpty() && next(packet);
    }

    int readyMadeCount() {
        return readyMade.size();
    }

    boolean isIdle() {
        return ready.isEmpty() && readyMade.isEmpty();
    }

    boolean hasOnlyAnAck() {
        return readyMade.isEmpty()
                && ready.size() == 1
                && ready.getFirst().arbiter.hasOnlyAnAck();
    }
}
