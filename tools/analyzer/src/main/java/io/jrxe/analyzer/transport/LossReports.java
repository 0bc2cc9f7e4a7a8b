package io.jrxe.analyzer.transport;

import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.finding.Code;
import io.jrxe.analyzer.finding.Evidence;
import io.jrxe.analyzer.finding.Occurrence;
import io.jrxe.analyzer.finding.Severity;
import io.jrxe.analyzer.transport.Recovery.Sign;
import io.jrxe.text.Words;
import io.jrxe.wire.Psn;
import io.jrxe.wire.Service;
import io.jrxe.wire.Timeouts;
import org.jspecify.annotations.Nullable;

/** Puts recoveries into words, claiming no more than the capture point can show. */
final class LossReports {
    static final String DELAY_EFFECT = "A delay at most, while the retries last. Nothing is delivered twice.";
    static final String LOSS_ADVICE =
            "Look for drops along the path: switch port discards, the NICs' counters (ethtool -S), and for a software"
                    + " device its socket buffer. RoCE needs PFC or ECN on the priority that it uses.";

    private static final String RETRY_EFFECT =
            "The work request completes with IBV_WC_RETRY_EXC_ERR and later ones are flushed. The responder sees no error.";
    private static final String OTHER_END_ADVICE =
            "Capture at the other end too and pass it as --other-end to learn which packet was lost.";

    /** Longer than the timeouts in common use, which reach about four seconds. */
    private static final long LONG_SILENCE_NANOS = 10_000_000_000L;

    private final Direction direction;
    private final RequestWindow window;
    private final KnownLosses losses;

    LossReports(Direction direction, RequestWindow window, KnownLosses losses) {
        this.direction = direction;
        this.window = window;
        this.losses = losses;
    }

    /** The largest {@code timeout} whose timer could have expired within this time. */
    static int timeoutCode(long intervalNanos) {
        long units = Math.max(2, (intervalNanos + intervalNanos / 100) / Timeouts.ackTimeoutNanos(0));
        return Math.min(31, 63 - Long.numberOfLeadingZeros(units));
    }

    void recovered(Recovery recovery, long nanos) {
        reportLoss(recovery, recovery.evidence, nanos, null);
    }

    /** The loss keeps the frames that show it. The vain resends are evidence for the error. */
    private void reportFatalLoss(Recovery recovery, Code failure) {
        reportLoss(recovery, recovery.opening, 0, failure);
    }

    private void reportLoss(Recovery recovery, Evidence evidence, long nanos, @Nullable Code failure) {
        if (recovery.culprit != null) {
            losses.charge(recovery.culprit, evidence, recovery.resent, nanos, failure);
        } else if (!recovery.damaged && !isMisnumberedRead(recovery) && !isExplainedStray(recovery)) {
            direction.context.findings.add(describe(recovery)
                    .at(recovery.psn, evidence)
                    .endingIn(failure)
                    .marking(recovery.loss)
                    .costing(recovery.resent, nanos));
        }
    }

    /** A NAK far from every request looks like a connection of its own, of which only the responses were captured. */
    private boolean isExplainedStray(Recovery recovery) {
        return direction.counters.packets == 0 && recovery.psn == direction.peer().host.explainedStrayPsn;
    }

    /** A requester with a smaller MTU skips more PSNs for a READ than its responder expects. */
    private boolean isMisnumberedRead(Recovery recovery) {
        Request read = window.log.covering(recovery.target - 1);
        Request following = window.log.atOrAfter(recovery.target);
        return recovery.sign == Sign.SEQUENCE_NAK
                && recovery.answer == null
                && read != null
                && following != null
                && following.sequence > recovery.target
                && window.checkNumbering(read, following.packet, following.sequence);
    }

