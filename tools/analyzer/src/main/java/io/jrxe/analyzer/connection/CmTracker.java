package io.jrxe.analyzer.connection;

import io.jrxe.analyzer.connection.ConnectionTable.Member;
import io.jrxe.analyzer.connection.ConnectionTable.QpKey;
import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.finding.Code;
import io.jrxe.analyzer.finding.Evidence;
import io.jrxe.analyzer.finding.Severity;
import io.jrxe.analyzer.stream.Route;
import io.jrxe.analyzer.transport.Direction;
import io.jrxe.analyzer.transport.state.AnalysisState;
import io.jrxe.wire.Service;
import io.jrxe.wire.cm.CmField;
import io.jrxe.wire.cm.CmType;
import io.jrxe.wire.cm.CmView;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Follows CM conversations: binds the QPs that they name, and reports rejects and repeats. */
final class CmTracker {
    private static final int MAX_CONVERSATIONS = 2 * ConnectionTable.MAX_FOLLOWED;

    /** A conversation as one of its two ends knows it. */
    private record Name(Route hosts, long id) {}

    private final AnalysisState context;
    private final ConnectionTable table;
    private final Map<Name, CmExchange> conversations = new LinkedHashMap<>();

    /** Connections that an RTU shows to be up, whose REP and hence whose passive QP the capture lacks. */
    private final Map<Route, Connection> halfKnown = new HashMap<>();

    CmTracker(AnalysisState context, ConnectionTable table) {
        this.context = context;
        this.table = table;
    }

    /** Returns the direction that the message travels in, and whether it is a repeat. */
    CmExchange.Step accept(Packet packet, CmView cm) {
        Route hosts = Route.of(packet.envelope()).hosts();
        boolean resolution = cm.type() == CmType.SIDR_REQ || cm.type() == CmType.SIDR_REP;
        long own = cm.type() == CmType.SIDR_REP ? 0 : cm.get(resolution ? CmField.REQUEST_ID : CmField.LOCAL_COMM_ID);
        boolean opens = cm.type() == CmType.REQ || cm.type() == CmType.SIDR_REQ;
        long theirs = opens ? 0 : cm.get(resolution ? CmField.REQUEST_ID : CmField.REMOTE_COMM_ID);
        Name sender = new Name(hosts, own);
        Name receiver = new Name(hosts.reversedHosts(), theirs);
        CmExchange exchange = own == 0 && !opens ? null : conversations.get(sender);
        if (exchange != null && exchange.isFinished()) {
            exchange = null; // its ids have been used again
        }
        boolean fromOpener = exchange != null
                && exchange.openerId == own
                && exchange.opener().equals(hosts);
        if (exchange == null && !opens) {
            exchange = conversations.get(receiver);
        }
        if (exchange == null || exchange.connection.retired || (opens && exchange.isOtherThan(cm))) {
            if (exchange != null) {
                exchange.finish();
            }
            exchange = new CmExchange(context, connectionFor(packet, cm), hosts, own);
            conversations.remove(sender);
            fromOpener = true;
        }
        if (own != 0 || opens) {
            remember(sender, exchange);
        }
        CmExchange.Step step = exchange.accept(packet, cm, fromOpener);
        if (!step.repeat()) {
            apply(exchange, packet, cm);
        }
        return step;
    }

    private Connection connectionFor(Packet packet, CmView cm) {
        Member member = cm.type() == CmType.DREQ
                ? table.find(new QpKey(Route.of(packet.envelope()), (int) cm.get(CmField.REMOTE_QPN), -1))
                : null;
        return member != null ? member.connection() : table.open(packet, -1, serviceOf(cm));
    }

    private static Service serviceOf(CmView cm) {
        return switch (cm.type()) {
            case SIDR_REQ, SIDR_REP -> Service.UD;
            case REQ ->
                switch ((int) cm.get(CmField.TRANSPORT_TYPE)) {
                    case 1 -> Service.UC;
                    case 3 -> Service.XRC;
                    default -> Service.RC;
                };
            case REP -> isFromXrcTarget(cm) ? Service.XRC : Service.RC;
            default -> Service.RC;
        };
    }

    /** A REP names no service, but only an XRC target puts its number in place of an EE context. */
    private static boolean isFromXrcTarget(CmView reply) {
        return reply.get(CmField.QPN) == 0 && reply.get(CmField.EECN) != 0;
    }

    private void remember(Name name, CmExchange exchange) {
        conversations.put(name, exchange);
        if (conversations.size() > MAX_CONVERSATIONS) {
            Iterator<CmExchange> oldest = conversations.values().iterator();
            oldest.next().finish();
            oldest.remove();
        }
    }

