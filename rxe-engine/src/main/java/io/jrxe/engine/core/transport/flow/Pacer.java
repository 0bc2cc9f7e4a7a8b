package io.jrxe.engine.core.transport.flow;

import io.jrxe.engine.core.Timeline;
import io.jrxe.engine.core.transport.qp.Qp;

/**
 * Spreads out packets that no {@link PeerWindow} can limit, because nothing acknowledges them: UC and UD requests, and
 * the responses to a READ that is larger than a window.
 *
 * <p>The only sign that responses came too fast is a duplicate request. The gap between bursts doubles at that, and else
 * shrinks. Once the gap is at its longest, the bursts halve instead. UC and UD get no sign, and keep the first pace.
 */
public final class Pacer {
    private static final long SHORTEST_GAP_NANOS = 20_000;
    private static final long LONGEST_GAP_NANOS = 8_000_000;
    private static final int SMALLEST_BURST_PACKETS = 32;

    private final Qp qp;
    private final long windowSize;
    private final Timeline.Timer pause;
    private long gapNanos = 1_000_000;
    private long burstStart = Long.MIN_VALUE;
    private long burst;
    private long leftInBurst;

    public Pacer(Qp qp, long windowSize) {
        this.qp = qp;
        this.windowSize = windowSize;
        this.burst = largestBurst();
        this.pause = qp.newTimer(qp::schedule);
    }

    /** Whether one more packet of a response with this many may leave now. */
    public boolean admitsResponse(int packets) {
        return !isPaced(packets) || admits(qp.mtu());
    }

    /** Whether a packet with this payload may leave now. If not, the QP is scheduled when it may. */
    public boolean admits(long payloadLength) {
        if (leftInBurst <= 0) {
            long now = qp.now();
            if (now < burstStart + gapNanos) {
                pause.startAt(burstStart + gapNanos);
                return false;
            }
            burstStart = now;
            leftInBurst = burst;
            if (qp.isReliable()) {
                speedUp();
            }
        }
        leftInBurst -= PeerWindow.cost(payloadLength);
        return true;
    }

    /** A response with this many packets has been asked for again. */
    public void onLoss(int packets) {
        if (!isPaced(packets)) {
            return;
        }
        if (2 * gapNanos > LONGEST_GAP_NANOS) {
            burst = Math.min(burst, Math.max(SMALLEST_BURST_PACKETS * packetCost(), burst / 2));
        }
        gapNanos = Math.min(LONGEST_GAP_NANOS, 2 * gapNanos);
    }

    public void stop() {
        pause.stop();
    }

    private void speedUp() {
        if (burst < largestBurst()) {
            burst = Math.min(largestBurst(), burst + burst / 64);
        } else {
            gapNanos = Math.max(SHORTEST_GAP_NANOS, gapNanos - gapNanos / 64);
        }
    }

    private boolean isPaced(int packets) {
        return packets > 1 && packets * packetCost() > windowSize;
    }

    private long largestBurst() {
        return windowSize / 2;
    }

    private long packetCost() {
        return PeerWindow.cost(qp.mtu());
    }
}