    private Occurrence describe(Recovery recovery) {
        String requester = direction.sender();
        String responder = direction.peer().sender();
        String wait = recovery.firstWaitNanos == 0
                ? ""
                : " after " + Words.time(recovery.firstWaitNanos) + " (timeout " + timeoutCode(recovery.firstWaitNanos)
                        + ")";
        boolean delivered = recovery.request != null && recovery.request.packet.fate() == Packet.Fate.DELIVERED;
        String inside = delivered
                ? " Both captures have every packet, so the cause lies within a host, or is reordering or delay."
                : "";
        return switch (recovery.sign) {
            case SEQUENCE_NAK ->
                loss(Code.REQUEST_LOST, recovery.reordered ? "reordered" : "")
                        .summary("Request PSN " + recovery.psn + " from " + requester
                                + (recovery.reordered ? " was overtaken on its way to " : " did not reach ") + responder
                                + ", which sent a sequence NAK." + (delivered ? inside : whereLost(recovery)));
            case REQUEST_ABSENT ->
                loss(Code.REQUEST_LOST, "")
                        .summary("Request PSN " + recovery.psn + " from " + requester
                                + " was lost before the capture point. No NAK was seen, and the requester went back"
                                + wait + ".");
            case RESPONSE_ABSENT ->
                loss(Code.RESPONSE_LOST, "")
                        .summary("Response PSN " + recovery.psn + " from " + responder
                                + " was lost before the capture point, and " + requester + " asked for it again" + wait
                                + "." + inside);
            case RESPONSE_IGNORED ->
                loss(Code.RESPONSE_LOST, "")
                        .summary("Response PSN " + recovery.psn + " from " + responder
                                + " passed the capture point but did not reach " + requester
                                + " in time, which resent its request" + wait + "." + inside);
            case LATE_ANSWER ->
                direction
                        .occurrence(Code.TIMEOUT, Severity.WARNING, "late")
                        .summary(requester + " resent " + recovery.what() + wait
                                + ", just as its answer arrived. Nothing was lost.")
                        .effect(DELAY_EFFECT)
                        .advice("Raise the QP's timeout: the responder or the path is slower than it allows.");
            case SILENCE ->
                direction
                        .occurrence(Code.TIMEOUT, Severity.WARNING, "")
                        .summary(requester + " resent " + recovery.what() + wait + "."
                                + (delivered ? inside : silence(recovery)))
                        .effect(DELAY_EFFECT)
                        .advice(
                                delivered
                                        ? "Raise the QP's timeout, and check the drop counters of both hosts."
                                        : OTHER_END_ADVICE + " A smaller timeout shortens such stalls.");
        };
    }

    private String silence(Recovery recovery) {
        if (direction.peer().counters.packets == 0) {
            return " The capture has no responses of this connection, so it cannot tell why.";
        }
        return " No answer had come, and this capture point cannot tell whether the request or its answer was lost."
                + (recovery.answer == null ? " The capture shows no answer to the resend either." : "");
    }

    private String whereLost(Recovery recovery) {
        if (recovery.reordered || recovery.loss == null || direction.counters.packets == 0) {
            return "";
        }
        return recovery.loss.seen()
                ? " It was lost after the capture point."
                : " It was lost before the capture point.";
    }

    private Occurrence loss(Code code, String variant) {
        return direction
                .occurrence(code, Severity.WARNING, variant)
                .effect(DELAY_EFFECT)
                .advice(
                        variant.isEmpty()
                                ? LOSS_ADVICE
                                : "Keep each connection on one path: hash by flow, not by packet, on bonds and ECMP routes.");
    }

    void resumedInMidMessage(Packet request, Packet response) {
        direction.context.findings.add(direction
                .occurrence(Code.LINUX_QUIRK, Severity.NOTE, "resumed READ")
                .at(response.psn(), Evidence.of(request, response))
                .summary(direction.peer().sender() + " resumed a READ with " + response.name()
                        + ", as Linux's rxe does. The specification restarts with FIRST or ONLY.")
                .effect("Nothing, with a requester that accepts both forms.")
                .advice("Nothing to change, unless the requester is your own: then accept both."));
    }

