package io.jrxe.analyzer.transport.recovery;

import io.jrxe.analyzer.finding.Code;
import io.jrxe.analyzer.finding.Evidence;
import io.jrxe.analyzer.transport.explain.GapReports;
import io.jrxe.analyzer.transport.explain.StallReports;
import io.jrxe.analyzer.transport.state.AnalysisState;
import io.jrxe.analyzer.transport.state.Request;
import io.jrxe.analyzer.transport.state.RequestWindow;
import io.jrxe.analyzer.transport.state.Sender;
import io.jrxe.analyzer.transport.state.Stall;
import io.jrxe.analyzer.transport.state.Stall.Sign;
import io.jrxe.wire.Service;
import org.jspecify.annotations.Nullable;

/** Judges how a stall ended, claiming no more than the capture point can show. */
final class StallOutcomes {
    /** Longer than the timeouts in common use, which reach about four seconds. */
    private static final long LONG_SILENCE_NANOS = 10_000_000_000L;

    /** So many recoveries show a network that loses packets. */
    private static final int LOSSY = 3;

    private final Sender sender;
    private final RequestWindow window;
    private final StallReports reports;

    StallOutcomes(Sender sender, RequestWindow window, StallReports reports) {
        this.sender = sender;
        this.window = window;
        this.reports = reports;
    }

    void recovered(Stall stall, long nanos) {
        reportLoss(stall, stall.evidence, nanos, null);
    }

    /** The loss keeps the frames that show it. The vain resends are evidence for the error. */
    private void reportFatalLoss(Stall stall, Code failure) {
        reportLoss(stall, stall.opening, 0, failure);
    }

    private void reportLoss(Stall stall, Evidence evidence, long nanos, @Nullable Code failure) {
        if (stall.culprit != null) {
            GapReports.charge(sender, stall.culprit, evidence, stall.resent, nanos, failure);
        } else if (!stall.damaged && !isMisnumberedRead(stall) && !isExplainedStray(stall)) {
            sender.context.findings.add(reports.describe(stall)
                    .at(stall.psn, evidence)
                    .endingIn(failure)
                    .marking(stall.loss)
                    .costing(stall.resent, nanos));
        }
    }

    /** A NAK far from every request looks like a connection of its own, of which only the responses were captured. */
    private boolean isExplainedStray(Stall stall) {
        return sender.counters.packets == 0 && stall.psn == sender.peer().host.explainedStrayPsn;
    }

    /** A requester with a smaller MTU skips more PSNs for a READ than its responder expects. */
    private boolean isMisnumberedRead(Stall stall) {
        Request read = window.log.covering(stall.target - 1);
        Request following = window.log.atOrAfter(stall.target);
        return stall.sign == Sign.SEQUENCE_NAK
                && stall.answer == null
                && read != null
                && following != null
                && following.sequence > stall.target
                && window.checkNumbering(read, following.packet, following.sequence);
    }

    /** Reports a recovery that never got its answer as a failure, if the evidence goes that far. */
    boolean gaveUp(Stall stall) {
        AnalysisState context = sender.context;
        long silence = context.endNanos - stall.lastRoundNanos;
        boolean outlasted = stall.intervalNanos > 0 && silence > 4 * stall.latestIntervalNanos;
        if (stall.rounds == 0 || (context.cutShort && !outlasted) || isMisnumberedRead(stall)) {
            return false;
        }
        // Where losses come and go, any capture ends during some recovery, and its resends and replays may be lost too.
        if (context.recoveries >= LOSSY
                && !outlasted
                && silence < LONG_SILENCE_NANOS
                && stall.rounds < StallReports.MAX_RETRY_COUNT) {
            return false;
        }
        // No timer ran and new work was done afterwards, so the "resends" were old packets that the network had
        // delayed.
        if (stall.intervalNanos == 0
                && stall.target < stall.unusedAtLastRound
                && window.acknowledged >= stall.unusedAtLastRound) {
            return false;
        }
        if (stall.laterReplays > 0 && (stall.rounds > 1 || ignoredReplays(stall) > 1)) {
            reportFatalLoss(stall, Code.IRD_EXCEEDED);
            reports.ignoredReplays(stall, ignoredReplays(stall));
            return true;
        }
        // A requester that went back only part of the way has had answers, so they travel where the capture cannot see.
        boolean answersUnseen = sender.peer().counters.packets == 0 && stall.target > window.first;
        if (answersUnseen || (stall.rounds < 2 && !outlasted)) {
            return false;
        }
        if (stall.culprit != null) {
            reportFatalLoss(stall, Code.UNANSWERED);
        }
        reports.unanswered(stall);
        return true;
    }

    private int ignoredReplays(Stall stall) {
        int count = 0;
        for (int i = window.log.indexAt(stall.target);
                i < window.log.size() && window.log.get(i).end <= stall.firstLaterReplay;
                i++) {
            count += window.log.get(i).packet.needsResource() ? 1 : 0;
        }
        return count;
    }

    /** Notes a request that demanded an answer, got none, and was never resent. */
    void checkFinalSilence(boolean refused, long lastActivityNanos) {
        Request last = window.log.last();
        long silence = sender.context.endNanos - lastActivityNanos;
        boolean waiting = last != null
                && last.packet.ackRequest()
                && !last.resent
                && last.end - 1 > window.acknowledged
                && last.responses == 0
                && Service.of(last.packet.opcodeByte()) != Service.UC;
        if (last != null && waiting && !refused && silence > LONG_SILENCE_NANOS && sender.peer().counters.packets > 0) {
            reports.neverResent(last, silence);
        }
    }
}
