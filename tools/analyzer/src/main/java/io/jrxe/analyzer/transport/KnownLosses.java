package io.jrxe.analyzer.transport;

import io.jrxe.analyzer.decode.EventText;
import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.decode.Packet.Fate;
import io.jrxe.analyzer.finding.Code;
import io.jrxe.analyzer.finding.Evidence;
import io.jrxe.analyzer.finding.Loss;
import io.jrxe.analyzer.finding.Occurrence;
import io.jrxe.analyzer.finding.Severity;
import io.jrxe.wire.Service;
import org.jspecify.annotations.Nullable;

/** Losses that a second capture proves: the sender's end has the packet and the receiver's does not. */
final class KnownLosses {
    static final String UNRELIABLE_EFFECT =
            "The whole message is dropped in silence, while its sender sees a successful completion.";

    private static final String VARIANT = "both ends";

    private final Direction direction;
    private @Nullable Packet latest;

    KnownLosses(Direction direction) {
        this.direction = direction;
    }

    /** A first sending is held back, as an answer without a resend would prove that the other capture missed it. */
    void onRequest(Packet packet, @Nullable Request request, boolean certain) {
        if (request != null && request.unconfirmedLoss != null) {
            report(request.unconfirmedLoss, null);
            request.unconfirmedLoss = null;
        }
        if (packet.isLost()) {
            latest = packet;
            if (certain || request == null) {
                report(packet, null);
            } else {
                request.unconfirmedLoss = packet;
            }
        } else if (packet.fate() == Fate.MISSED_AT_SENDER
                && !packet.verdict().isBad()
                && (request == null || !request.resent)) {
            missed(packet, "it arrived");
        }
    }

    void onResponse(Packet packet, @Nullable Request request) {
        if (packet.isLost()) {
            latest = packet;
            report(packet, request == null ? null : request.packet);
        } else if (packet.fate() == Fate.MISSED_AT_SENDER && !packet.verdict().isBad()) {
            missed(packet, "it arrived");
        }
    }

    void onRetire(Request request, boolean answered) {
        if (request.unconfirmedLoss != null && answered) {
            missed(request.unconfirmedLoss, "it was acknowledged");
        } else if (request.unconfirmedLoss != null) {
            report(request.unconfirmedLoss, null);
        }
    }

    /** The lost packet that accounts for a recovery of this request, if one does. */
    @Nullable
    Packet culprit(@Nullable Request request) {
        if (request != null && request.unconfirmedLoss != null) {
            return request.unconfirmedLoss;
        }
        return latest != null
                        && (request == null
                                || latest.nanos() >= request.packet.nanos()
                                || latest.psn() == request.packet.psn())
                ? latest
                : null;
    }

    /** Charges a recovery to the loss that caused it. */
    void charge(Packet culprit, Evidence evidence, long resent, long nanos, @Nullable Code failure) {
        direction.context.findings.amend(kindOf(culprit)
                .at(culprit.psn(), evidence)
                .costing(resent, nanos)
                .endingIn(failure));
    }

    private Occurrence kindOf(Packet lost) {
        return direction.occurrence(
                lost.isResponse() ? Code.RESPONSE_LOST : Code.REQUEST_LOST, Severity.WARNING, VARIANT);
    }

    private void report(Packet lost, @Nullable Packet answered) {
        Direction way = lost.isResponse() ? direction.peer() : direction;
        Service service = Service.of(lost.opcodeByte());
        direction.context.findings.add(kindOf(lost)
                .at(lost.psn(), Evidence.of(lost, answered))
                .marking(Loss.of(lost))
                .summary(EventText.brief(lost) + " was lost on the way from " + way.sender() + " to "
                        + way.peer().sender() + ": the capture at its sender has it, and the other does not.")
                .effect(service == Service.UC || service == Service.UD ? UNRELIABLE_EFFECT : LossReports.DELAY_EFFECT)
                .advice(LossReports.LOSS_ADVICE));
    }

    private void missed(Packet packet, String proof) {
        direction.context.findings.add(Gaps.captureGap(direction, VARIANT)
                .at(packet.psn(), Evidence.of(packet))
                .summary((packet.frame() < 0 ? "This" : "The other end's") + " capture lacks " + EventText.brief(packet)
                        + ", although " + proof + "."));
    }
}
