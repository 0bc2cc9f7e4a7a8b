package io.jrxe.analyzer.transport;

import io.jrxe.analyzer.decode.Envelope;
import io.jrxe.analyzer.decode.IcrcVerdict;
import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.finding.Code;
import io.jrxe.analyzer.finding.Evidence;
import io.jrxe.analyzer.finding.Occurrence;
import io.jrxe.analyzer.finding.Severity;
import io.jrxe.analyzer.stream.Route;
import io.jrxe.analyzer.summary.DirectionSummary;
import io.jrxe.analyzer.summary.Work;
import io.jrxe.wire.Opcode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The packets that one QP sends: its own requests, and its responses to the requests of its peer. The peer is a
 * stand-in without packets until the opposite direction is found.
 */
public final class Direction {
    final Context context;
    final Counters counters = new Counters();
    final PacketSizes sizes = new PacketSizes(this);
    final Surroundings.Host host;
    private final List<Integer> serials = new ArrayList<>(1);
    private final int serial;
    private final Route route;
    private final String source;
    private final String destination;
    private int destinationQp;
    private int sourcePort = -1;
    private Direction peer = this;
    private @Nullable RequestStream requests;

    /** From the CM, or -1. */
    int negotiatedDepth = -1;

    int negotiatedMtu;
    int negotiatedRnrRetry = -1;

    @Nullable
    Packet negotiation;

    private Direction(Context context, Route route, String source, String destination, int destinationQp) {
        this.context = context;
        this.route = route;
        this.source = source;
        this.destination = destination;
        this.destinationQp = destinationQp;
        host = context.surroundings.host(route);
        serial = context.nextSerial();
        serials.add(serial);
    }

    /** The direction of a packet, with a stand-in for its peer. A QP number of -1 means unknown. */
    public static Direction of(Context context, Envelope envelope, int destinationQp) {
        Route route = Route.of(envelope);
        String source = envelope.sourceText();
        String destination = envelope.destinationText();
        Direction direction = new Direction(context, route, source, destination, destinationQp);
        direction.peer = new Direction(context, route.reversedHosts(), destination, source, -1);
        direction.peer.peer = direction;
        return direction;
    }

    /** Replaces both stand-ins. What was concluded about them stands. */
    public void pairWith(Direction other) {
        peer.finish();
        other.peer.finish();
        other.serials.addAll(peer.serials);
        serials.addAll(other.peer.serials);
        peer = other;
        other.peer = this;
    }

    public Direction peer() {
        return peer;
    }

    public int serial() {
        return serial;
    }

    public Route route() {
        return route;
    }

    public int destinationQp() {
        return destinationQp;
    }

    public void destinationQp(int qp) {
        destinationQp = qp;
    }

    /** The UDP source port of the latest packet, or -1. */
    public int sourcePort() {
        return sourcePort;
    }

    public boolean carries(Packet packet) {
        return packet.destinationQp() == destinationQp && route.carries(packet.envelope());
    }

    /** The sending end in words. */
    public String sender() {
        return source + (peer.destinationQp < 0 ? "" : " QP " + peer.destinationQp);
    }

    public RequestStream requests() {
        if (requests == null) {
            requests = new RequestStream(this);
        }
        return requests;
    }

    /**
     * Records what the CM agreed for this direction's requests.
     *
     * @param by the message in which the responder states its depth
     */
    public void negotiate(Packet by, int mtu, int depth, int rnrRetryCount) {
        negotiation = by;
        negotiatedMtu = PacketSizes.isMtu(mtu) ? mtu : 0;
        negotiatedDepth = depth;
        negotiatedRnrRetry = rnrRetryCount;
    }

    /** Counts a packet that goes to this direction's QP. */
    public void count(Packet packet) {
        counters.count(packet);
        countManagement(packet);
    }

    /** Counts a packet only as a sign that the sending host is alive. */
    public void countManagement(Packet packet) {
        if (!packet.isLost()) {
            host.latestNanos = Math.max(host.latestNanos, packet.nanos());
        }
        host.goodIcrcs += packet.verdict() == IcrcVerdict.OK ? 1 : 0;
        host.badIcrcs += packet.verdict().isBad() ? 1 : 0;
    }

    /**
     * Follows a request or response of a connected service.
     *
     * @param damaged whether its receiver would have dropped it for a wrong ICRC
     * @return whether it was sent before
     */
    public boolean follow(Packet packet, Opcode opcode, boolean damaged) {
        sourcePort = packet.envelope().sourcePort();
        if (!damaged) {
            sizes.check(packet, opcode);
        }
        return opcode.operation().isResponse()
                ? peer.requests().onResponse(packet, damaged)
                : requests().onRequest(packet, damaged);
    }

    public Occurrence occurrence(Code code, Severity severity, String variant) {
        return new Occurrence(serial, code, severity, variant);
    }

    /** Reports that this direction's sender broke a rule with a packet. */
    public void violation(String rule, String deed, Packet packet, @Nullable Packet earlier) {
        violation(Severity.WARNING, rule, deed, packet, earlier);
    }

    void violation(Severity severity, String rule, String deed, Packet packet, @Nullable Packet earlier) {
        Direction requester = packet.isResponse() ? peer : this;
        String role = packet.isResponse() ? "responder" : "requester";
        context.findings.add(requester
                .occurrence(Code.PROTOCOL_VIOLATION, severity, rule)
                .at(packet.psn(), Evidence.of(packet, earlier))
                .summary("The " + role + " " + sender() + " " + deed + " (" + packet.name() + ", PSN " + packet.psn()
                        + "). The rule: " + rule + ".")
                .effect(
                        packet.isResponse()
                                ? "A strict requester drops the response or fails the work request; a lax one may report success wrongly."
                                : "A strict responder drops the request, or refuses it and fails the connection.")
                .advice("Fix the " + role
                        + "'s transport, in its device, firmware or driver. No application setting causes this."));
    }

    /** Draws the conclusions that had to wait for the end. */
    public void finish() {
        if (requests != null) {
            requests.finish();
        }
    }

    public boolean hasFailed() {
        return requests != null && requests.hasFailed();
    }

    boolean wasRefused() {
        return requests != null && requests.wasRefused();
    }

    /** The path MTU as far as this end's packets, the CM or the other end's packets tell; else 0. */
    public int mtu() {
        if (sizes.mtu != 0) {
            return sizes.mtu;
        }
        return negotiatedMtu != 0 ? negotiatedMtu : peer.sizes.mtu;
    }

    /** Reports a disagreement about the path MTU, unless it has been named as the cause of a refusal. */
    public void compareMtuWithPeer() {
        sizes.reportMismatch();
    }

    public DirectionSummary summary() {
        Work work = requests == null ? new Work(Map.of(), Map.of(), 0, null, 0, 0, 0, -1, -1) : requests.summary();
        return new DirectionSummary(
                serials,
                source,
                peer.destinationQp,
                destination,
                destinationQp,
                sizes.mtu,
                negotiatedDepth,
                counters.summary(),
                work);
    }
}
