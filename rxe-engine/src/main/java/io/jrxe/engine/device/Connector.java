package io.jrxe.engine.device;

import io.jrxe.engine.core.transport.Adapter;
import io.jrxe.engine.core.transport.QueuePairContext;
import io.jrxe.engine.core.transport.StateTable;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.Limit;
import io.jrxe.verbs.QpAttribute;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.QpEndpoint;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.VerbsException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Turns a peer's endpoint and a few settings into the steps from RESET or INIT to RTS. */
final class Connector {
    private static final int EVERYDAY_DEPTH = 16;

    private Connector() {}

    /** The steps, all checked, so that none of them can fail after another has been taken. */
    static List<QpChange> steps(Adapter device, QueuePairContext qp, int ownPsn, QpEndpoint peer, QpChange settings) {
        if (qp.state() != QpState.RESET && qp.state() != QpState.INIT) {
            throw new VerbsException(
                    Errno.EINVAL,
                    "QP " + qp.number() + " is in " + qp.state() + ", and connects only from RESET or INIT");
        }
        if (settings.state().isPresent()) {
            throw new VerbsException(
                    Errno.EINVAL, "the settings for connect must name no state; start them with QpChange.settings()");
        }
        Set<Access> access = qp.state() == QpState.INIT
                ? qp.settings().access()
                : EnumSet.of(Access.REMOTE_WRITE, Access.REMOTE_READ, Access.REMOTE_ATOMIC);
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

        Set<QpAttribute<?>> unused = new LinkedHashSet<>(settings.attributes());
        List<QpChange> steps = new ArrayList<>();
        QpState state = qp.state();
        for (QpChange step : everyday) {
            for (QpAttribute<?> attribute : step.attributes()) {
                step = override(step, attribute, settings);
                unused.remove(attribute);
            }
            StateTable.check(device, state, step);
            state = step.state().orElseThrow();
            steps.add(step);
        }
        if (!unused.isEmpty()) {
            throw new VerbsException(Errno.EINVAL, "connect does not take " + unused);
        }
        return steps;
    }

    private static <T> QpChange override(QpChange step, QpAttribute<T> attribute, QpChange settings) {
        return settings.get(attribute).map(value -> step.with(attribute, value)).orElse(step);
    }

    private static int depth(Adapter device, Limit limit) {
        return (int) Math.min(EVERYDAY_DEPTH, device.limits.get(limit));
    }
}
