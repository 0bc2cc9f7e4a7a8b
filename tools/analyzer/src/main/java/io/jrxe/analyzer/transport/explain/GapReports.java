package io.jrxe.analyzer.transport.explain;

import io.jrxe.analyzer.decode.EventText;
import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.finding.Code;
import io.jrxe.analyzer.finding.Evidence;
import io.jrxe.analyzer.finding.Loss;
import io.jrxe.analyzer.finding.Occurrence;
import io.jrxe.analyzer.finding.Severity;
import io.jrxe.analyzer.transport.state.Request;
import io.jrxe.analyzer.transport.state.Sender;
import io.jrxe.wire.Psn;
import io.jrxe.wire.Service;
import org.jspecify.annotations.Nullable;

/** Puts into words the packets that a capture lacks, and the losses that a second capture proves. */
public final class GapReports {
    private static final String BOTH_ENDS = "both ends";

    private GapReports() {}

    public static void missingRequests(Sender sender, long from, long to, Packet witness, boolean acknowledged) {
        long count = to - from;
        String psns = count == 1 ? "PSN " + Psn.of(from) : "PSNs " + Psn.of(from) + " to " + Psn.of(to - 1);
        Occurrence occurrence;
        if (acknowledged) {
            occurrence = captureGap(sender, "requests")
                    .summary("The capture lacks " + psns + " from " + sender.name() + ", which "
                            + sender.peer().name() + " acknowledged.");
        } else {
            occurrence = sender.occurrence(Code.REQUEST_LOST, Severity.WARNING, "unreliable")
                    .marking(new Loss(witness.frame(), false, Psn.of(from), false))
                    .summary("UC " + psns + " from " + sender.name()
                            + " never passed the capture point. UC has no acknowledgements, so the"
                            + " capture may also just have missed " + (count == 1 ? "it." : "them."))
                    .effect(Phrases.UNRELIABLE_EFFECT)
                    .advice(Phrases.lossAdvice(sender));
        }
        sender.context.findings.add(occurrence.at(Psn.of(from), Evidence.of(witness)));
    }

    /** Charges a recovery to the loss that caused it. */
    public static void charge(
            Sender sender, Packet culprit, Evidence evidence, long resent, long nanos, @Nullable Code failure) {
        sender.context.findings.amend(kindOf(sender, culprit)
                .at(culprit.psn(), evidence)
                .costing(resent, nanos)
                .endingIn(failure));
    }

    /** The sender's capture has the packet, and the other does not. */
    public static void provenLoss(Sender sender, Packet lost, @Nullable Packet answered) {
        Sender way = lost.isResponse() ? sender.peer() : sender;
        Service service = Service.of(lost.opcodeByte());
        sender.context.findings.add(kindOf(sender, lost)
                .at(lost.psn(), Evidence.of(lost, answered))
                .marking(Loss.of(lost))
                .summary(EventText.brief(lost) + " was lost on the way from " + way.name() + " to "
                        + way.peer().name() + ": the capture at its sender has it, and the other does not.")
                .effect(
                        service == Service.UC || service == Service.UD
                                ? Phrases.UNRELIABLE_EFFECT
                                : Phrases.DELAY_EFFECT)
                .advice(Phrases.lossAdvice(sender)));
    }

    /** One of two captures lacks a packet that arrived or, if {@code acknowledged}, was answered. */
    public static void missed(Sender sender, Packet packet, boolean acknowledged) {
        sender.context.findings.add(captureGap(sender, BOTH_ENDS)
                .at(packet.psn(), Evidence.of(packet))
                .summary((packet.frame() < 0 ? "This" : "The other end's") + " capture lacks " + EventText.brief(packet)
                        + (acknowledged ? ", although it was acknowledged." : ", although it arrived.")));
    }

    private static Occurrence kindOf(Sender sender, Packet lost) {
        return sender.occurrence(
                lost.isResponse() ? Code.RESPONSE_LOST : Code.REQUEST_LOST, Severity.WARNING, BOTH_ENDS);
    }

    private static Occurrence captureGap(Sender sender, String variant) {
        return sender.occurrence(Code.CAPTURE_GAP, Severity.NOTE, variant)
                .effect("Nothing: this is a flaw of the capture, not loss on the network.")
                .advice(
                        "For a complete capture use a larger buffer (tcpdump -B), a short snap length (-s 160) or a faster mirror port.");
    }

    public static void missingResponses(Sender sender, Request request) {
        sender.context.findings.add(captureGap(sender, "responses")
                .at(Psn.of(request.nextResponse), Evidence.of(request.packet, request.overtaker))
                .summary("The capture lacks response PSN " + Psn.of(request.nextResponse) + " to "
                        + Phrases.describe(request.packet) + ", but " + sender.name()
                        + " did not ask for it again while the capture ran."));
    }
}