    private void apply(CmExchange exchange, Packet packet, CmView cm) {
        Connection connection = exchange.connection;
        Packet request = exchange.request();
        switch (cm.type()) {
            case REQ -> {
                connection.state = "connecting";
                connection.forward.peer().destinationQp((int) cm.get(CmField.QPN));
            }
            case REP -> {
                connection.state = "accepted";
                if (request != null) {
                    connect(connection, request, packet, cm);
                } else {
                    connection.forward.peer().destinationQp((int)
                            cm.get(isFromXrcTarget(cm) ? CmField.EECN : CmField.QPN));
                    expect(connection, Route.of(packet.envelope()).hosts());
                }
            }
            case RTU -> {
                connection.state = "established";
                if (!connection.paired && request != null) {
                    expect(connection, Route.of(packet.envelope()).hosts());
                } else if (!connection.paired && connection.forward.peer().destinationQp() >= 0) {
                    // The capture lacks the REQ, but the REP has named the QP that this end will send to.
                    Direction active = connection.forward.peer();
                    table.bind(new QpKey(Route.of(packet.envelope()), active.destinationQp(), -1), connection, active);
                }
            }
            case REJ -> connection.state = "rejected";
            case DREQ -> connection.state = "disconnecting";
            case DREP -> connection.state = "disconnected";
            case SIDR_REQ -> connection.state = "resolving";
            case SIDR_REP -> {
                boolean resolved = cm.get(CmField.STATUS) == 0;
                connection.state = resolved ? "resolved" : "rejected";
                if (resolved && request != null) {
                    connection.forward.destinationQp((int) cm.get(CmField.QPN));
                    expect(connection, Route.of(request.envelope()).hosts());
                }
            }
            case MRA -> {}
        }
    }

    private void expect(Connection connection, Route hosts) {
        if (halfKnown.size() >= ConnectionTable.MAX_FOLLOWED) {
            halfKnown.clear();
        }
        halfKnown.put(hosts, connection);
    }

    /** The connection whose CM messages left open which QP this packet, the first of its QP, would go to or come from. */
    @Nullable
    Connection claim(Packet packet, Service service) {
        Route hosts = Route.of(packet.envelope()).hosts();
        Connection connection = halfKnown.get(hosts);
        if (connection == null
                || connection.retired
                || connection.service != service
                || (connection.forward.destinationQp() >= 0
                        && connection.forward.destinationQp() != packet.destinationQp())) {
            return null;
        }
        return halfKnown.remove(hosts);
    }

    private void connect(Connection connection, Packet requestPacket, Packet replyPacket, CmView reply) {
        CmView request = Objects.requireNonNull(requestPacket.cm());
        Direction active = connection.forward;
        Direction passive = active.peer();
        active.destinationQp((int) reply.get(connection.service == Service.XRC ? CmField.EECN : CmField.QPN));
        int mtu = 128 << request.get(CmField.PATH_MTU);
        int activeHolds = (int) request.get(CmField.RESPONDER_RESOURCES);
        active.negotiate(replyPacket, mtu, (int) reply.get(CmField.RESPONDER_RESOURCES), (int)
                reply.get(CmField.RNR_RETRY_COUNT));
        passive.negotiate(requestPacket, mtu, activeHolds, (int) request.get(CmField.RNR_RETRY_COUNT));
        connection.paired = true;
        table.bind(new QpKey(Route.of(requestPacket.envelope()), active.destinationQp(), -1), connection, active);
        table.bind(new QpKey(Route.of(replyPacket.envelope()), passive.destinationQp(), -1), connection, passive);
        long passiveSends = reply.get(CmField.INITIATOR_DEPTH);
        if (passiveSends > activeHolds) {
            context.findings.add(
                    passive.occurrence(Code.IRD_EXCEEDED, Severity.WARNING, "CM")
                            .at(-1, Evidence.of(requestPacket, replyPacket))
                            .summary(passive.name() + " accepted with initiator depth " + passiveSends
                                    + ", but " + active.name() + " offered to hold only " + activeHolds
                                    + " READs and atomics.")
                            .effect(
                                    "Nothing until that many are outstanding; then IBV_WC_REM_INV_REQ_ERR, or IBV_WC_RETRY_EXC_ERR after a loss.")
                            .advice(
                                    "Pass rdma_accept an initiator_depth no larger than the one in the connect request event."));
        }
    }

    void finish() {
        conversations.values().forEach(CmExchange::finish);
    }
}
