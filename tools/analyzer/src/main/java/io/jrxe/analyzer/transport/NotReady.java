package io.jrxe.analyzer.transport;

import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.finding.Code;
import io.jrxe.analyzer.finding.Evidence;
import io.jrxe.analyzer.finding.Severity;
import io.jrxe.text.Words;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Syndrome;
import io.jrxe.wire.Timeouts;
import org.jspecify.annotations.Nullable;

/** Follows waits for a receive: from the first RNR NAK of a request to its acknowledgement, or to silence. */
final class NotReady {
    /** The largest {@code rnr_retry} that is a number. */
    private static final int MAX_FINITE_RETRIES = 6;

    private static final long AT_ONCE_NANOS = 1_000_000;

    private final Direction direction;
    private final RequestWindow window;
    private @Nullable Wait wait;
    private long lostNanos;
    private int earlyResends;

    /** Until then, packets that loss or reordering has caused may still be on their way. */
    private long disturbedUntil = Long.MIN_VALUE;

    private static final class Wait {
        final long sequence;
        final Packet firstNak;
        final @Nullable Request request;
        final Evidence evidence = new Evidence();
        Packet lastNak;

        /** The NAK that started the requester's timer. A second one during the wait does not restart it. */
        Packet timedNak;

        int naks;
        int naksAtEarlyResend;
        long resent;
        boolean awaitsResend;
        boolean hasCompanion;

        @Nullable
        Packet success;

        Wait(long sequence, Packet nak, @Nullable Request request) {
            this.sequence = sequence;
            this.request = request;
            firstNak = nak;
            timedNak = nak;
            lastNak = nak;
        }
    }

    NotReady(Direction direction, RequestWindow window) {
        this.direction = direction;
        this.window = window;
    }

    void onNak(Packet nak, long sequence, @Nullable Request request) {
        if (wait == null || wait.sequence != sequence) {
            if (wait != null && sequence < wait.sequence) {
                return; // overtaken by later responses
            }
            close(true);
            wait = new Wait(sequence, nak, request);
            wait.evidence.add(request == null ? null : request.packet);
        }
        wait.naks++;
        wait.lastNak = nak;
        wait.timedNak = wait.awaitsResend ? wait.timedNak : nak;
        wait.awaitsResend |= !nak.isLost();
        wait.hasCompanion = false;
        wait.evidence.add(nak);
    }

    /** Whether a sequence NAK is the one that Linux adds to an RNR NAK. */
    boolean explains(Packet nak, long sequence) {
        if (wait == null || wait.sequence != sequence || wait.hasCompanion) {
            noteDisturbance(nak);
            return false;
        }
        wait.hasCompanion = true;
        wait.awaitsResend |= wait.lastNak.isLost();
        direction.context.findings.add(direction
                .occurrence(Code.LINUX_QUIRK, Severity.NOTE, "sequence NAK")
                .at(nak.psn(), Evidence.of(wait.lastNak, nak))
                .summary(
                        direction.peer().sender()
                                + " followed an RNR NAK with a sequence NAK for the same PSN, as Linux's rxe does. It is not a sign of loss.")
                .effect("Nothing: a requester ignores it during the RNR wait.")
                .advice("Nothing to change."));
        return true;
    }

    /** Whether going back to this sequence number is the retry that an RNR NAK asked for. */
    boolean claimsRound(Packet resend, long sequence) {
        Request first = window.log.covering(sequence);
        if (wait == null || !wait.awaitsResend || !asksFor(wait, sequence, first)) {
            noteDisturbance(resend);
            return false;
        }
        // One that starts later has lost the retry itself before the capture point.
        if (sequence > wait.sequence || !isEarly(wait, resend)) {
            earlyResends = sequence > wait.sequence ? earlyResends : 0;
            wait.awaitsResend = false;
        } else {
            judgeEarlyResend(wait, resend, first);
        }
        return true;
    }

    /** A NAK does not ask for an earlier message. */
    private boolean asksFor(Wait current, long sequence, @Nullable Request first) {
        if (sequence >= current.sequence) {
            return sequence <= current.sequence + 1;
        }
        return first != null
                && !first.packet.needsResource()
                && !window.any(sequence, current.sequence - 1, each -> each.packet.endsMessage());
    }

    private void noteDisturbance(Packet sign) {
        disturbedUntil = sign.nanos() + AT_ONCE_NANOS;
    }

