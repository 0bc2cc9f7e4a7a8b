package io.jrxe.engine.core.transport;

import io.jrxe.engine.core.Packet;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.UdDestination;
import io.jrxe.wire.Flow;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.PacketView;
import org.jspecify.annotations.Nullable;

/** The addressing that each datagram carries for itself, where a connection keeps it in the QP. */
final class DatagramAddressing {
    private final QueuePairContext qp;
    private @Nullable AddressVector lastPeer;
    private @Nullable Flow lastFlow;

    DatagramAddressing(QueuePairContext qp) {
        this.qp = qp;
    }

    PacketView begin(Packet packet, Opcode opcode, long psn, int payloadLength, UdDestination to) {
        AddressVector peer = to.address().addressVector();
        if (lastFlow == null || !peer.equals(lastPeer)) {
            lastPeer = peer;
            lastFlow = qp.adapter.flowTo(peer, qp.number());
        }
        PacketView view = packet.begin(opcode, payloadLength);
        qp.adapter.address(packet, qp, lastFlow, peer.trafficClass(), to.qpNumber(), psn);
        // Q_Keys with the top bit set are privileged, so a work request that names one gets the QP's own.
        boolean own = to.qkey() < 0 && qp.adapter.rules.substitutesQueueKey();
        setDeth(qp.adapter, view, own ? qp.settings.qkey() : to.qkey(), qp.number());
        return view;
    }

    static void setDeth(Adapter device, PacketView view, int queueKey, int sourceQp) {
        view.deth().set(queueKey, sourceQp);
        view.deth().listensOnSourcePort(device.settings.udpPort() != Flow.ROCE_PORT);
    }

    /** The UDP port at which a datagram's sender can be answered. */
    static int replyPort(Packet packet) {
        return packet.view().deth().listensOnSourcePort() && packet.flow.sourcePort() != 0
                ? packet.flow.sourcePort()
                : Flow.ROCE_PORT;
    }
}
