package io.jrxe.engine.device.cm;

import io.jrxe.engine.core.cm.ConnectionExchange;
import io.jrxe.engine.core.cm.Offer;
import io.jrxe.engine.core.cm.Outcome;
import io.jrxe.engine.device.verbs.ProtectionDomainHandle;
import io.jrxe.engine.device.verbs.QueuePairBase;
import io.jrxe.engine.device.verbs.XrcDomainHandle;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.ConnParam;
import io.jrxe.verbs.cm.PortSpace;
import java.util.EnumSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The QP that an id may own, and how it follows the id's connection. The application may close it at any time. */
final class CmQueuePair {
    final QpType type;

    private final PortSpace space;
    private @Nullable QueuePairBase qp;

    /** Whether the peer has been told a QP number, which no later QP could have. */
    private boolean announced;

    CmQueuePair(PortSpace space, QpType type) {
        Set<QpType> offered = switch (space) {
            case TCP -> EnumSet.of(QpType.RC);
            case UDP -> EnumSet.of(QpType.UD);
            case IB -> EnumSet.of(QpType.RC, QpType.XRC_SEND, QpType.XRC_RECV);
        };
        if (!offered.contains(type)) {
            throw new VerbsException(Errno.EINVAL, "the " + space + " port space is for " + offered + ", not " + type);
        }
        this.space = space;
        this.type = type;
    }

    QueuePair create(ProtectionDomainHandle pd, QpInit init) {
        requireRoomFor(init.type());
        return adopt(pd.newQueuePair(init));
    }

    QueuePair createTarget(XrcDomainHandle domain) {
        requireRoomFor(QpType.XRC_RECV);
        return adopt(domain.newTarget());
    }

    /** XRC connections go from an initiator to a target. */
    void refuseIf(QpType wrong, String call) {
        if (type == wrong) {
            throw new VerbsException(
                    Errno.EINVAL, "an " + type + " id cannot " + call + ": XRC_SEND connects, and XRC_RECV listens");
        }
    }

    Optional<QueuePairBase> open() {
        return Optional.ofNullable(qp).filter(handle -> !handle.isClosed());
    }

    /** The number of the id's own QP, or else of the one that the application names. */
    int number(ConnParam parameters) {
        return open().map(QueuePairBase::qpNumber)
                .orElseGet(() -> parameters
                        .get(ConnParam.Field.QP_NUMBER)
                        .orElseThrow(() -> new VerbsException(
                                Errno.EINVAL,
                                "the id has no QP: call createQp first, or name your own with ConnParam.qpNumber")));
    }

    void onAnnounced() {
        announced = true;
        qp = open().orElse(null);
    }

    /** Takes the QP to RTS, or throws and leaves it as it was. */
    void start(Negotiation terms, ConnectionExchange connection) {
        open().ifPresent(handle -> start(handle, terms, connection));
    }

    /** Acts on an outcome as librdmacm does, and returns what the application is to hear. */
    Outcome follow(Outcome outcome, Negotiation terms, ConnectionExchange connection) {
        if (outcome.type() == CmEvent.Type.CONNECT_RESPONSE && qp != null) {
            outcome = complete(qp, outcome, terms, connection);
        }
        if (outcome.type() == CmEvent.Type.REJECTED || outcome.type() == CmEvent.Type.CONNECT_ERROR) {
            fail(outcome.explanation());
        }
        return outcome;
    }

    void fail(String cause) {
        open().ifPresent(handle -> handle.fail(cause));
    }

    private void requireRoomFor(QpType made) {
        if (open().isPresent()) {
            throw new VerbsException(Errno.EINVAL, "the id already has " + qp);
        }
        if (made != type) {
            throw new VerbsException(
                    Errno.EINVAL, "this id in the " + space + " port space needs " + type + ", not " + made);
        }
        if (announced) {
            throw new VerbsException(Errno.EINVAL, "the id has already named another QP to its peer");
        }
    }

    private QueuePair adopt(QueuePairBase made) {
        if (type == QpType.UD) {
            made.startDatagrams(PortSpace.UDP_QKEY);
        } else {
            made.apply(QpChange.init());
        }
        qp = made;
        return made;
    }

    private static Outcome complete(
            QueuePairBase qp, Outcome response, Negotiation terms, ConnectionExchange connection) {
        try {
            start(qp, terms, connection);
        } catch (VerbsException e) {
            connection.reject(new byte[0]);
            return new Outcome(
                    CmEvent.Type.CONNECT_ERROR,
                    -e.errno().number(),
                    response.explanation() + ", but the QP cannot follow: " + e.getMessage());
        }
        connection.establish();
        return new Outcome(CmEvent.Type.ESTABLISHED, 0, response.privateData(), response.explanation());
    }

    private static void start(QueuePairBase qp, Negotiation terms, ConnectionExchange connection) {
        Offer theirs = Objects.requireNonNull(connection.peerOffer());
        qp.applyAll(Stream.of(QpState.INIT, QpState.RTR, QpState.RTS)
                .map(state -> terms.change(state, connection, theirs))
                .toList());
    }
}
