package io.jrxe.engine.device;

import io.jrxe.engine.core.Gids;
import io.jrxe.engine.device.verbs.QueuePairBase;
import io.jrxe.engine.fault.FaultRule;
import io.jrxe.engine.provider.DeviceControl;
import io.jrxe.engine.provider.FaultScope;
import io.jrxe.engine.rule.Action;
import io.jrxe.engine.rule.Rule;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.QueuePair;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Set;

/** A device as a {@link DeviceControl}. */
record ControlHandle(DeviceHandle device) implements DeviceControl {
    private static final Set<Action> OF_A_WHOLE_DEVICE = EnumSet.of(Action.PORT_DOWN, Action.REMOVE, Action.LIMIT);

    @Override
    public Fault inject(String text, FaultScope scope) {
        FaultRule rule = FaultRule.parse(text);
        Action action = ((Rule) rule).action;
        if (!scope.equals(FaultScope.WHOLE_DEVICE) && OF_A_WHOLE_DEVICE.contains(action)) {
            throw new IllegalArgumentException(action + " acts on a whole device, so it cannot be kept to one process");
        }
        return device.inject(rule, scope);
    }

    @Override
    public QpStanding standingOf(QueuePair qp) {
        return ((QueuePairBase) qp).standing();
    }

    @Override
    public void fail(QueuePair qp, String cause) {
        ((QueuePairBase) qp).failWithEvent(cause);
    }

    @Override
    public boolean isPortDown() {
        return device.faults.isPortDown();
    }

    @Override
    public void setCarrier(boolean up) {
        device.faults.setCarrier(up);
    }

    @Override
    public void setWithdrawn(Gid address, boolean withdrawn) {
        device.adapter.addresses.setWithdrawn(Gids.addressOf(address), withdrawn);
    }

    @Override
    public void forgetConnections() {
        device.cm.connections.stop();
    }

    @Override
    public void limitCmTimeout(Duration ackTimeout) {
        device.cm.limitTimeouts(ackTimeout.toNanos());
    }
}
