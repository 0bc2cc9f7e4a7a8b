package io.jrxe.analyzer.connection;

import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.rpc.Conversation;
import io.jrxe.analyzer.summary.ConnectionSummary;
import io.jrxe.analyzer.summary.Handshake;
import io.jrxe.analyzer.summary.RpcTotals;
import io.jrxe.analyzer.transport.Direction;
import io.jrxe.analyzer.transport.explain.CongestionReports;
import io.jrxe.wire.Service;
import io.jrxe.wire.cm.CmType;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Two directions, of which the second may be a stand-in. */
final class Connection {
    private static final int MAX_CM_MESSAGES = 32;

    /** The direction that spoke first. */
    final Direction forward;

    final Packet first;
    final List<ConnectionTable.QpKey> keys = new ArrayList<>(2);
    private final List<String> cmMessages = new ArrayList<>(0);
    Service service;
    String state = "open";

    @Nullable
    Handshake handshake;

    @Nullable
    Conversation rpc;

    boolean paired;
    boolean retired;

    /** The count of all packets when this connection last had one. */
    long lastUse;

    /** Responses that matched no request so far. */
    int unmatchedResponses;

    Connection(Direction forward, Packet first, Service service) {
        this.forward = forward;
        this.first = first;
        this.service = service;
    }

    void note(CmType type) {
        if (cmMessages.size() < MAX_CM_MESSAGES) {
            cmMessages.add(type.name());
        }
    }

    ConnectionSummary finish() {
        Direction backward = forward.peer();
        forward.finish();
        backward.finish();
        forward.compareMtuWithPeer();
        backward.compareMtuWithPeer();
        CongestionReports.path(forward);
        CongestionReports.path(backward);
        List<RpcTotals> calls = rpc == null ? List.of() : rpc.finish();
        String outcome = forward.hasFailed() || backward.hasFailed() ? "failed" : state;
        return new ConnectionSummary(
                service.name(),
                first.envelope().encapsulation().toString(),
                outcome,
                Math.abs(first.frame()),
                forward.mtu(),
                cmMessages,
                handshake,
                calls,
                forward.summary(),
                backward.summary());
    }
}
