package io.jrxe.analyzer.transport.explain;

import io.jrxe.analyzer.decode.Event;
import io.jrxe.analyzer.decode.EventText;
import io.jrxe.analyzer.decode.IcmpError;
import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.decode.Pause;
import io.jrxe.analyzer.transport.state.PacketSizes;
import io.jrxe.analyzer.transport.state.Request;
import io.jrxe.analyzer.transport.state.RequestWindow;
import io.jrxe.analyzer.transport.state.Sender;
import io.jrxe.analyzer.transport.state.Stall;
import io.jrxe.text.Words;
import org.jspecify.annotations.Nullable;

/**
 * What distinguishes one unanswered request from another, and so points to the cause.
 *
 * @param witness further evidence, if there is any
 */
record SilencePattern(String text, String advice, @Nullable Event witness) {
    private static final String MTU_ADVICE =
            "Raise the link MTU on every hop to the path MTU plus 100 bytes, or lower path_mtu on both QPs. An Ethernet MTU of 1500 allows 1024.";

    /** A pause that came this long before the first unanswered packet can still be the cause. */
    private static final long PAUSE_REACH_NANOS = 100_000_000;

    /** Smaller packets fit every link. */
    private static final int LARGE_PAYLOAD = 1024;

    /** Shorter bursts fit every queue. */
    private static final int LONG_BURST = 4;

    private static final String BURST_ADVICE =
            "Look for tail drops at a switch port, a policer or a socket buffer. Deepen that queue, enable PFC, or pace the sender.";

