package io.jrxe.analyzer.transport.explain;

import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.finding.Code;
import io.jrxe.analyzer.finding.Evidence;
import io.jrxe.analyzer.finding.Occurrence;
import io.jrxe.analyzer.finding.Severity;
import io.jrxe.analyzer.transport.state.Request;
import io.jrxe.analyzer.transport.state.RequestWindow;
import io.jrxe.analyzer.transport.state.Sender;
import io.jrxe.analyzer.transport.state.Stall;
import io.jrxe.text.Words;
import io.jrxe.wire.Psn;
import io.jrxe.wire.Timeouts;

/** Puts stalls into words. */
public final class StallReports {

    private static final String RETRY_EFFECT =
            "The work request completes with IBV_WC_RETRY_EXC_ERR and later ones are flushed. The responder sees no error.";
    private static final String OTHER_END_ADVICE =
            "Capture at the other end too and pass it as --other-end to learn which packet was lost.";

    public static final int MAX_RETRY_COUNT = 7;

    private final Sender sender;
    private final RequestWindow window;

    public StallReports(Sender sender, RequestWindow window) {
        this.sender = sender;
        this.window = window;
    }

    /** The largest {@code timeout} whose timer could have expired within this time. */
    public static int timeoutCode(long intervalNanos) {
        long units = Math.max(2, (intervalNanos + intervalNanos / 100) / Timeouts.ackTimeoutNanos(0));
        return Math.min(31, 63 - Long.numberOfLeadingZeros(units));
    }

    public Occurrence describe(Stall stall) {
        String requester = sender.name();
        String responder = sender.peer().name();
        String wait = stall.firstWaitNanos == 0
                ? ""
                : " after " + Words.time(stall.firstWaitNanos)
                        + (sender.host.backsOff ? "" : " (timeout " + timeoutCode(stall.firstWaitNanos) + ")");
        boolean delivered = stall.request != null && stall.request.packet.fate() == Packet.Fate.DELIVERED;
        String inside = delivered
                ? " Both captures have every packet, so the cause lies within a host, or is reordering or delay."
                : "";
        return switch (stall.sign) {
            case SEQUENCE_NAK ->
                loss(Code.REQUEST_LOST, stall.reordered ? "reordered" : "")
                        .summary("Request PSN " + stall.psn + " from " + requester
                                + (stall.reordered ? " was overtaken on its way to " : " did not reach ") + responder
                                + ", which sent a sequence NAK." + (delivered ? inside : whereLost(stall)));
            case REQUEST_ABSENT ->
                loss(Code.REQUEST_LOST, "")
                        .summary("Request PSN " + stall.psn + " from " + requester
                                + " was lost before the capture point. No NAK was seen, and the requester went back"
                                + wait + ".");
            case RESPONSE_ABSENT ->
                loss(Code.RESPONSE_LOST, "")
                        .summary("Response PSN " + stall.psn + " from " + responder
                                + " was lost before the capture point, and " + requester + " asked for it again" + wait
                                + "." + inside);
            case RESPONSE_IGNORED ->
                loss(Code.RESPONSE_LOST, "")
                        .summary("Response PSN " + stall.psn + " from " + responder
                                + " passed the capture point but did not reach " + requester
                                + " in time, which resent its request" + wait + "." + inside);
            case LATE_ANSWER ->
                sender.occurrence(Code.TIMEOUT, Severity.WARNING, "late")
                        .summary(requester + " resent " + what(stall) + wait
                                + ", just as its answer arrived. Nothing was lost.")
                        .effect(Phrases.DELAY_EFFECT)
                        .advice("Raise the QP's timeout: the responder or the path is slower than it allows.");
            case SILENCE ->
                sender.occurrence(Code.TIMEOUT, Severity.WARNING, "")
                        .summary(requester + " resent " + what(stall) + wait + "."
                                + (delivered ? inside : silence(stall)))
                        .effect(Phrases.DELAY_EFFECT)
                        .advice(
                                delivered
                                        ? "Raise the QP's timeout, and check the drop counters of both hosts."
                                        : OTHER_END_ADVICE + " A smaller timeout shortens such stalls.");
        };
    }

    private String silence(Stall stall) {
        if (sender.peer().counters.packets == 0) {
            return " The capture has no responses of this connection, so it cannot tell why.";
        }
        return " No answer had come, and this capture point cannot tell whether the request or its answer was lost."
                + (stall.answer == null ? " The capture shows no answer to the resend either." : "");
    }

