package io.jrxe.engine.core.transport;

import io.jrxe.engine.core.Timeline;

/**
 * Spreads out the responses to a READ that is larger than a {@link PeerWindow}. Nothing acknowledges responses, so the
 * only sign that they came too fast is a duplicate request. The gap between bursts doubles at that, and else shrinks.
 */
final class ReadPacer {
    private static final long SHORTEST_GAP_NANOS = 20_000;
    private static final long LONGEST_GAP_NANOS = 8_000_000;

    private final QueuePairContext qp;
    private final Timeline.Timer pause;
    private long gapNanos = 1_000_000;
    private long burstStart = Long.MIN_VALUE;
    private long leftInBurst;

    ReadPacer(QueuePairContext qp) {
        this.qp = qp;
        this.pause = qp.adapter.timeline.newTimer(qp::schedule);
    }

    /** Whether one more packet of a response with this many may leave now. */
    boolean admits(int packets) {
        long cost = PeerWindow.cost(qp.settings.mtu());
        long window = qp.adapter.windows.size();
        if (packets == 1 || packets * cost <= window) {
            return true;
        }
        if (leftInBurst <= 0) {
            long now = qp.adapter.timeline.now();
            if (now < burstStart + gapNanos) {
                pause.startAt(burstStart + gapNanos);
                return false;
            }
            burstStart = now;
            leftInBurst = window / 2;
            gapNanos = Math.max(SHORTEST_GAP_NANOS, gapNanos - gapNanos / 64);
        }
        leftInBurst -= cost;
        return true;
    }

    void onLoss() {
        gapNanos = Math.min(LONGEST_GAP_NANOS, 2 * gapNanos);
    }

    void stop() {
        pause.stop();
    }
}
