package io.jrxe.analyzer.transport.state;

import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.summary.TimeSplit;
import io.jrxe.analyzer.summary.Timeline;
import java.util.List;

/** Charges the time between each two packets of a flow to one cause. */
public final class TimeLedger {
    /** What the flow was doing during a silence. */
    public enum Doing {
        RECOVERING,
        WAITING_FOR_A_RECEIVE,
        WAITING_FOR_AN_ANSWER,
        IN_MID_MESSAGE,
        BETWEEN_MESSAGES
    }

    /** A silence this many times the usual one is a standstill. */
    private static final int UNUSUAL = 4;

    /** That of a 1 Gbit/s link. */
    private static final long SLOWEST_NANOS_PER_BYTE = 8;

    private final Pauses pauses;
    private int priority = -1;
    private long startNanos;
    private long latestNanos;
    private long latestFrame;
    private long pausedAtLatest;
    private long usualGap;
    private long shortestGap = Long.MAX_VALUE;
    private long latestPayloadNanos = Long.MIN_VALUE;
    private long closestPayloads = Long.MAX_VALUE;
    private long longestGap = -1;
    private long frameBeforeLongest;
    private long frameAfterLongest;
    private long longestPause;
    private long longestRest;
    private long sending;
    private long pause;
    private long recovery;
    private long rnr;
    private long peer;
    private long idle;

    public TimeLedger(Pauses pauses) {
        this.pauses = pauses;
    }

    /** Charges the silence that a packet ends. */
    public void charge(Packet packet, Doing doing) {
        if (priority < 0) {
            if (packet.isResponse()) {
                return;
            }
            priority = packet.envelope().priority();
            startNanos = packet.nanos();
            latestNanos = startNanos;
            pausedAtLatest = pauses.pausedNanos(priority, startNanos);
        } else {
            long gap = Math.max(0, packet.nanos() - latestNanos);
            if (gap > longestGap) {
                longestGap = gap;
                frameBeforeLongest = latestFrame;
                frameAfterLongest = packet.frame();
            }
            if (gap > 0 && !packet.isResponse()) {
                shortestGap = Math.min(shortestGap, gap);
            }
            spend(gap - chargePause(gap, doing), doing, packet);
            latestNanos += gap;
        }
        if (packet.payloadLength() > 0) {
            if (latestPayloadNanos != Long.MIN_VALUE) {
                closestPayloads = Math.min(closestPayloads, latestNanos - latestPayloadNanos);
            }
            latestPayloadNanos = latestNanos;
        }
        latestFrame = packet.frame();
    }

    /** A pause frame does not say whom it stops, so a flow is charged only where it really stood still. */
    private long chargePause(long gap, Doing doing) {
        long now = latestNanos + gap;
        long clock = pauses.pausedNanos(priority, now);
        long paused = Math.min(gap, clock - pausedAtLatest);
        pausedAtLatest = clock;
        boolean belowItsBest = gap - gap / 3 > closestPayloads;
        boolean stoodStill = paused > 0
                && (gap > UNUSUAL * usualGap || (belowItsBest && pauses.latestFrameNanos(priority) > latestNanos));
        // With nothing under way, it was held up only if it went on as soon as it could.
        if (!stoodStill || (doing == Doing.BETWEEN_MESSAGES && now - pauses.pausedUntil(priority) > paused / UNUSUAL)) {
            usualGap += (gap - usualGap) / 8;
            return 0;
        }
        pause += paused;
        longestPause = Math.max(longestPause, paused);
        return paused;
    }

    private void spend(long nanos, Doing doing, Packet packet) {
        switch (doing) {
            case RECOVERING -> recovery += nanos;
            case WAITING_FOR_A_RECEIVE -> rnr += nanos;
            case WAITING_FOR_AN_ANSWER -> peer += nanos;
            case IN_MID_MESSAGE -> sending += nanos;
            case BETWEEN_MESSAGES -> {
                // Messages that follow back to back leave the time that a packet takes.
                long serialising = Math.min(nanos, Math.min(shortestGap, SLOWEST_NANOS_PER_BYTE * packet.length()));
                sending += serialising;
                idle += nanos - serialising;
                longestRest = Math.max(longestRest, nanos);
            }
        }
    }

    /** Charges a pause that outlasted the capture to a flow that had work under way, or kept its pace until the pause. */
    public void chargeUnfinished(long endNanos, boolean underWay) {
        if (priority < 0 || endNanos <= latestNanos || pauses.pausedUntil(priority) < endNanos) {
            return;
        }
        long silence = endNanos - latestNanos;
        long unpaused = silence - (pauses.pausedNanos(priority, endNanos) - pausedAtLatest);
        if (underWay || (longestRest > 0 && unpaused <= 2 * longestRest && silence > UNUSUAL * longestRest)) {
            latestNanos += chargePause(silence, Doing.IN_MID_MESSAGE);
        }
    }

    public Timeline summary(long recoveries, long missing, long repeats) {
        return priority < 0
                ? Timeline.NONE
                : new Timeline(
                        startNanos,
                        latestNanos,
                        new TimeSplit(sending, pause, recovery, rnr, peer, idle),
                        priority,
                        longestPause,
                        longestGap < 0 ? List.of(latestFrame) : List.of(frameBeforeLongest, frameAfterLongest),
                        recoveries,
                        missing,
                        repeats);
    }
}