    private String whereLost(Stall stall) {
        if (stall.reordered || stall.loss == null || sender.counters.packets == 0) {
            return "";
        }
        return stall.loss.seen() ? " It was lost after the capture point." : " It was lost before the capture point.";
    }

    private Occurrence loss(Code code, String variant) {
        return sender.occurrence(code, Severity.WARNING, variant)
                .effect(Phrases.DELAY_EFFECT)
                .advice(
                        variant.isEmpty()
                                ? Phrases.lossAdvice(sender)
                                : "Keep each connection on one path: hash by flow, not by packet, on bonds and ECMP routes.");
    }

    public void resumedInMidMessage(Packet request, Packet response) {
        sender.context.findings.add(sender.occurrence(Code.LINUX_QUIRK, Severity.NOTE, "resumed READ")
                .at(response.psn(), Evidence.of(request, response))
                .summary(sender.peer().name() + " resumed a READ with " + response.name()
                        + ", as Linux's rxe does. The specification restarts with FIRST or ONLY.")
                .effect("Nothing, with a requester that accepts both forms.")
                .advice("Nothing to change, unless the requester is your own: then accept both."));
    }

    public void ignoredReplays(Stall stall, int ignored) {
        sender.context.findings.add(sender.occurrence(Code.IRD_EXCEEDED, Severity.ERROR, "replays")
                .at(Psn.of(stall.target), stall.evidence)
                .summary(sender.name() + " asked " + Words.times(stall.rounds) + " for "
                        + (ignored + stall.laterReplays)
                        + " READs or atomics again, from PSN " + Psn.of(stall.target) + ". "
                        + sender.peer().name() + " replayed only the last "
                        + stall.laterReplays + " and ignored the other " + ignored + ", so it holds "
                        + stall.laterReplays
                        + " (max_dest_rd_atomic) and had forgotten the rest.")
                .effect(RETRY_EFFECT)
                .advice(Phrases.DEPTH_ADVICE));
    }

    public void unanswered(Stall stall) {
        SilencePattern pattern = SilencePattern.of(sender, window, stall);
        String pace = stall.intervalNanos == 0
                ? ""
                : ", about " + Words.time(stall.intervalNanos) + " apart (timeout " + timeoutCode(stall.intervalNanos)
                        + ")";
        boolean endless = stall.rounds > MAX_RETRY_COUNT && !sender.host.backsOff;
        String settings = endless
                ? " That is more than any retry_cnt allows; Linux's rxe takes 7 as unlimited. "
                : " That fits retry_cnt " + stall.rounds + ". ";
        if (sender.host.backsOff) {
            pace = !stall.backsOff()
                    ? ""
                    : ", after waits that grew from " + Words.time(stall.intervalNanos) + " to "
                            + Words.time(stall.latestIntervalNanos);
            settings =
                    " Its adapter backs off, as a ConnectX does, so the resends do not reveal the QP's timeout or retry count. ";
        }
        sender.context.findings.add(sender.occurrence(Code.UNANSWERED, Severity.ERROR, "")
                .at(Psn.of(stall.target), stall.evidence.add(pattern.witness()))
                .summary(sender.name() + " resent " + what(stall) + " " + Words.times(stall.rounds) + pace
                        + ", and got no answer."
                        + settings + pattern.text())
                .effect(
                        endless
                                ? "The work request hangs, or in the end completes with IBV_WC_RETRY_EXC_ERR."
                                : RETRY_EFFECT)
                .advice(pattern.advice()));
    }

    public void neverResent(Request last, long silence) {
        sender.context.findings.add(sender.occurrence(Code.UNANSWERED, Severity.NOTE, "no resend")
                .at(last.packet.psn(), Evidence.of(last.packet))
                .summary("The capture has no answer to " + Phrases.describe(last.packet) + ", and " + sender.name()
                        + " did not resend it in the following " + Words.time(silence) + ".")
                .effect(
                        "With timeout 0 the work request hangs, and with retry_cnt 0 it fails. If the QP was destroyed or the capture missed the answer, nothing.")
                .advice("Check the QP's timeout and retry_cnt."));
    }

    private static String what(Stall stall) {
        Request request = stall.request;
        return request == null || request.sequence != stall.target
                ? "PSN " + Psn.of(stall.target)
                : Phrases.describe(request.packet);
    }
}
