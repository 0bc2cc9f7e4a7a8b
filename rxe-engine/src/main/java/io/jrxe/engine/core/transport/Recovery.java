package io.jrxe.engine.core.transport;

import io.jrxe.engine.trace.TraceEvent.TimerChanged.Kind;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.WcStatus;
import io.jrxe.wire.Timeouts;

/** The completer's timers and retry counts: when to go back, and when to give up. */
final class Recovery {
    /** The largest retry count, which can stand for no limit. */
    private static final int SEVEN = 7;

    private final QueuePairContext qp;
    private final Requester requester;
    private final QpTimer ackTimer;
    private final QpTimer rnrTimer;

    /** A response has been demanded for a PSN just before this one. */
    private long awaitedBefore;

    /** Everything before this PSN has been, or is about to be, sent a second time. */
    private long resentBefore;

    /** Every packet before this PSN asks for an ACK as it is resent. */
    private long ackRequestsBefore;

    // Progress clears all four.
    private int retries;
    private int rnrRetries;
    private boolean wentBack;
    private boolean refusedByRnr;

    Recovery(QueuePairContext qp, Requester requester) {
        this.qp = qp;
        this.requester = requester;
        this.ackTimer = new QpTimer(qp, Kind.ACK_TIMEOUT, this::onAckTimeout);
        this.rnrTimer = new QpTimer(qp, Kind.RNR_WAIT, qp::schedule);
    }

    /** The PSNs start afresh, perhaps lower than before. */
    void forgetResends() {
        resentBefore = 0;
        ackRequestsBefore = 0;
    }

    /** A packet that demands a response has left. */
    void expectResponseBefore(long psn) {
        awaitedBefore = psn;
        if (!ackTimer.isRunning()) {
            startAckTimer();
        }
    }

    /** The oldest unacknowledged PSN has moved on. */
    void onProgress() {
        retries = 0;
        rnrRetries = 0;
        wentBack = false;
        refusedByRnr = false;
        qp.losses.forgetBefore(requester.oldestUnacknowledged());
        rnrTimer.stop();
        if (requester.oldestUnacknowledged() < awaitedBefore) {
            startAckTimer();
        } else {
            ackTimer.stop();
        }
    }

    /** Returns false if the NAK is no news. */
    boolean onSequenceNak() {
        // Linux follows an RNR NAK with a sequence NAK for the same PSN, though nothing was lost.
        if (refusedByRnr || (wentBack && requester.nextToSend() == requester.oldestUnacknowledged())) {
            return false;
        }
        retry(Counter.RCVD_SEQ_ERR);
        return true;
    }

    /**
     * A response has passed over a READ or atomic response. Returns false if that is no news.
     *
     * @param plainAck whether it was an ACK, which may be the answer to a duplicate
     */
    boolean onImpliedNak(boolean plainAck) {
        // One retry per gap: the rest of the old stream is still on its way. And the ACK for a resent SEND names the
        // newest request executed, so it passes over READs whose replays come right behind it.
        if (wentBack || (plainAck && isResent(requester.oldestUnacknowledged()))) {
            return false;
        }
        retry(Counter.IMPLIED_NAK_SEQ_ERR);
        return true;
    }

    /** Returns false if the NAK is no news. */
    boolean onRnrNak(int timerCode) {
        if (rnrTimer.isRunning()) {
            return false;
        }
        qp.adapter.counters.increment(Counter.RCVD_RNR_ERR);
        if (qp.settings.rnrRetry() != SEVEN && rnrRetries++ == qp.settings.rnrRetry()) {
            qp.adapter.counters.increment(Counter.RETRY_RNR_EXCEEDED_ERR);
            qp.completer.failOldest(WcStatus.RNR_RETRY_EXC_ERR, Diagnosis.rnrRetryExceeded(qp, timerCode));
            return true;
        }
        refusedByRnr = true;
        goBack();
        rnrTimer.start(Timeouts.rnrWaitNanos(timerCode));
        return true;
    }

    boolean isWaitingAfterRnr() {
        return rnrTimer.isRunning();
    }

    boolean isResent(long psn) {
        return psn < resentBefore;
    }

    boolean demandsAckFor(long psn) {
        return psn < ackRequestsBefore;
    }

    void stopTimers() {
        ackTimer.stop();
        rnrTimer.stop();
    }

    long ackTimeoutNanos() {
        return Math.max(Timeouts.ackTimeoutNanos(qp.settings.timeout()), qp.adapter.settings.ackTimeoutFloorNanos());
    }

    private void onAckTimeout() {
        retry(Counter.LOCAL_ACK_TIMEOUT_ERR);
        requester.window.onAckTimeout();
    }

    /** Timeouts, sequence NAKs and implied NAKs share one count. */
    private void retry(Counter cause) {
        qp.adapter.counters.increment(cause);
        boolean unlimited = qp.settings.retryCount() == SEVEN && qp.adapter.rules.retryCountSevenIsUnlimited();
        if (!unlimited && retries++ == qp.settings.retryCount()) {
            qp.adapter.counters.increment(Counter.RETRY_EXCEEDED_ERR);
            qp.completer.failOldest(WcStatus.RETRY_EXC_ERR, Diagnosis.retryExceeded(qp, cause));
        } else {
            qp.adapter.counters.increment(Counter.COMPLETER_RETRY_ERR);
            if (cause == Counter.LOCAL_ACK_TIMEOUT_ERR || retries == qp.settings.retryCount()) {
                askForProgress();
            }
            goBack();
        }
    }

    /**
     * A shallow queue passes the head of each burst and drops its tail. That leaves no gap to draw a NAK, and loses the
     * packet that asks for an ACK, so the retries would run out while data gets through. Hence the first resent packet
     * asks too. If these packets have been resent before, all of them ask, to learn how far each burst gets.
     */
    private void askForProgress() {
        long oldest = requester.oldestUnacknowledged();
        ackRequestsBefore = isResent(oldest) ? requester.nextUnused() : oldest + 1;
    }

    /** The ACK timer stops until a resent packet demands a response, so it cannot cut an RNR wait short. */
    private void goBack() {
        wentBack = true;
        resentBefore = requester.nextUnused();
        awaitedBefore = requester.oldestUnacknowledged();
        ackTimer.stop();
        requester.goBack();
    }

    private void startAckTimer() {
        if (qp.settings.timeout() != 0) {
            ackTimer.start(ackTimeoutNanos());
        }
    }
}
