package io.jrxe.properties.cm;

import io.jrxe.engine.fault.FaultRule;
import io.jrxe.wire.cm.CmView;
import java.time.Duration;
import java.util.List;

/** Devices that all listen, the connections that they attempt, and what befalls their CM messages. Times are in ticks. */
record CmWorld(long seed, List<Host> hosts, List<Attempt> attempts, List<Fault> faults) {
    static final Duration TICK = Duration.ofNanos(100_000);
    static final int NEVER = -1;

    record Host(int backlog, int stopsListeningAt, int removedAt) {}

    /** Hosts are counted modulo their number, and may connect to themselves. */
    record Attempt(
            int from,
            int to,
            int startsAt,
            int cmRetries,
            int retryCount,
            Answer answer,
            Plan connector,
            Plan acceptor) {}

    enum Answer {
        ACCEPT,
        REJECT,
        CLOSE,
        NONE
    }

    /**
     * One application. Its times count from when it gets its id. It disconnects as soon after its time as it may.
     *
     * @param thinksFor the wait before it answers a request, a response or a disconnect
     */
    record Plan(boolean ownQp, int ird, int ord, int rnrRetry, int thinksFor, int disconnectsAt, int closesAt) {}

    enum Harm {
        DROP,
        DUPLICATE,
        SWAP,
        DELAY
    }

    /** Strikes {@code burst} CM messages in a row, counted over the whole fabric from 0. */
    record Fault(Harm harm, int first, int burst, int delay) {
        FaultRule rule() {
            FaultRule action = switch (harm) {
                case DROP -> FaultRule.drop();
                case DUPLICATE -> FaultRule.duplicate();
                case SWAP -> FaultRule.reorder();
                case DELAY -> FaultRule.delay(TICK.multipliedBy(delay));
            };
            return action.qp(CmView.QP_NUMBER).nth(first + 1L).burst(burst);
        }
    }
}
