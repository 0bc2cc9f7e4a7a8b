package io.jrxe.analyzer.transport;

import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.finding.Code;
import io.jrxe.analyzer.finding.Evidence;
import io.jrxe.analyzer.finding.Loss;
import io.jrxe.analyzer.finding.Occurrence;
import io.jrxe.analyzer.finding.Severity;
import io.jrxe.wire.Psn;
import java.util.ArrayList;
import java.util.List;

/** Packets that the capture lacks although no one asked for them again. */
final class Gaps {
    /** A gap is reported only after this many more, since its packets may yet turn up out of order. */
    private static final int MAX_OPEN = 32;

    private record Gap(long from, long to, Packet witness, boolean acknowledged) {}

    private final Direction direction;
    private final List<Gap> open = new ArrayList<>();

    Gaps(Direction direction) {
        this.direction = direction;
    }

    static Occurrence captureGap(Direction direction, String variant) {
        return direction
                .occurrence(Code.CAPTURE_GAP, Severity.NOTE, variant)
                .effect("Nothing: this is a flaw of the capture, not loss on the network.")
                .advice(
                        "For a complete capture use a larger buffer (tcpdump -B), a short snap length (-s 160) or a faster mirror port.");
    }

    /**
     * Notes that requests were skipped.
     *
     * @param acknowledged whether the witness is a response that covers them, rather than a later request
     */
    void missing(long from, long to, Packet witness, boolean acknowledged) {
        if (from >= to) {
            return;
        }
        open.add(new Gap(from, to, witness, acknowledged));
        while (open.size() > MAX_OPEN) {
            report(open.remove(0));
        }
    }

    void found(long from, long to) {
        for (Gap gap : List.copyOf(open)) {
            if (gap.from < to && from < gap.to) {
                open.remove(gap);
                missing(gap.from, from, gap.witness, gap.acknowledged);
                missing(to, gap.to, gap.witness, gap.acknowledged);
            }
        }
    }

    void missingResponses(Request request) {
        direction.context.findings.add(captureGap(direction, "responses")
                .at(Psn.of(request.nextResponse), Evidence.of(request.packet, request.overtaker))
                .summary("The capture lacks response PSN " + Psn.of(request.nextResponse) + " to " + request.describe()
                        + ", but " + direction.sender() + " did not ask for it again while the capture ran."));
    }

    void finish() {
        open.forEach(this::report);
        open.clear();
    }

    private void report(Gap gap) {
        long count = gap.to - gap.from;
        String psns = count == 1 ? "PSN " + Psn.of(gap.from) : "PSNs " + Psn.of(gap.from) + " to " + Psn.of(gap.to - 1);
        Occurrence occurrence;
        if (gap.acknowledged) {
            occurrence = captureGap(direction, "requests")
                    .summary("The capture lacks " + psns + " from " + direction.sender() + ", which "
                            + direction.peer().sender() + " acknowledged.");
        } else {
            occurrence = direction
                    .occurrence(Code.REQUEST_LOST, Severity.WARNING, "unreliable")
                    .marking(new Loss(gap.witness.frame(), false, Psn.of(gap.from), false))
                    .summary("UC " + psns + " from " + direction.sender()
                            + " never passed the capture point. UC has no acknowledgements, so the"
                            + " capture may also just have missed " + (count == 1 ? "it." : "them."))
                    .effect(KnownLosses.UNRELIABLE_EFFECT)
                    .advice(LossReports.LOSS_ADVICE);
        }
        direction.context.findings.add(occurrence.at(Psn.of(gap.from), Evidence.of(gap.witness)));
    }
}
