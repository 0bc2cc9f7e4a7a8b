package io.jrxe.analyzer.transport;

import io.jrxe.analyzer.decode.Event;
import io.jrxe.analyzer.decode.EventText;
import io.jrxe.analyzer.decode.IcmpError;
import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.decode.Pause;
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

    static SilencePattern of(Direction direction, RequestWindow window, Recovery recovery) {
        IcmpError error = direction.host.error;
        if (error != null && error.nanos() >= recovery.startNanos) {
            return new SilencePattern(
                    "It follows an ICMP error from " + error.reporter() + ": " + error.meaning() + ".",
                    error.tooBig()
                            ? MTU_ADVICE
                            : "Check that an RDMA device is up at the destination, and that routes and firewalls pass UDP port 4791.",
                    error);
        }
        Request request = recovery.request;
        if (request != null
                && request.packet.verdict().isBad()
                && (request.damaged || !direction.host.hasGoodIcrcs())) {
            return new SilencePattern(
                    "Its ICRC is wrong, and a responder drops such packets in silence.",
                    "See the bad-icrc finding.",
                    null);
        }
        Pause pause = direction.context.surroundings.latestPause;
        if (pause != null && pause.nanos() >= recovery.startNanos - PAUSE_REACH_NANOS) {
            return new SilencePattern(
                    "It follows a pause: " + pause.source() + " stopped the link with " + pause.name() + " frames.",
                    "Find the port that keeps sending pauses, and enable the switch's PFC watchdog.",
                    pause);
        }
        Packet stray = direction.peer().host.strayAnswer;
        if (window.acknowledged < window.first && stray != null && stray.nanos() >= recovery.startNanos) {
            direction.peer().host.explainedStrayPsn = stray.psn();
            return new SilencePattern(
                    "The other host did send " + EventText.brief(stray)
                            + ", which fits no request. Probably the two ends disagree about the starting PSN.",
                    "The responder's rq_psn must equal the requester's sq_psn: check the values that the two ends exchanged.",
                    stray);
        }
        boolean hostAlive =
                direction.peer().host.latestNanos > recovery.witness.nanos() && direction.peer().host != direction.host;
        if (onlyLargePackets(direction, window, recovery)) {
            return new SilencePattern(
                    "Only large packets go unanswered: smaller ones got through"
                            + (hostAlive || recovery.sign == Recovery.Sign.SEQUENCE_NAK
                                    ? "."
                                    : " before. An outage that began just then would look the same."),
                    MTU_ADVICE,
                    null);
        }
        if (window.acknowledged < window.first && recovery.sign != Recovery.Sign.SEQUENCE_NAK) {
            boolean heard = direction.peer().host.latestNanos != Long.MIN_VALUE;
            return new SilencePattern(
                    "This connection was never answered"
                            + (heard
                                    ? ", though the host does send other RoCE packets."
                                    : ", and the capture has no RoCE packet from that host at all."),
                    (heard
                                    ? ""
                                    : "Make sure that the capture sees both directions, and that firewalls pass UDP port 4791. ")
                            + "Check that the peer's QP had reached RTR, and the QP number, GID index and starting PSN that the two ends exchanged.",
                    null);
        }
        if (hostAlive) {
            return new SilencePattern(
                    "One QP fell silent, while its host went on sending.",
                    "The peer's QP was probably destroyed or in the error state: check the peer application's log and asynchronous events.",
                    null);
        }
        return new SilencePattern(
                "The whole host fell silent: it answered earlier requests, and the capture has no RoCE packet from it since.",
                "Check whether the peer process or host died, or the link or route went down. Raise timeout or retry_cnt only to ride out short outages.",
                null);
    }

    private static boolean onlyLargePackets(Direction direction, RequestWindow window, Recovery recovery) {
        Request request = recovery.request;
        if (recovery.sign == Recovery.Sign.SEQUENCE_NAK && request == null) {
            Request survivor = window.log.atOrAfter(recovery.target);
            return survivor != null
                    && survivor.resent
                    && survivor.packet.payloadLength() < Math.max(direction.mtu(), LARGE_PAYLOAD);
        }
        if (request == null) {
            return false;
        }
        boolean read = request.isRead();
        long size = read
                ? Math.min(request.packet.remoteLength(), direction.mtu() == 0 ? PacketSizes.MAX_MTU : direction.mtu())
                : request.packet.payloadLength();
        int delivered = (read ? direction.peer() : direction).host.largestDelivered;
        boolean smallerArrived = direction.host.largestDelivered >= 0
                || recovery.sign == Recovery.Sign.SEQUENCE_NAK
                || direction.negotiation != null;
        return smallerArrived && size >= LARGE_PAYLOAD && size > delivered;
    }
}
