package io.jrxe.analyzer.transport.state;

import io.jrxe.analyzer.decode.IcrcVerdict;
import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.finding.Code;
import io.jrxe.analyzer.finding.Occurrence;
import io.jrxe.analyzer.finding.Severity;
import io.jrxe.analyzer.stream.Route;
import org.jspecify.annotations.Nullable;

/** What is known of one QP as a sender of packets: its addresses, its counts and what the CM agreed for it. */
public abstract class Sender {
    public final AnalysisState context;
    public final TrafficCounter counters = new TrafficCounter();
    public final CongestionSigns congestion = new CongestionSigns();
    public final PacketSizes sizes = new PacketSizes(this);
    public final Surroundings.Host host;
    private final int serial;
    private final Route route;
    protected final String source;
    protected final String destination;
    private int destinationQp;

    /** From the CM, or -1. */
    public int negotiatedDepth = -1;

    public int negotiatedMtu;
    public int negotiatedRnrRetry = -1;

    public @Nullable Packet negotiation;

    /** The rule that this end's requests broke last. */
    public @Nullable Breach latestBreach;

    protected Sender(AnalysisState context, Route route, String source, String destination, int destinationQp) {
        this.context = context;
        this.route = route;
        this.source = source;
        this.destination = destination;
        this.destinationQp = destinationQp;
        host = context.surroundings.host(route);
        serial = context.nextSerial();
    }

    /** The QP at the other end. */
    public abstract Sender peer();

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

    public boolean carries(Packet packet) {
        return packet.destinationQp() == destinationQp && route.carries(packet.envelope());
    }

    /** The sending end in words. */
    public String name() {
        return source + (peer().destinationQp < 0 ? "" : " QP " + peer().destinationQp);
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
        if (counters.packets == 0) {
            context.surroundings.noteSender(packet.envelope());
        }
        counters.count(packet);
        congestion.count(packet, peer().congestion.cnps > 0);
        context.surroundings.pauses.accept(packet);
        context.surroundings.markSeen |= congestion.marks + congestion.cnps > 0;
        context.surroundings.ecnSeen |= packet.envelope().ecn() != 0;
        countManagement(packet);
    }

    /** Counts a packet only as a sign that the sending host is alive. */
    public void countManagement(Packet packet) {
        if (!packet.isLost()) {
            host.latestNanos = Math.max(host.latestNanos, packet.nanos());
            host.station.latestNanos = Math.max(host.station.latestNanos, packet.nanos());
        }
        host.goodIcrcs += packet.verdict() == IcrcVerdict.OK ? 1 : 0;
        host.badIcrcs += packet.verdict().isBad() ? 1 : 0;
    }

    public Occurrence occurrence(Code code, Severity severity, String variant) {
        return new Occurrence(serial, code, severity, variant);
    }

    /** The path MTU as far as this end's packets, the CM or the other end's packets tell; else 0. */
    public int mtu() {
        if (sizes.mtu != 0) {
            return sizes.mtu;
        }
        return negotiatedMtu != 0 ? negotiatedMtu : peer().sizes.mtu;
    }
}
