package io.jrxe.engine.core.transport;

import io.jrxe.engine.core.transport.flow.PeerWindow;
import io.jrxe.wire.IpAddress;
import org.jspecify.annotations.Nullable;

/** What a device's core needs from the fabric around it. */
public interface Environment {
    /** The device may have packets to give. */
    void onOutputReady();

    /** The UDP source port for a QP's packets. */
    int sourcePort(int qpNumber);

    /** The cost of packets that may be unacknowledged towards one peer device; see {@link PeerWindow}. */
    long peerWindow();

    /** The line rate, from which congestion control starts. A socket has none, and passes for 10 Gbit/s. */
    default long bitsPerSecond() {
        return 10_000_000_000L;
    }

    /** Whether every device that packets can reach is in this process, so that {@link #deviceAt} is the whole truth. */
    boolean isClosedWorld();

    /** A device of this fabric. Only explanations and warnings may look at it: the protocol never does. */
    @Nullable
    Adapter deviceAt(IpAddress address, int udpPort);

    /** False if it is certain that ARP would get no answer from there now. */
    default boolean mayReach(IpAddress address, int udpPort) {
        return !isClosedWorld() || deviceAt(address, udpPort) != null;
    }
}
