package io.jrxe.engine.device.verbs;

import io.jrxe.engine.core.transport.Adapter;
import io.jrxe.engine.core.transport.QueuePairContext;
import io.jrxe.engine.core.transport.qp.StateTable;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.Limit;
import io.jrxe.verbs.QpAttribute;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.QpEndpoint;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.VerbsException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Turns a peer's endpoint and a few settings into the steps from RESET or INIT to RTS. */
public final class Connector {
    /** IRD and ORD where the application names none. */
    public static final int EVERYDAY_DEPTH = 16;

    /** The rights of a QP that accepts every remote operation. */
    public static final Set<Access> EVERY_OPERATION = Collections.unmodifiableSet(EnumSet.of(
            Access.REMOTE_WRITE,
            Access.REMOTE_READ,
            Access.REMOTE_ATOMIC,
            Access.FLUSH_GLOBAL,
            Access.FLUSH_PERSISTENT));

    private Connector() {}

    static List<QpChange> steps(Adapter device, QueuePairContext qp, int ownPsn, QpEndpoint peer, QpChange settings) {
        if (qp.type() == QpType.UD) {
            throw new VerbsException(Errno.EINVAL, "QP " + qp.number() + " is UD and has no peer; use activate");
        }
        requireUnstarted(qp, "connects");
        if (settings.state().isPresent()) {
            throw new VerbsException(
                    Errno.EINVAL, "the settings for connect must name no state; start them with QpChange.settings()");
        }
        Set<Access> access = qp.state() == QpState.INIT ? qp.settings().access() : EVERY_OPERATION;
        List<QpChange> everyday = List.of(
                QpChange.init().with(QpAttribute.ACCESS_FLAGS, access),
                QpChange.to(QpState.RTR)
                        .addressVector(peer.address())
                        .pathMtu(peer.mtu().min(device.settings.activeMtu()))
                        .destQpNumber(peer.qpNumber())
                        .rqPsn(peer.psn())
                        .maxDestRdAtomic(depth(device, Limit.MAX_QP_RD_ATOM))
                        .minRnrTimer(12),
                QpChange.to(QpState.RTS)
                        .sqPsn(ownPsn)
                        .timeout(14)
                        .retryCount(7)
                        .rnrRetry(7)
                        .maxRdAtomic(depth(device, Limit.MAX_QP_INIT_RD_ATOM)));

        Set<QpAttribute<?>> unused = new LinkedHashSet<>(
                StateTable.withoutOtherHalf(qp.type(), settings).attributes());
        List<QpChange> steps = new ArrayList<>();

        for (QpChange defaults : everyday) {
            QpChange step = QpChange.to(defaults.state().orElseThrow());
            for (QpAttribute<?> attribute : defaults.attributes()) {
                if (StateTable.has(qp.type(), attribute)) {
                    step = StateTable.copy(attribute, unused.remove(attribute) ? settings : defaults, step);
                }
            }

            steps.add(step);
        }
        if (!unused.isEmpty()) {
            throw new VerbsException(Errno.EINVAL, "connect does not take " + unused);
        }
        return steps;
    }

    static List<QpChange> datagramSteps(QueuePairContext qp, int ownPsn, int qkey) {
        if (qp.type() != QpType.UD) {
            throw new VerbsException(
                    Errno.EINVAL, "QP " + qp.number() + " is " + qp.type() + " and needs a peer; use connect");
        }
        requireUnstarted(qp, "is activated");
        return List.of(
                QpChange.to(QpState.INIT).port(1).pkeyIndex(0).qkey(qkey),
                QpChange.to(QpState.RTR),
                QpChange.to(QpState.RTS).sqPsn(ownPsn));
    }

    private static void requireUnstarted(QueuePairContext qp, String verb) {
        if (qp.state() != QpState.RESET && qp.state() != QpState.INIT) {
            throw new VerbsException(
                    Errno.EINVAL,
                    "QP " + qp.number() + " is in " + qp.state() + ", and " + verb + " only from RESET or INIT");
        }
    }

    private static int depth(Adapter device, Limit limit) {
        return (int) Math.min(EVERYDAY_DEPTH, device.limits.get(limit));
    }
}
