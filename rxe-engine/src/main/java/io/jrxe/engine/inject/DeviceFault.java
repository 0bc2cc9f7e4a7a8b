package io.jrxe.engine.inject;

import io.jrxe.engine.core.Packet;
import io.jrxe.engine.core.transport.Adapter;
import io.jrxe.engine.core.transport.QueuePairContext;
import io.jrxe.engine.fault.FaultRule.Direction;
import io.jrxe.engine.fault.VerbsCall;
import io.jrxe.engine.rule.Action;
import io.jrxe.engine.rule.Key;
import io.jrxe.engine.rule.Rule;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.VerbsException;
import io.jrxe.wire.IpAddress;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;

/** A rule that acts on one device or on its calls. */
final class DeviceFault extends ActiveFault {
    private static final int EVERY_QP = -1;
    private static final List<Key> TRIGGERS =
            List.of(Key.DIR, Key.OPCODE, Key.PSN, Key.GROUP, Key.PEER, Key.WHERE, Key.AFTER, Key.NTH, Key.RATE);

    private final FaultInjector device;
    private final Adapter adapter;
    private boolean struck;

    DeviceFault(
            Rule rule,
            FaultInjector device,
            DeviceNames names,
            SplittableRandom random,
            Consumer<Throwable> onFailure) {
        super(rule, device.adapter.timeline, names, random, onFailure);
        this.device = device;
        this.adapter = device.adapter;
    }

    /** Whether this is such a fault, and has struck and not yet ended. */
    boolean is(Action action) {
        return rule.action == action && struck && isInForce();
    }

    /** Asked only when the QP's responder has something to send, so a stall that holds nothing back has not fired. */
    boolean stalls(int qpNumber) {
        boolean stalls =
                is(Action.STALL) && rule.number(Key.QP, qpNumber) == qpNumber && selector.scope.hasQp(qpNumber);
        if (stalls) {
            fired = 1;
        }
        return stalls;
    }

    @Override
    String whyIdle() {
        if (!struck) {
            return super.whyIdle();
        }
        return rule.action == Action.STALL
                ? "no stalled responder had anything to send"
                : "when it struck, no such QP was between INIT and SQD; at= or after= makes it strike later";
    }

    @Override
    void onStart() {
        if (rule.action == Action.FAIL) {
            startCountdown();
        } else if (TRIGGERS.stream().noneMatch(rule::has)) {
            strike((int) rule.number(Key.QP, EVERY_QP));
        }
    }

    @Override
    boolean chooses(Packet packet, Direction direction, IpAddress own) {
        if (rule.action != Action.FAIL && !struck && selector.chooses(packet, direction, own)) {
            int qpNumber = Selector.localQp(packet, direction);
            if (rule.action != Action.QP_ERROR || adapter.queuePair(qpNumber) != null) {
                strike(qpNumber);
            }
        }
        return false;
    }

    @Override
    void onCall(VerbsCall call) {
        if (call == rule.find(Key.CALL, VerbsCall.class)
                && selector.scope.hasPresentCall()
                && selector.choosesMatch()) {
            fired++;
            adapter.tracer.fault(text, null);
            throw new VerbsException(
                    rule.get(Key.ERRNO, Errno.class), call + " failed under the fault rule '" + text + "'");
        }
    }

    @Override
    void onEnd() {
        if (struck) {
            device.applyLastingFaults();
        }
    }

    private void strike(int qpNumber) {
        struck = true;
        adapter.tracer.fault(text, null);
        startCountdown();
        switch (rule.action) {
            case QP_ERROR -> failQueuePairs(qpNumber);
            case STALL -> device.applyLastingFaults();
            case REMOVE -> {
                fired++;
                device.remove(text);
            }
            default -> {
                fired++;
                device.applyLastingFaults();
            }
        }
    }

    private void failQueuePairs(int qpNumber) {
        for (QueuePairContext qp : adapter.queuePairs()) {
            if ((qpNumber == EVERY_QP || qpNumber == qp.number())
                    && selector.scope.hasQp(qp.number())
                    && qp.state() != QpState.RESET
                    && qp.state() != QpState.ERR) {
                fired++;
                qp.failWithEvent(AsyncEvent.Type.QP_FATAL, "of the fault rule '" + text + "'");
            }
        }
    }
}
