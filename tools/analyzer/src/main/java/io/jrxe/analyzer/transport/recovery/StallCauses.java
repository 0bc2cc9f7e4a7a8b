package io.jrxe.analyzer.transport.recovery;

import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.finding.Loss;
import io.jrxe.analyzer.transport.state.Request;
import io.jrxe.analyzer.transport.state.RequestWindow;
import io.jrxe.analyzer.transport.state.Sender;
import io.jrxe.analyzer.transport.state.Stall;
import io.jrxe.analyzer.transport.state.Stall.Sign;
import io.jrxe.wire.Operation;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads from the first sign of a stall which packet went missing, and begins its {@link Stall}. */
final class StallCauses {
    private final Sender sender;
    private final RequestWindow window;
    private final RecentResponses recentResponses = new RecentResponses();
    private boolean asksForAcks;

    StallCauses(Sender sender, RequestWindow window) {
        this.sender = sender;
        this.window = window;
    }

    void onRequest(Packet request) {
        asksForAcks |= request.ackRequest();
    }

    void onResponse(Packet response, long sequence) {
        if (response.is(Operation.RDMA_READ_RESPONSE) && !response.endsMessage()) {
            recentResponses.add(sequence, response.frame());
        }
    }

    Stall ofSequenceNak(Packet nak, long sequence, @Nullable Request request) {
        Stall stall = new Stall(Sign.SEQUENCE_NAK, sequence, request, nak);
        Request following = window.log.atOrAfter(sequence);
        stall.loss = request != null
                ? Loss.of(request.packet)
                : new Loss(following == null ? nak.frame() : following.packet.frame(), false, nak.psn(), false);
        if (request == null && following != null) {
            stall.startNanos = following.packet.nanos();
            stall.evidence.add(following.packet);
        }
        return stall;
    }

    /** Why a round began that no NAK asked for. Null if it shows nothing wrong. */
    @Nullable
    Stall ofUnaskedRound(
            Packet packet, long sequence, @Nullable Request request, boolean wasAbsent, long silenceNanos) {
        if (request == null) {
            return new Stall(
                    sequence <= window.acknowledged ? Sign.RESPONSE_IGNORED : Sign.SILENCE, sequence, null, packet);
        }
        if (wasAbsent) {
            return absent(sequence < window.first ? Sign.SILENCE : Sign.REQUEST_ABSENT, sequence, request, packet);
        }
        long age = packet.nanos() - request.lastSentNanos;
        if (request.packet.needsResource() && (request.responses > 0 || request.answer != null)) {
            boolean madeByNetwork =
                    packet.fate() == Packet.Fate.MISSED_AT_SENDER && age < StallTracker.TOO_SOON_FOR_A_TIMER_NANOS;
            return madeByNetwork ? null : lostData(packet, sequence, request);
        }
        boolean messageAcknowledged = window.acknowledged >= window.next - 1
                || window.any(sequence, window.acknowledged, each -> each.packet.endsMessage());
        if (request.answer != null && messageAcknowledged) {
            return age < StallTracker.TOO_SOON_FOR_A_TIMER_NANOS ? null : ignoredAck(packet, request, request.answer);
        }
        long oldest = window.acknowledged + 1;
        Request last = Objects.requireNonNull(window.log.last());
        // A responder that has yet to say anything may have been waiting for the rest of the first message.
        boolean stalledInMidMessage = !last.packet.endsMessage()
                && sequence == window.first
                && silenceNanos >= StallTracker.PAUSE_BETWEEN_ROUNDS_NANOS;
        if (sender.peer().counters.packets == 0 && !stalledInMidMessage) {
            return new Stall(Sign.SILENCE, sequence, request, packet);
        }
        if (sequence > oldest && age < StallTracker.TOO_SOON_FOR_A_TIMER_NANOS) {
            return null;
        }
        if (oldest >= window.forgotten && window.log.covering(oldest) == null) {
            return absent(Sign.REQUEST_ABSENT, oldest, null, packet);
        }
        // A timer runs only for a packet that demands an answer. If none came by here, that packet is the lost one.
        if ((asksForAcks || !last.packet.endsMessage())
                && !window.any(oldest, window.next, each -> each.packet.ackRequest() || each.packet.needsResource())) {
            Stall stall = absent(Sign.REQUEST_ABSENT, window.next, null, packet);
            stall.startNanos = last.lastSentNanos;
            stall.evidence.add(last.packet);
            return stall;
        }
        long target = Math.max(sequence, oldest);
        Stall stall = new Stall(Sign.SILENCE, target, window.log.covering(target), packet);
        stall.evidence.add(last.packet);
        return stall;
    }

    private static Stall absent(Sign sign, long target, @Nullable Request request, Packet witness) {
        Stall stall = new Stall(sign, target, request, witness);
        stall.loss = sign == Sign.SILENCE ? null : new Loss(witness.frame(), false, stall.psn, false);
        return stall;
    }

    private static Stall ignoredAck(Packet resend, Request request, Packet ack) {
        boolean crossed = ack.nanos() - request.lastSentNanos > 10 * (resend.nanos() - ack.nanos());
        Stall stall = new Stall(crossed ? Sign.LATE_ANSWER : Sign.RESPONSE_IGNORED, request.sequence, request, resend);
        stall.evidence.add(ack);
        if (crossed) {
            stall.answer = ack;
        } else {
            stall.psn = ack.psn();
            stall.loss = Loss.of(ack);
        }
        return stall;
    }

    private Stall lostData(Packet resend, long sequence, Request request) {
        boolean absent = request.nextResponse >= sequence && !request.hasAllResponses();
        Stall stall = new Stall(
                absent ? Sign.RESPONSE_ABSENT : Sign.RESPONSE_IGNORED,
                absent ? request.nextResponse : sequence,
                request,
                resend);
        Packet last = request.lastResponse;
        if (absent) {
            Packet witness = request.overtaker != null ? request.overtaker : resend;
            stall.evidence.add(witness);
            stall.loss = new Loss(witness.frame(), false, stall.psn, true);
        } else {
            long frame = last != null && last.psn() == stall.psn ? last.frame() : recentResponses.frameOf(sequence);
            if (frame != 0) {
                stall.evidence.addFrame(frame);
            }
            stall.loss = new Loss(frame != 0 ? frame : resend.frame(), frame != 0, stall.psn, true);
        }
        return stall;
    }
}
