package io.jrxe.analyzer.transport.recovery;

import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.decode.Packet.Fate;
import io.jrxe.analyzer.transport.explain.GapReports;
import io.jrxe.analyzer.transport.state.Request;
import io.jrxe.analyzer.transport.state.Sender;
import org.jspecify.annotations.Nullable;

/** Losses that a second capture proves: the sender's end has the packet and the receiver's does not. */
public final class ProvenLosses {

    private final Sender sender;
    private @Nullable Packet latest;

    public ProvenLosses(Sender sender) {
        this.sender = sender;
    }

    /** A first sending is held back, as an answer without a resend would prove that the other capture missed it. */
    public void onRequest(Packet packet, @Nullable Request request, boolean certain) {
        if (request != null && request.unconfirmedLoss != null) {
            GapReports.provenLoss(sender, request.unconfirmedLoss, null);
            request.unconfirmedLoss = null;
        }
        if (packet.isLost()) {
            latest = packet;
            if (certain || request == null) {
                GapReports.provenLoss(sender, packet, null);
            } else {
                request.unconfirmedLoss = packet;
            }
        } else if (packet.fate() == Fate.MISSED_AT_SENDER
                && !packet.verdict().isBad()
                && (request == null || !request.resent)) {
            GapReports.missed(sender, packet, false);
        }
    }

    public void onResponse(Packet packet, @Nullable Request request) {
        if (packet.isLost()) {
            latest = packet;
            GapReports.provenLoss(sender, packet, request == null ? null : request.packet);
        } else if (packet.fate() == Fate.MISSED_AT_SENDER && !packet.verdict().isBad()) {
            GapReports.missed(sender, packet, false);
        }
    }

    public void onRetire(Request request, boolean answered) {
        if (request.unconfirmedLoss != null && answered) {
            GapReports.missed(sender, request.unconfirmedLoss, true);
        } else if (request.unconfirmedLoss != null) {
            GapReports.provenLoss(sender, request.unconfirmedLoss, null);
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
}
