package io.jrxe.properties.cm;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.engine.DeviceOptions;
import io.jrxe.engine.InProcessFabric;
import io.jrxe.engine.LinkOptions;
import io.jrxe.engine.RxeDevice;
import io.jrxe.engine.fault.FaultRule;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.cm.CmId;
import io.jrxe.verbs.cm.EventChannel;
import io.jrxe.verbs.cm.PortSpace;
import java.net.InetSocketAddress;
import java.util.List;

/** A host's device, with its listener. */
final class Station {
    static final int PORT = 7174;

    final RxeDevice device;
    final ProtectionDomain pd;
    final CompletionQueue cq;
    final EventChannel channel;
    final CmId listener;
    boolean removed;

    private final CmWorld.Host host;

    Station(InProcessFabric fabric, CmWorld.Host host) {
        this.host = host;
        device = fabric.openDevice(
                DeviceOptions.defaults().onWarning(warning -> {}),
                LinkOptions.defaults().delay(CmWorld.TICK.dividedBy(3)));
        pd = device.allocPd();
        cq = device.createCq(64);
        channel = device.createEventChannel();
        listener = channel.createId(PortSpace.TCP);
        listener.bind(PORT);
        listener.listen(host.backlog());
    }

    InetSocketAddress address() {
        return listener.localAddress();
    }

    void act(int tick) {
        if (tick == host.stopsListeningAt()) {
            listener.close();
        }
        if (tick == host.removedAt()) {
            device.inject(FaultRule.remove());
            removed = true;
        }
    }

    boolean hasPlansAfter(int tick) {
        return Math.max(host.stopsListeningAt(), host.removedAt()) > tick;
    }

    /** Each close fails if an id or QP is left. */
    void assertNothingLeaked(List<Integer> ports) {
        assertThat(device.counter(Counter.CM_EXCHANGES_ENDED))
                .as("exchanges ended")
                .isEqualTo(device.counter(Counter.CM_EXCHANGES_BEGUN));
        for (int port : removed ? List.<Integer>of() : ports) {
            try (CmId id = channel.createId(PortSpace.TCP)) {
                id.bind(port);
            }
        }
        channel.close();
        cq.close();
        pd.close();
    }
}