    private static boolean isEarly(Wait current, Packet resend) {
        long asked = Timeouts.rnrWaitNanos(Syndrome.code(current.timedNak.syndrome()));
        return resend.nanos() - current.timedNak.nanos() < asked * 9 / 10
                && asked >= AT_ONCE_NANOS / 10
                && !current.timedNak.isLost();
    }

    /** A requester that never got the NAK may resend early, so once proves nothing unless no timer is that quick. */
    private void judgeEarlyResend(Wait current, Packet resend, @Nullable Request first) {
        long asked = Timeouts.rnrWaitNanos(Syndrome.code(current.timedNak.syndrome()));
        long waited = resend.nanos() - current.timedNak.nanos();
        boolean certain = current.timedNak.fate() == Packet.Fate.DELIVERED
                || (waited < AT_ONCE_NANOS && !current.hasCompanion && asked > 2 * AT_ONCE_NANOS);
        // The packet may have left before the NAK arrived: the network repeats or delays one promptly and unchanged,
        // and another recovery's resends can cross the NAK. The real retry is then still to come.
        boolean doubtful = first == null
                || resend.nanos() < disturbedUntil
                || (first.packet.identity() == resend.identity()
                        && resend.nanos() - first.lastSentNanos < AT_ONCE_NANOS / 2);
        current.awaitsResend = doubtful;
        if (current.naksAtEarlyResend == current.naks) {
            return;
        }
        current.naksAtEarlyResend = current.naks;
        earlyResends++;
        if (doubtful ? earlyResends > 3 : earlyResends > 1 || certain) {
            direction.violation(
                    "after an RNR NAK the requester waits at least the time that the NAK states",
                    "resent after " + Words.time(waited) + " of a wait of " + Timeouts.describe(asked),
                    resend,
                    current.timedNak);
        }
    }

    void countResend() {
        if (wait != null) {
            wait.resent++;
        }
    }

    void onResponse(Packet response, long covered) {
        if (wait != null && wait.success == null && covered >= wait.sequence) {
            wait.success = response;
            wait.awaitsResend = false;
        }
    }

    long lostNanos() {
        return lostNanos;
    }

    /** Returns the sequence number at which the requester gave up, or the largest long. */
    long finish(boolean refused) {
        Wait last = wait;
        return close(refused) && last != null ? last.sequence : Long.MAX_VALUE;
    }

    private boolean close(boolean movedOn) {
        Wait ended = wait;
        wait = null;
        if (ended == null) {
            return false;
        }
        long asked = Timeouts.rnrWaitNanos(Syndrome.code(ended.lastNak.syndrome()));
        boolean unlimited = ended.naks > MAX_FINITE_RETRIES + 1
                || direction.negotiatedRnrRetry > Math.min(MAX_FINITE_RETRIES, ended.naks - 1);
        boolean outlasted = direction.context.endNanos - ended.lastNak.nanos() > 2 * asked + 10 * AT_ONCE_NANOS;
        boolean gaveUp = ended.success == null
                && !movedOn
                && ended.awaitsResend
                && !unlimited
                && (outlasted || !direction.context.cutShort);
        long nanos = ended.success == null ? 0 : ended.success.nanos() - ended.firstNak.nanos();
        lostNanos += nanos;
        String outcome;
        String effect;
        if (gaveUp) {
            outcome = direction.sender() + " did not try again, which fits rnr_retry " + (ended.naks - 1)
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
        String what = ended.request == null ? "PSN " + ended.firstNak.psn() : ended.request.describe();
        Opcode opcode = ended.request == null ? null : ended.request.packet.opcode();
        boolean paging = opcode != null && !opcode.takesReceive();
        direction.context.findings.add(direction
                .occurrence(Code.RECEIVER_NOT_READY, gaveUp ? Severity.ERROR : Severity.WARNING, effect)
                .at(ended.firstNak.psn(), ended.evidence.add(ended.success))
                .costing(ended.resent, nanos)
                .summary(direction.peer().sender() + (paging ? " was not ready for " : " had no receive posted for ")
                        + what + ": " + Words.count(ended.naks, "RNR NAK") + " asking for a wait of "
                        + Timeouts.describe(asked) + ". " + outcome)
                .effect(effect)
                .advice(
                        paging
                                ? "This packet takes no receive, so the responder is probably paging memory in (on-demand paging): prefetch or pin the region."
                                : "Post receives before the peer can send, and repost them sooner. Raising rnr_retry (7 is unlimited) rides out longer"
                                        + " gaps; a smaller min_rnr_timer on the receiver shortens each wait."));
        return gaveUp;
    }
}