    static SilencePattern of(Sender sender, RequestWindow window, Stall stall) {
        IcmpError error = sender.host.error;
        if (error != null && error.nanos() >= stall.startNanos) {
            return new SilencePattern(
                    "It follows an ICMP error from " + error.reporter() + ": " + error.meaning() + ".",
                    error.tooBig()
                            ? MTU_ADVICE
                            : "Check that an RDMA device is up at the destination, and that routes and firewalls pass UDP port 4791.",
                    error);
        }
        Request request = stall.request;
        if (request != null && request.packet.verdict().isBad() && (request.damaged || !sender.host.hasGoodIcrcs())) {
            return new SilencePattern(
                    "Its ICRC is wrong, and a responder drops such packets in silence.",
                    "See the bad-icrc finding.",
                    null);
        }
        Pause pause = sender.context.surroundings.latestPause;
        if (pause != null && pause.nanos() >= stall.startNanos - PAUSE_REACH_NANOS) {
            return new SilencePattern(
                    "It follows a pause: " + pause.source() + " stopped the link with " + pause.name() + " frames.",
                    "Find the port that keeps sending pauses, and enable the switch's PFC watchdog.",
                    pause);
        }
        Packet stray = sender.peer().host.strayAnswer;
        if (window.acknowledged < window.first && stray != null && stray.nanos() >= stall.startNanos) {
            sender.peer().host.explainedStrayPsn = stray.psn();
            return new SilencePattern(
                    "The other host did send " + EventText.brief(stray)
                            + ", which fits no request. Probably the two ends disagree about the starting PSN.",
                    "The responder's rq_psn must equal the requester's sq_psn: check the values that the two ends exchanged.",
                    stray);
        }
        boolean hostAlive =
                sender.peer().host.station.latestNanos > stall.witness.nanos() && sender.peer().host != sender.host;
        if (onlyLargePackets(sender, window, stall)) {
            return new SilencePattern(
                    "Only large packets go unanswered: smaller ones got through"
                            + (hostAlive || stall.sign == Stall.Sign.SEQUENCE_NAK
                                    ? "."
                                    : " before. An outage that began just then would look the same."),
                    MTU_ADVICE,
                    null);
        }
        int burst = packetsBeforeAnAnswerIsDue(window);
        if (stall.resent > stall.rounds && window.any(stall.target, window.next, each -> each.late)) {
            return new SilencePattern(
                    "The resends were losing packets too, before the capture point, as in a queue that overflows.",
                    BURST_ADVICE,
                    null);
        }
        boolean tailUnseen = stall.sign == Stall.Sign.REQUEST_ABSENT && stall.target == window.next;
        if (tailUnseen && burst > 0) {
            return new SilencePattern(
                    "Each time, only the first " + Words.count(burst, "packet")
                            + " passed the capture point, and none of them asks for an answer. A queue too shallow for the burst drops its tail like this.",
                    BURST_ADVICE,
                    null);
        }
        boolean longBurst = burst >= LONG_BURST && burst > sender.host.longestRunDelivered;
        if (longBurst && window.acknowledged >= window.first) {
            return new SilencePattern(
                    "No answer is due before packet " + burst
                            + " of each burst, and no burst that long is known to have got through. A queue too shallow for it would drop its tail every time. An outage that began just then would look the same.",
                    BURST_ADVICE + " If nothing drops, check that the peer and its link are up.",
                    null);
        }
        if (window.acknowledged < window.first && stall.sign != Stall.Sign.SEQUENCE_NAK) {
            boolean heard = sender.peer().host.station.latestNanos != Long.MIN_VALUE;
            return new SilencePattern(
                    "This connection was never answered"
                            + (heard
                                    ? ", though the host does send other RoCE packets."
                                    : ", and the capture has no RoCE packet from that host at all.")
                            + (longBurst
                                    ? " No answer is due before packet " + burst
                                            + " of each burst, so a queue too shallow for it would look the same."
                                    : ""),
                    (heard
                                    ? ""
                                    : "Make sure that the capture sees both directions, and that firewalls pass UDP port 4791. ")
                            + "Check that the peer's QP had reached RTR, and the QP number, GID index and starting PSN that the two ends exchanged.",
                    null);
        }
        if (hostAlive) {
            return new SilencePattern(
                    "One QP fell silent, while its host went on sending.",
                    "The peer's QP was probably destroyed or in the error state: check the peer application's log and asynchronous events."
                            + (sender.peer().host.latestNanos > stall.witness.nanos()
                                    ? ""
                                    : " It sent only to other hosts, so also look for drops on the path between these two."),
                    null);
        }
        return new SilencePattern(
                "The whole host fell silent: it answered earlier requests, and the capture has no RoCE packet from it since.",
                "Check whether the peer process or host died, or the link or route went down. Raise timeout or retry_cnt only to ride out short outages.",
                null);
    }

    /** From the oldest unanswered packet through the first that demands an answer. */
    private static int packetsBeforeAnAnswerIsDue(RequestWindow window) {
        int from = window.log.indexAt(window.acknowledged + 1);
        for (int i = from; i < window.log.size(); i++) {
            Packet packet = window.log.get(i).packet;
            if (packet.ackRequest() || packet.needsResource()) {
                return i - from + 1;
            }
        }
        return window.log.size() - from;
    }

    private static boolean onlyLargePackets(Sender sender, RequestWindow window, Stall stall) {
        Request request = stall.request;
        if (stall.sign == Stall.Sign.SEQUENCE_NAK && request == null) {
            Request survivor = window.log.atOrAfter(stall.target);
            return survivor != null
                    && survivor.resent
                    && survivor.packet.payloadLength() < Math.max(sender.mtu(), LARGE_PAYLOAD);
        }
        if (request == null) {
            return false;
        }
        boolean read = request.isRead();
        long size = read
                ? Math.min(request.packet.remoteLength(), sender.mtu() == 0 ? PacketSizes.MAX_MTU : sender.mtu())
                : request.packet.payloadLength();
        int delivered = (read ? sender.peer() : sender).host.largestDelivered;
        boolean smallerArrived = sender.host.largestDelivered >= 0
                || stall.sign == Stall.Sign.SEQUENCE_NAK
                || sender.negotiation != null;
        return smallerArrived && size >= LARGE_PAYLOAD && size > delivered;
    }
}