    /** Reports a recovery that never got its answer as a failure, if the evidence goes that far. */
    boolean gaveUp(Recovery recovery) {
        Context context = direction.context;
        long silence = context.endNanos - recovery.lastRoundNanos;
        boolean outlasted = recovery.intervalNanos > 0 && silence > 4 * recovery.intervalNanos;
        if (recovery.rounds == 0 || (context.cutShort && !outlasted) || isMisnumberedRead(recovery)) {
            return false;
        }
        if (recovery.laterReplays > 0 && (recovery.rounds > 1 || ignoredReplays(recovery) > 1)) {
            reportFatalLoss(recovery, Code.IRD_EXCEEDED);
            reportIgnoredReplays(recovery);
            return true;
        }
        // A requester that went back only part of the way has had answers, so they travel where the capture cannot see.
        boolean answersUnseen = direction.peer().counters.packets == 0 && recovery.target > window.first;
        if (answersUnseen || (recovery.rounds < 2 && !outlasted)) {
            return false;
        }
        if (recovery.culprit != null) {
            reportFatalLoss(recovery, Code.UNANSWERED);
        }
        SilencePattern pattern = SilencePattern.of(direction, window, recovery);
        String pace = recovery.intervalNanos == 0
                ? ""
                : ", about " + Words.time(recovery.intervalNanos) + " apart (timeout "
                        + timeoutCode(recovery.intervalNanos) + ")";
        boolean endless = recovery.rounds > 7;
        context.findings.add(direction
                .occurrence(Code.UNANSWERED, Severity.ERROR, "")
                .at(Psn.of(recovery.target), recovery.evidence.add(pattern.witness()))
                .summary(direction.sender() + " resent " + recovery.what() + " " + Words.times(recovery.rounds) + pace
                        + ", and got no answer."
                        + (endless
                                ? " That is more than any retry_cnt allows; Linux's rxe takes 7 as unlimited. "
                                : " That fits retry_cnt " + recovery.rounds + ". ")
                        + pattern.text())
                .effect(
                        endless
                                ? "The work request hangs, or in the end completes with IBV_WC_RETRY_EXC_ERR."
                                : RETRY_EFFECT)
                .advice(pattern.advice()));
        return true;
    }

    private int ignoredReplays(Recovery recovery) {
        int count = 0;
        for (int i = window.log.indexAt(recovery.target);
                i < window.log.size() && window.log.get(i).end <= recovery.firstLaterReplay;
                i++) {
            count += window.log.get(i).packet.needsResource() ? 1 : 0;
        }
        return count;
    }

    private void reportIgnoredReplays(Recovery recovery) {
        int ignored = ignoredReplays(recovery);
        direction.context.findings.add(direction
                .occurrence(Code.IRD_EXCEEDED, Severity.ERROR, "replays")
                .at(Psn.of(recovery.target), recovery.evidence)
                .summary(direction.sender() + " asked " + Words.times(recovery.rounds) + " for "
                        + (ignored + recovery.laterReplays)
                        + " READs or atomics again, from PSN " + Psn.of(recovery.target) + ". "
                        + direction.peer().sender() + " replayed only the last "
                        + recovery.laterReplays + " and ignored the other " + ignored + ", so it holds "
                        + recovery.laterReplays
                        + " (max_dest_rd_atomic) and had forgotten the rest.")
                .effect(RETRY_EFFECT)
                .advice(Refusal.DEPTH_ADVICE));
    }

    /** Notes a request that demanded an answer, got none, and was never resent. */
    void checkFinalSilence(boolean refused, long lastActivityNanos) {
        Request last = window.log.last();
        long silence = direction.context.endNanos - lastActivityNanos;
        boolean waiting = last != null
                && last.packet.ackRequest()
                && !last.resent
                && last.end - 1 > window.acknowledged
                && last.responses == 0
                && Service.of(last.packet.opcodeByte()) != Service.UC;
        if (last != null
                && waiting
                && !refused
                && silence > LONG_SILENCE_NANOS
                && direction.peer().counters.packets > 0) {
            direction.context.findings.add(direction
                    .occurrence(Code.UNANSWERED, Severity.NOTE, "no resend")
                    .at(last.packet.psn(), Evidence.of(last.packet))
                    .summary("The capture has no answer to " + last.describe() + ", and " + direction.sender()
                            + " did not resend it in the following " + Words.time(silence) + ".")
                    .effect(
                            "With timeout 0 the work request hangs, and with retry_cnt 0 it fails. If the QP was destroyed or the capture missed the answer, nothing.")
                    .advice("Check the QP's timeout and retry_cnt."));
        }
    }
}
