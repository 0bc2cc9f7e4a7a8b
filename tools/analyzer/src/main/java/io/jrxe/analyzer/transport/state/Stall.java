package io.jrxe.analyzer.transport.state;

import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.finding.Evidence;
import io.jrxe.analyzer.finding.Loss;
import io.jrxe.wire.Operation;
import io.jrxe.wire.Psn;
import io.jrxe.wire.Syndrome;
import org.jspecify.annotations.Nullable;

/** One stall: from the first sign that a packet went missing to the answer that ends it. */
public final class Stall {
    /** What the capture point saw. */
    public enum Sign {
        /** The responder sent a sequence NAK. */
        SEQUENCE_NAK,
        /** The request was absent the first time round, and no NAK was seen. */
        REQUEST_ABSENT,
        /** A response was absent, and was asked for again. */
        RESPONSE_ABSENT,
        /** The response passed here, and the request was resent all the same. */
        RESPONSE_IGNORED,
        /** The answer and the resend crossed. */
        LATE_ANSWER,
        /** Only silence. */
        SILENCE
    }

    private static final long TIMER_TICK_NANOS = 10_000_000;

    public final Sign sign;

    /** The sequence number whose answer ends the stall. */
    public final long target;

    public final Packet witness;
    public final Evidence evidence = new Evidence();

    /** The part of the evidence that showed the loss. */
    public final Evidence opening = new Evidence();

    public @Nullable Request request;

    public long startNanos;

    /** The first packet that the trouble affected. */
    public int psn;

    public @Nullable Loss loss;

    /** The packet that a second capture shows to have been lost. */
    public @Nullable Packet culprit;

    /** Whether a wrong ICRC accounts for it. */
    public boolean damaged;

    /** Whether the packet that a NAK asked for came both late and again, so that it was overtaken rather than lost. */
    public boolean reordered;

    public int rounds;
    public long resent;
    public long lastRoundNanos;

    /** The first sequence number that was still unused when the latest round began. */
    public long unusedAtLastRound;

    /** The shortest wait before a round that a timer started, or 0. */
    public long intervalNanos;

    /** The latest such wait. */
    public long latestIntervalNanos;

    /** The wait before the first round if a timer started it, or 0. */
    public long firstWaitNanos;

    public @Nullable Packet answer;

    /** In the latest round, how many later READs and atomics were replayed while the target was not. */
    public int laterReplays;

    public long firstLaterReplay;

    public Stall(Sign sign, long target, @Nullable Request request, Packet witness) {
        this.sign = sign;
        this.target = target;
        this.request = request;
        this.witness = witness;
        psn = Psn.of(target);
        startNanos = request == null ? witness.nanos() : Math.min(witness.nanos(), request.lastSentNanos);
        evidence.add(request == null ? null : request.packet).add(witness);
    }

    /** Takes a response as the answer, if it is one. */
    public void onResponse(Packet response, long sequence, boolean firstPass) {
        boolean data = !response.is(Operation.ACKNOWLEDGE);
        // Every response but a sequence NAK shows that the packet which it names has arrived.
        long arrived = response.syndrome() == Syndrome.PSN_SEQUENCE_ERROR ? sequence - 1 : sequence;
        boolean answered = arrived >= target;
        if (answered && request != null && request.packet.needsResource() && (concernsResponse() || !firstPass)) {
            answered = data && (sequence == target || (sequence < request.end && !firstPass));
            if (data && !firstPass && sequence >= request.end && response.endsMessage() && laterReplays++ == 0) {
                firstLaterReplay = sequence;
                evidence.add(response);
            }
        }
        if (answered) {
            answer = response;
            evidence.add(response);
        }
    }

    /** Whether the waits grow, as with a ConnectX's adaptive retransmission. They then tell nothing of the QP's settings. */
    public boolean backsOff() {
        // A software timer may fire up to a tick late, which must not pass for a doubling.
        return intervalNanos > 0
                && latestIntervalNanos >= intervalNanos * 19 / 10
                && latestIntervalNanos - intervalNanos > TIMER_TICK_NANOS;
    }

    public boolean concernsResponse() {
        return sign == Sign.RESPONSE_ABSENT || sign == Sign.RESPONSE_IGNORED;
    }
}
