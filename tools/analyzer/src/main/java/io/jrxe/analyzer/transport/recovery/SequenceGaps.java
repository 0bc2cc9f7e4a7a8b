package io.jrxe.analyzer.transport.recovery;

import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.transport.explain.GapReports;
import io.jrxe.analyzer.transport.state.Sender;
import java.util.ArrayList;
import java.util.List;

/** Packets that the capture lacks although no one asked for them again. */
public final class SequenceGaps {
    /** A gap is reported only after this many more, since its packets may yet turn up out of order. */
    private static final int MAX_OPEN = 32;

    private record Gap(long from, long to, Packet witness, boolean acknowledged) {}

    private final Sender sender;
    private final List<Gap> open = new ArrayList<>();
    private boolean reported;

    public SequenceGaps(Sender sender) {
        this.sender = sender;
    }

    /**
     * Notes that requests were skipped.
     *
     * @param acknowledged whether the witness is a response that covers them, rather than a later request
     */
    public void missing(long from, long to, Packet witness, boolean acknowledged) {
        if (from >= to) {
            return;
        }
        open.add(new Gap(from, to, witness, acknowledged));
        while (open.size() > MAX_OPEN) {
            report(open.remove(0));
        }
    }

    public void found(long from, long to) {
        for (Gap gap : List.copyOf(open)) {
            if (gap.from < to && from < gap.to) {
                open.remove(gap);
                missing(gap.from, from, gap.witness, gap.acknowledged);
                missing(to, gap.to, gap.witness, gap.acknowledged);
            }
        }
    }

    public void finish() {
        open.forEach(this::report);
        open.clear();
    }

    public boolean reportedAny() {
        return reported;
    }

    private void report(Gap gap) {
        reported = true;
        GapReports.missingRequests(sender, gap.from, gap.to, gap.witness, gap.acknowledged);
    }
}
