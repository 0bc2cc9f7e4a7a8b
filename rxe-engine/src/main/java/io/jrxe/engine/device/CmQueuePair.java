package io.jrxe.engine.device;

import io.jrxe.engine.core.cm.ConnectionExchange;
import io.jrxe.engine.core.cm.Offer;
import io.jrxe.engine.core.cm.Outcome;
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
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The QP that an id may own, and how it follows the id's connection. The application may close it at any time. */
final class CmQueuePair {
    private @Nullable QueuePairHandle qp;

    /** Whether the peer has been told a QP number, which no later QP could have. */
    private boolean announced;

    QueuePair create(ProtectionDomainHandle pd, QpInit init, PortSpace space) {
        QpType type = space == PortSpace.TCP ? QpType.RC : QpType.UD;
        if (open().isPresent()) {
            throw new VerbsException(Errno.EINVAL, "the id already has " + qp);
        }
        if (init.type() != type) {
            throw new VerbsException(
                    Errno.EINVAL, "an id in the " + space + " port space needs " + type + ", not " + init.type());
        }
        if (announced) {
            throw new VerbsException(Errno.EINVAL, "the id has already named another QP to its peer");
        }
        QueuePairHandle made = pd.newQueuePair(init);
        if (type == QpType.UD) {
            made.startDatagrams(PortSpace.UDP_QKEY);
        } else {
            made.apply(QpChange.init());
        }
        qp = made;
        return made;
    }

    Optional<QueuePairHandle> open() {
        return Optional.ofNullable(qp).filter(handle -> !handle.isClosed());
    }

    /** The number of the id's own QP, or else of the one that the application names. */
    int number(ConnParam parameters) {
        return open().map(QueuePairHandle::qpNumber)
                .orElseGet(() -> parameters
                        .get(ConnParam.Field.QP_NUMBER)
                        .orElseThrow(() -> new VerbsException(
                                Errno.EINVAL,
                                "the id has no QP: call createQp first, or name your own with ConnParam.qpNumber")));
    }

    boolean sharesReceives() {
        return open().filter(QueuePairHandle::sharesReceives).isPresent();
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

    private static Outcome complete(
            QueuePairHandle qp, Outcome response, Negotiation terms, ConnectionExchange connection) {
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

    private static void start(QueuePairHandle qp, Negotiation terms, ConnectionExchange connection) {
        Offer theirs = Objects.requireNonNull(connection.peerOffer());
        qp.applyAll(Stream.of(QpState.INIT, QpState.RTR, QpState.RTS)
                .map(state -> terms.change(state, connection, theirs))
                .toList());
    }
}
