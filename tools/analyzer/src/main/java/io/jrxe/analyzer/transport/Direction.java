package io.jrxe.analyzer.transport;

import io.jrxe.analyzer.decode.Envelope;
import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.stream.Route;
import io.jrxe.analyzer.summary.DirectionSummary;
import io.jrxe.analyzer.summary.RequestTotals;
import io.jrxe.analyzer.summary.Timeline;
import io.jrxe.analyzer.transport.explain.RuleReports;
import io.jrxe.analyzer.transport.rules.SizeRules;
import io.jrxe.analyzer.transport.state.AnalysisState;
import io.jrxe.analyzer.transport.state.Sender;
import io.jrxe.wire.Opcode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The packets that one QP sends: its own requests, and its responses to the requests of its peer. The peer is a
 * stand-in without packets until the opposite direction is found.
 */
public final class Direction extends Sender {
    private final List<Integer> serials = new ArrayList<>(1);
    private int sourcePort = -1;
    private Direction peer = this;
    private @Nullable RequestStream requests;

    private Direction(AnalysisState context, Route route, String source, String destination, int destinationQp) {
        super(context, route, source, destination, destinationQp);
        serials.add(serial());
    }

    /** The direction of a packet, with a stand-in for its peer. A QP number of -1 means unknown. */
    public static Direction of(AnalysisState context, Envelope envelope, int destinationQp) {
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

    @Override
    public Direction peer() {
        return peer;
    }

    public RequestStream requests() {
        if (requests == null) {
            requests = new RequestStream(this);
        }
        return requests;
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
            SizeRules.check(this, packet, opcode);
        }
        return opcode.operation().isResponse()
                ? peer.requests().onResponse(packet, damaged)
                : requests().onRequest(packet, damaged);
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

    /** Reports a disagreement about the path MTU, unless it has been named as the cause of a refusal. */
    public void compareMtuWithPeer() {
        RuleReports.mtuMismatch(this);
    }

    public DirectionSummary summary() {
        RequestTotals work =
                requests == null ? new RequestTotals(Map.of(), Map.of(), 0, null, 0, 0, 0, -1, -1) : requests.summary();
        return new DirectionSummary(
                serials,
                source,
                peer.destinationQp(),
                destination,
                destinationQp(),
                sizes.mtu,
                negotiatedDepth,
                counters.summary(),
                work,
                requests == null ? Timeline.NONE : requests.timeline(),
                congestion.summary(peer.congestion));
    }

    /** The UDP source port of the latest packet, or -1. */
    public int sourcePort() {
        return sourcePort;
    }
}
