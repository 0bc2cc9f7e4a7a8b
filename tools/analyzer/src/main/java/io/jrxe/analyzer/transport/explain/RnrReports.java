package io.jrxe.analyzer.transport.explain;

import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.finding.Code;
import io.jrxe.analyzer.finding.Evidence;
import io.jrxe.analyzer.finding.Severity;
import io.jrxe.analyzer.transport.state.RnrWait;
import io.jrxe.analyzer.transport.state.Sender;
import io.jrxe.text.Words;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Syndrome;
import io.jrxe.wire.Timeouts;

/** Puts waits for a receive into words. */
public final class RnrReports {
    private RnrReports() {}

    public static void companionNak(Sender sender, Packet rnrNak, Packet nak) {
        sender.context.findings.add(sender.occurrence(Code.LINUX_QUIRK, Severity.NOTE, "sequence NAK")
                .at(nak.psn(), Evidence.of(rnrNak, nak))
                .summary(
                        sender.peer().name()
                                + " followed an RNR NAK with a sequence NAK for the same PSN, as Linux's rxe does. It is not a sign of loss.")
                .effect("Nothing: a requester ignores it during the RNR wait.")
                .advice("Nothing to change."));
    }

    /** {@code outlasted} says that the capture went on for long enough to show a retry. */
    public static void ended(
            Sender sender, RnrWait ended, long nanos, boolean gaveUp, boolean movedOn, boolean outlasted) {
        long asked = Timeouts.rnrWaitNanos(Syndrome.code(ended.lastNak.syndrome()));
        String outcome;
        String effect;
        if (gaveUp) {
            outcome = sender.name() + " did not try again, which fits rnr_retry " + (ended.naks - 1)
                    + (outlasted ? "." : ", unless the capture stopped first.");
            effect =
                    "The work request completes with IBV_WC_RNR_RETRY_EXC_ERR and later ones are flushed. The receiver sees nothing.";
        } else if (ended.success != null || movedOn) {
            outcome = "The wait ended well.";
            effect = "A delay, and no error.";
        } else {
            outcome = "The capture does not show the wait end.";
            effect = "The work request is stalled. With rnr_retry 7 it waits for ever, without an error.";
        }
        String what = ended.request == null ? "PSN " + ended.firstNak.psn() : Phrases.describe(ended.request.packet);
        Opcode opcode = ended.request == null ? null : ended.request.packet.opcode();
        boolean paging = opcode != null && !opcode.takesReceive();
        sender.context.findings.add(
                sender.occurrence(Code.RECEIVER_NOT_READY, gaveUp ? Severity.ERROR : Severity.WARNING, effect)
                        .at(ended.firstNak.psn(), ended.evidence.add(ended.success))
                        .costing(ended.resent, nanos)
                        .summary(sender.peer().name() + (paging ? " was not ready for " : " had no receive posted for ")
                                + what + ": " + Words.count(ended.naks, "RNR NAK") + " asking for a wait of "
                                + Timeouts.describe(asked) + ". " + outcome)
                        .effect(effect)
                        .advice(
                                paging
                                        ? "This packet takes no receive, so the responder is probably paging memory in (on-demand paging): prefetch or pin the region."
                                        : "Post receives before the peer can send, and repost them sooner. Raising rnr_retry (7 is unlimited) rides out longer"
                                                + " gaps; a smaller min_rnr_timer on the receiver shortens each wait."));
    }
}
