package io.jrxe.engine.network;

import io.jrxe.engine.topology.SwitchOptions;
import io.jrxe.wire.Framing;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** A store-and-forward switch with output queues in a shared buffer. Forwarding itself takes no time. */
final class QueueingSwitch implements Node {
    private static final int ECN_BITS = 3;

    final int index;
    final List<EthernetPort> ports = new ArrayList<>();
    final SharedBuffer buffer;
    boolean failed;

    private final String name;
    private final Routes routes;
    private final SwitchOptions.@Nullable Ecn ecn;
    private final RandomGenerator random;

    /** Without it, every tier would make the same choice for a flow, and most paths would go unused. */
    private final long hashSalt;

    QueueingSwitch(String name, int index, SwitchOptions options, Routes routes, RandomGenerator random) {
        this.name = name;
        this.index = index;
        this.buffer = new SharedBuffer(options, random);
        this.routes = routes;
        this.ecn = options.ecn().orElse(null);
        this.random = random;
        this.hashSalt = random.nextLong();
    }

    boolean hasRouteTo(Nic destination) {
        return destination.edge.index == index || routes.next(this, destination.edge.index, 0) != null;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public void onArrival(Frame frame, EthernetPort ingress) {
        EthernetPort egress =
                frame.lastSwitch == index ? frame.exit : routes.next(this, frame.lastSwitch, frame.hash ^ hashSalt);
        if (egress == null || !egress.up) {
            ingress.drop(
                    frame,
                    "it had no route to "
                            + Objects.requireNonNull(frame.exit).peer.owner.name());
            return;
        }
        String refusal = egress.fits(frame)
                ? buffer.admit(frame, ingress, egress)
                : "its link to " + egress.peer.owner.name() + " has an MTU of only " + egress.cable.mtu();
        if (refusal != null) {
            egress.drop(frame, refusal);
        } else {
            egress.enqueue(frame);
            egress.transmitSoon();
        }
    }

    @Override
    public int obeyedPriorities() {
        return buffer.lossless;
    }

    @Override
    public void onDequeued(Frame frame) {
        buffer.release(frame);
    }

    /** A mark made on leaving tells of the queue as it is now, and does not have to wait in it. */
    @Override
    public void onLeaving(Frame frame, EthernetPort port, long bytesBehind) {
        int codePoint = frame.trafficClass & ECN_BITS;
        boolean markable = codePoint != 0 && codePoint != Framing.CONGESTION_EXPERIENCED;
        if (ecn != null && markable && marks(ecn, bytesBehind)) {
            frame.trafficClass |= Framing.CONGESTION_EXPERIENCED;
            port.marks++;
        }
    }

    private boolean marks(SwitchOptions.Ecn red, long queue) {
        if (queue <= red.minBytes() || queue > red.maxBytes()) {
            return queue > red.maxBytes();
        }
        return random.nextDouble() * (red.maxBytes() - red.minBytes()) < red.probability() * (queue - red.minBytes());
    }
}
