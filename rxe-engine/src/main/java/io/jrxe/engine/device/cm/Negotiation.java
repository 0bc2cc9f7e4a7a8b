package io.jrxe.engine.device.cm;

import io.jrxe.engine.core.cm.ConnectionExchange;
import io.jrxe.engine.core.cm.Offer;
import io.jrxe.engine.core.cm.PathTerms;
import io.jrxe.engine.core.transport.Adapter;
import io.jrxe.engine.core.transport.QueuePairContext;
import io.jrxe.engine.core.transport.qp.StateTable;
import io.jrxe.engine.device.verbs.Connector;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.Limit;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.QpAttribute;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.ConnParam;
import io.jrxe.verbs.cm.ConnParam.Field;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Turns one end's parameters into what it states to the peer, and both ends' statements into its QP's attributes. */
final class Negotiation {
    // Linux's choices between rxe devices.
    static final int ACK_TIMEOUT = 17;
    static final int RESPONSE_TIMEOUT = 20;
    static final int MAX_CM_RETRIES = 15;
    private static final int MIN_RNR_TIMER = 0;

    private final Adapter device;
    private final QpType type;
    private final ConnParam parameters;
    private final int startingPsn;

    Negotiation(Adapter device, QpType type, ConnParam parameters, int startingPsn) {
        this.type = type;
        this.device = device;
        this.parameters = parameters;
        this.startingPsn = startingPsn;
    }

    /** The peer's statement from our side, where its depths change places. */
    static CmEvent.Terms seenFromHere(Offer peer, PathTerms path) {
        return new CmEvent.Terms(
                peer.initiatorDepth(),
                peer.responderResources(),
                path.retryCount(),
                peer.rnrRetry(),
                peer.srq(),
                peer.qpNumber());
    }

    PathTerms path() {
        Mtu active = device.settings.activeMtu();
        int mtu = parameters.get(Field.PATH_MTU).orElse(active.bytes());
        if (mtu > active.bytes()) {
            throw new VerbsException(
                    Errno.EINVAL, "path_mtu " + mtu + " exceeds the port's active_mtu of " + active.bytes());
        }
        return new PathTerms(
                Mtu.of(mtu),
                parameters.get(Field.RETRY_COUNT).orElse(7),
                parameters.get(Field.ACK_TIMEOUT).orElse(ACK_TIMEOUT),
                parameters.get(Field.TRAFFIC_CLASS).orElse(0),
                /* flowLabel= */ 0,
                parameters.get(Field.RESPONSE_TIMEOUT).orElse(RESPONSE_TIMEOUT),
                parameters.get(Field.MAX_CM_RETRIES).orElse(MAX_CM_RETRIES));
    }

    /** What this end states. An acceptor passes the request, whose depths it mirrors unless told otherwise. */
    Offer offer(int qpNumber, @Nullable Offer request) {
        QueuePairContext named = device.queuePair(qpNumber);
        return new Offer(
                type,
                qpNumber,
                startingPsn,
                type == QpType.XRC_SEND
                        ? 0
                        : depth(
                                Field.RESPONDER_RESOURCES,
                                request == null ? Connector.EVERYDAY_DEPTH : request.initiatorDepth(),
                                Limit.MAX_QP_RD_ATOM),
                type == QpType.XRC_RECV
                        ? 0
                        : depth(
                                Field.INITIATOR_DEPTH,
                                request == null ? Connector.EVERYDAY_DEPTH : request.responderResources(),
                                Limit.MAX_QP_INIT_RD_ATOM),
                parameters.get(Field.RNR_RETRY_COUNT).orElse(7),
                type == QpType.XRC_RECV || (named != null && named.sharesReceives()),
                Offer.Extras.NONE);
    }

    /** The change to INIT, RTR or RTS, once the peer has made its statement. The acceptor has the last word on depths. */
    QpChange change(QpState state, ConnectionExchange connection, Offer peer) {
        Offer own = offer(0, peer);
        boolean accepts = connection.isPassive();
        int ird = accepts ? own.responderResources() : peer.initiatorDepth();
        int ord = accepts
                ? own.initiatorDepth()
                : (int) Math.min(peer.responderResources(), device.limits.get(Limit.MAX_QP_INIT_RD_ATOM));
        PathTerms path = connection.path();
        QpChange change = switch (state) {
            case INIT ->
                ird == 0
                        ? QpChange.init(Access.REMOTE_WRITE)
                        : QpChange.init().with(QpAttribute.ACCESS_FLAGS, Connector.EVERY_OPERATION);
            case RTR ->
                QpChange.to(state)
                        .addressVector(connection.peer().trafficClass(path.trafficClass()))
                        .pathMtu(path.mtu())
                        .destQpNumber(peer.qpNumber())
                        .rqPsn(startingPsn)
                        .maxDestRdAtomic(ird)
                        .minRnrTimer(MIN_RNR_TIMER);
            case RTS ->
                QpChange.to(state)
                        .sqPsn(peer.startingPsn())
                        .timeout(parameters.get(Field.ACK_TIMEOUT).orElse(path.ackTimeout()))
                        .retryCount(path.retryCount())
                        .rnrRetry(peer.rnrRetry())
                        .maxRdAtomic(ord);
            default ->
                throw new VerbsException(
                        Errno.EINVAL, "a connection has attributes for INIT, RTR and RTS, but not " + state);
        };
        return StateTable.withoutOtherHalf(type, change);
    }

    private int depth(Field field, int otherwise, Limit limit) {
        int depth = parameters.get(field).orElse((int) Math.min(otherwise, device.limits.get(limit)));
        device.limits.requireWithin(field.name().toLowerCase(Locale.ROOT), depth, limit);
        return depth;
    }
}
