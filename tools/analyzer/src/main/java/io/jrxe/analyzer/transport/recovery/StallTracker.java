package io.jrxe.analyzer.transport.recovery;

import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.transport.explain.StallReports;
import io.jrxe.analyzer.transport.state.Request;
import io.jrxe.analyzer.transport.state.RequestWindow;
import io.jrxe.analyzer.transport.state.Sender;
import io.jrxe.analyzer.transport.state.Stall;
import io.jrxe.analyzer.transport.state.Stall.Sign;
import io.jrxe.wire.Operation;
import org.jspecify.annotations.Nullable;

/**
 * Explains resends. Go-back-N repeats everything after one missing packet, so resends are first gathered into rounds,
 * and the rounds that wait for one answer into a {@link Stall}, whose first sign {@link StallCauses} reads.
 */
public final class StallTracker {
    /** A repeat of an answered request within this time is a duplicate made by the network, not by a timer. */
    static final long TOO_SOON_FOR_A_TIMER_NANOS = 500_000;

    /** Resends that go forward belong to one round unless they are this far apart. */
    static final long PAUSE_BETWEEN_ROUNDS_NANOS = 20_000_000;

    private final Sender sender;
    private final RequestWindow window;
    private final ProvenLosses losses;
    private final RnrTracker rnr;
    private final StallReports reports;
    private final StallOutcomes outcomes;
    private final StallCauses causes;

    private @Nullable Stall current;
    private @Nullable Packet damagedResponse;
    private boolean nakAwaitsRound;
    private Round round = Round.NONE;

    /** The first of the latest requests that were all seen late, and how many they are. */
    private @Nullable Request lateRun;

    private int lateRunLength;
    private long previousSequence;
    private long previousEnd;
    private long lastActivityNanos;

    private long resends;
    private long recoveries;
    private long lostNanos;
    private long shortestIntervalNanos = Long.MAX_VALUE;
    private int impliedRetryCount = -1;

    /** To what the resends now passing are charged. */
    private enum Round {
        NONE,
        RECOVERY,
        NOT_READY,
        UNEXPLAINED
    }

    public StallTracker(Sender sender, RequestWindow window, ProvenLosses losses, RnrTracker rnr) {
        this.sender = sender;
        this.window = window;
        this.losses = losses;
        this.rnr = rnr;
        reports = new StallReports(sender, window);
        outcomes = new StallOutcomes(sender, window, reports);
        causes = new StallCauses(sender, window);
    }

    public void onFirstSighting(Request request) {
        causes.onRequest(request.packet);
        if (!request.late) {
            round = Round.NONE;
            lateRun = null;
        } else if (round != Round.NONE && request.sequence > previousSequence) {
            countResend();
        } else if (lateRun != null && request.sequence == previousEnd) {
            lateRunLength++;
        } else {
            round = Round.NONE;
            lateRun = request;
            lateRunLength = 1;
        }
        pass(request.packet, request.sequence, request.end);
    }

    public void onResend(Packet packet, long sequence, @Nullable Request request) {
        boolean onward = sequence >= previousEnd && packet.nanos() - lastActivityNanos < PAUSE_BETWEEN_ROUNDS_NANOS;
        if (round == Round.NONE && onward && lateRun != null) {
            // What looked like stragglers was the start of this round: their first sending never came here.
            beginRound(lateRun.packet, lateRun.sequence, lateRun, true);
            for (int i = 0; i < lateRunLength; i++) {
                countResend();
            }
        } else if (round == Round.NONE
                || !onward
                || (nakAwaitsRound && current != null && sequence == current.target)) {
            beginRound(packet, sequence, request, false);
        }
        lateRun = null;
        countResend();
        pass(packet, sequence, request == null ? sequence + 1 : request.end);
    }

    private void pass(Packet packet, long sequence, long end) {
        previousSequence = sequence;
        previousEnd = end;
        lastActivityNanos = packet.nanos();
    }

    private void countResend() {
        resends++;
        if (round == Round.NOT_READY) {
            rnr.countResend();
        } else if (round == Round.RECOVERY && current != null) {
            current.resent++;
        }
    }

    private void beginRound(Packet packet, long sequence, @Nullable Request request, boolean wasAbsent) {
        if (current != null && ignoresNakForUnusedPsn(current, packet, sequence)) {
            sender.context.surroundings.acceptStray(current.witness);
            current = null;
        }
        Stall stall = current;
        boolean asked = nakAwaitsRound
                && stall != null
                && (sequence <= stall.target
                        || stall.answer == null
                        || packet.nanos() - stall.witness.nanos() < TOO_SOON_FOR_A_TIMER_NANOS);
        nakAwaitsRound = false;
        if (!asked && rnr.claimsRound(packet, sequence)) {
            round = Round.NOT_READY;
            return;
        }
        boolean repeated = !asked
                && stall != null
                && stall.answer == null
                && (sequence <= stall.target
                        || (window.acknowledged < stall.target && sender.peer().counters.packets > 0));
        if (!asked && !repeated) {
            stall = causes.ofUnaskedRound(packet, sequence, request, wasAbsent, packet.nanos() - lastActivityNanos);
            if (stall != null) {
                open(stall);
            }
        }
        if (stall == null) {
            round = Round.UNEXPLAINED;
            return;
        }
        round = Round.RECOVERY;
        stall.reordered |=
                asked && !wasAbsent && request != null && request.late && !request.resent && sequence == stall.target;
        if (!asked && !wasAbsent && request != null && isTimerDriven(packet, sequence, request, repeated)) {
            long interval = packet.nanos() - request.lastSentNanos;
            stall.intervalNanos = stall.intervalNanos == 0 ? interval : Math.min(stall.intervalNanos, interval);
            stall.latestIntervalNanos = interval;
            sender.host.backsOff |= stall.backsOff();
            stall.firstWaitNanos = stall.rounds == 0 ? interval : stall.firstWaitNanos;
            shortestIntervalNanos = Math.min(shortestIntervalNanos, interval);
        }
        stall.rounds++;
        recoveries++;
        stall.laterReplays = 0;
        stall.lastRoundNanos = packet.nanos();
        stall.unusedAtLastRound = window.next;
        stall.evidence.add(packet);
    }

