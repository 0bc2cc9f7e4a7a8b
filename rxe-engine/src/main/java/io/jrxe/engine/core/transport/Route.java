package io.jrxe.engine.core.transport;

import io.jrxe.engine.core.Packet;
import io.jrxe.verbs.AddressVector;
import io.jrxe.wire.Flow;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.PacketView;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The way from a connected QP to its peer. It is set from RTR on. A UD QP has {@link DatagramAddressing} instead. */
final class Route {
    private final QueuePairContext qp;
    private @Nullable Flow flow;
    private int trafficClass;

    Route(QueuePairContext qp) {
        this.qp = qp;
    }

    void set(AddressVector peer) {
        flow = qp.adapter.flowTo(peer, qp.number());
        trafficClass = peer.trafficClass();
        if (qp.isReliable()) {
            qp.requester.window.join(flow);
        }
    }

    void clear() {
        flow = null;
    }

    /** Starts a packet to the peer. */
    PacketView begin(Packet packet, Opcode opcode, long psn, int payloadLength) {
        PacketView view = packet.begin(opcode, payloadLength);
        qp.adapter.address(packet, qp, flow(), trafficClass, qp.settings.destQpNumber(), psn);
        return view;
    }

    Flow flow() {
        return Objects.requireNonNull(flow);
    }

    /** The device at the other end, if it is on the same fabric. For explanations and warnings only. */
    @Nullable
    Adapter peerDevice() {
        return flow == null ? null : qp.adapter.environment.deviceAt(flow.destination(), flow.destinationPort());
    }
}
