package io.jrxe.bench.scale;

import io.jrxe.engine.Fabric;
import io.jrxe.engine.InProcessFabric;
import io.jrxe.engine.UdpFabric;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.Device;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;

/** Two devices of this process that can reach each other. */
public record TwoDevices(Device first, Device second, List<Fabric> fabrics) implements AutoCloseable {
    public enum Network {
        IN_PROCESS,
        WALL_CLOCK,
        UDP
    }

    public static TwoDevices on(Network network) {
        if (network == Network.UDP) {
            InetSocketAddress anyPort = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
            UdpFabric first = UdpFabric.bind(anyPort);
            UdpFabric second = UdpFabric.bind(anyPort);
            return new TwoDevices(first.device(), second.device(), List.of(first, second));
        }
        InProcessFabric fabric =
                network == Network.WALL_CLOCK ? InProcessFabric.wallClock() : InProcessFabric.virtualTime();
        return new TwoDevices(fabric.openDevice(), fabric.openDevice(), List.of(fabric));
    }

    public RepeatedRequests traffic(RepeatedRequests.Kind kind, int size) {
        return new RepeatedRequests(first, second, kind, size);
    }

    long packetsSent() {
        return first.counter(Counter.SENT_PKTS) + second.counter(Counter.SENT_PKTS);
    }

    @Override
    public void close() {
        fabrics.forEach(Fabric::close);
    }
}
