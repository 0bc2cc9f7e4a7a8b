package io.jrxe.script.run;

import io.jrxe.script.syntax.Statement;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.CmId;
import io.jrxe.verbs.cm.ConnParam;
import io.jrxe.verbs.cm.EventChannel;
import io.jrxe.verbs.cm.PortSpace;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** One connection through the connection manager, between the first QPs of the two nodes. */
final class CmConnection {
    private static final int DEFAULT_PORT = 7471;

    private final Declarations declared;
    private final WorkPoster posting;
    private final Map<String, EventChannel> channels = new LinkedHashMap<>();
    private final Map<String, CmId> connections = new HashMap<>();

    CmConnection(Declarations declared, WorkPoster posting) {
        this.declared = declared;
        this.posting = posting;
    }

    /** A connector's QP exists from the start, so that receives can be posted before it connects. */
    void prepare(Statement connect) {
        Side side = declared.side(connect.subject());
        if (!connections.containsKey(side.name)) {
            CmId id = channel(side).createId(PortSpace.TCP);
            id.resolveAddress(new InetSocketAddress(
                    declared.other(side).vector().gid().toInetAddress(), connect.integer("port", DEFAULT_PORT)));
            channel(side).getEvent(Duration.ZERO);
            id.resolveRoute();
            channel(side).getEvent(Duration.ZERO);
            adopt(side, id);
        }
    }

    boolean hasConnection(Side side) {
        return connections.containsKey(side.name);
    }

    void run(Statement call) {
        Side side = declared.side(call.subject());
        switch (call.form()) {
            case LISTEN -> {
                CmId listener = channel(side).createId(PortSpace.TCP);
                listener.bind(call.integer("port", DEFAULT_PORT));
                listener.listen(1);
            }
            case CONNECT -> connection(side).connect(terms(side, call));
            case ACCEPT -> connection(side).accept(terms(side, call));
            case REJECT -> connection(side).reject(privateData(call));
            default -> connection(side).disconnect();
        }
    }

    /** Takes a node's next event, and does what any application would do about it. */
    Optional<CmEvent> nextEvent(Side side) {
        EventChannel channel = channels.get(side.name);
        Optional<CmEvent> next = channel == null ? Optional.empty() : channel.getEvent(Duration.ZERO);
        next.ifPresent(event -> {
            if (event.type() == CmEvent.Type.CONNECT_REQUEST && !hasConnection(side)) {
                adopt(side, event.id());
            } else if (event.type() == CmEvent.Type.ESTABLISHED
                    && side.declaration.has("min_rnr_timer")
                    && side.first().qp().state() == QpState.RTS) {
                side.first().qp().modify(QpChange.settings().minRnrTimer(side.declaration.integer("min_rnr_timer", 0)));
            }
        });
        return next;
    }

    private void adopt(Side side, CmId id) {
        connections.put(side.name, id);
        side.first().attach(id.createQp(side.verbs().pd(false), Setup.qpInit(declared, side.first())));
        posting.postDeclaredReceives(side.declaration);
    }

    /** The statement's fields, and else the node's. What is in neither is left to the connection manager. */
    private ConnParam terms(Side side, Statement call) {
        Statement own = side.declaration.with(call.values());
        Statement other = declared.other(side).declaration;
        ConnParam terms = ConnParam.defaults()
                .privateData(privateData(call))
                .pathMtu(Mtu.of(own.integer("mtu", side.first().mtu())))
                .retryCount(own.integer("retry_cnt", other.integer("retry_cnt", 7)))
                // This one configures the other side's QP.
                .rnrRetryCount(other.integer("rnr_retry", 7));
        terms = own.has("ird") ? terms.responderResources(own.integer("ird", 0)) : terms;
        terms = own.has("ord") ? terms.initiatorDepth(own.integer("ord", 0)) : terms;
        return own.has("timeout") ? terms.ackTimeout(own.integer("timeout", 0)) : terms;
    }

    private static byte[] privateData(Statement call) {
        return call.find("data")
                .map(data -> data.repeated(data.bytes().capacity()))
                .orElse(new byte[0]);
    }

    private CmId connection(Side side) {
        CmId id = connections.get(side.name);
        if (id == null) {
            throw new Mismatch("a connection or a request for one on " + side.name, "none has come");
        }
        return id;
    }

    private EventChannel channel(Side side) {
        return channels.computeIfAbsent(side.name, unused -> side.verbs().device.createEventChannel());
    }
}