    /** A requester that waits for its timer and then starts later than a NAK asked never sent that PSN. */
    private boolean ignoresNakForUnusedPsn(Stall stall, Packet resend, long sequence) {
        return stall.sign == Sign.SEQUENCE_NAK
                && stall.rounds == 0
                && stall.target < window.first
                && window.acknowledged < window.first
                && sequence == window.first
                && resend.startsMessage()
                && resend.nanos() - stall.witness.nanos() >= PAUSE_BETWEEN_ROUNDS_NANOS;
    }

    /** A requester that sees a gap in its responses asks again without waiting. */
    private boolean isTimerDriven(Packet packet, long sequence, Request request, boolean repeated) {
        long silence = packet.nanos() - lastActivityNanos;
        boolean couldSeeGap = request.packet.needsResource() && window.acknowledged > sequence;
        if (sender.peer().counters.packets == 0 || couldSeeGap || repeated) {
            return silence >= PAUSE_BETWEEN_ROUNDS_NANOS
                    || (!couldSeeGap && repeated && silence >= TOO_SOON_FOR_A_TIMER_NANOS);
        }
        return packet.nanos() > request.lastSentNanos;
    }

    public void onSequenceNak(Packet nak, long sequence, @Nullable Request request) {
        if (current != null
                && current.target == sequence
                && (current.answer == null || nakAwaitsRound)
                && current.sign != Sign.SILENCE) {
            current.evidence.add(nak);
        } else {
            Stall stall = causes.ofSequenceNak(nak, sequence, request);
            if (current != null && current.answer == null && current.target == sequence) {
                // The NAK says what the silence could not.
                stall.rounds = current.rounds;
                stall.resent = current.resent;
                stall.startNanos = current.startNanos;
                stall.evidence.add(current.evidence);
                current = null;
            }
            stall.answer = sequence <= window.acknowledged ? nak : null;
            open(stall);
        }
        nakAwaitsRound = true;
    }

    public void onDamagedResponse(Packet response) {
        damagedResponse = response;
    }

    private void open(Stall stall) {
        close();
        stall.opening.add(stall.evidence);
        Request request = stall.request;
        stall.culprit = losses.culprit(request);
        stall.damaged = (request != null
                        && !stall.concernsResponse()
                        && window.any(
                                request.sequence,
                                stall.sign == Sign.SILENCE ? window.next : request.sequence,
                                each -> each.damaged))
                || (damagedResponse != null
                        && stall.sign != Sign.SEQUENCE_NAK
                        && damagedResponse.nanos() >= stall.startNanos);
        current = stall;
    }

    private void close() {
        if (current != null) {
            // The stalls of one QP overlap when a second loss strikes during a recovery, so each ends at its answer.
            long nanos = current.answer == null ? 0 : Math.max(0, current.answer.nanos() - current.startNanos);
            lostNanos += nanos;
            sender.context.recoveries += current.answer == null ? 0 : 1;
            outcomes.recovered(current, nanos);
        }
        current = null;
    }

    public void onResponse(Packet response, long sequence, boolean firstPass) {
        lastActivityNanos = response.nanos();
        causes.onResponse(response, sequence);
        Stall stall = current;
        if (stall == null || stall.answer != null) {
            return;
        }
        if (stall.request == null) {
            stall.request = window.log.covering(stall.target);
        }
        stall.onResponse(response, sequence, firstPass);
        Request request = stall.request;
        if (sequence == stall.target
                && response.is(Operation.RDMA_READ_RESPONSE)
                && !response.startsMessage()
                && request != null
                && request.resent
                && stall.witness.psn() == response.psn()
                && stall.witness.is(Operation.RDMA_READ_REQUEST)) {
            reports.resumedInMidMessage(stall.witness, response);
        }
    }

    /** Returns the sequence number at which the requester gave up, or the largest long. */
    public long finish(boolean refused) {
        Stall last = current;
        if (last == null || last.answer != null) {
            close();
            outcomes.checkFinalSilence(refused, lastActivityNanos);
            return Long.MAX_VALUE;
        }
        current = null;
        if (refused || !outcomes.gaveUp(last)) {
            outcomes.recovered(last, 0);
            return Long.MAX_VALUE;
        }
        impliedRetryCount = sender.host.backsOff || last.rounds > StallReports.MAX_RETRY_COUNT ? -1 : last.rounds;
        return last.target;
    }

    public boolean awaitsResend() {
        return nakAwaitsRound || round != Round.NONE;
    }

    public boolean follows(long sequence) {
        return sequence == previousEnd;
    }

    public long lastActivityNanos() {
        return lastActivityNanos;
    }

    public boolean isStalled() {
        return current != null && current.answer == null;
    }

    public long recoveries() {
        return recoveries;
    }

    public long resends() {
        return resends;
    }

    public long lostNanos() {
        return lostNanos;
    }

    public int impliedTimeout() {
        return shortestIntervalNanos == Long.MAX_VALUE || sender.host.backsOff
                ? -1
                : StallReports.timeoutCode(shortestIntervalNanos);
    }

    public int impliedRetryCount() {
        return impliedRetryCount;
    }
}
