package io.jrxe.engine.core.transport.port;

import io.jrxe.engine.core.Packet;
import io.jrxe.engine.core.transport.config.AdapterSettings;
import io.jrxe.verbs.AddressVector;
import io.jrxe.wire.Flow;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.PacketView;
import io.jrxe.wire.Psn;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The way from a QP to its peer. A connected QP sets it on entering RTR, and a datagram QP for each datagram. */
public final class Route {
    private final Packet.Sender sender;
    private final AdapterSettings settings;
    private final Addresses addresses;
    private @Nullable AddressVector peer;
    private @Nullable Flow flow;
    private int trafficClass;

    public Route(Packet.Sender sender, AdapterSettings settings, Addresses addresses) {
        this.sender = sender;
        this.settings = settings;
        this.addresses = addresses;
    }

    /** The UDP port at which a datagram's sender can be answered. */
    public static int replyPort(Packet packet) {
        return packet.view().deth().listensOnSourcePort() && packet.flow.sourcePort() != 0
                ? packet.flow.sourcePort()
                : Flow.ROCE_PORT;
    }

    public void set(AddressVector peer) {
        this.peer = peer;
        flow = addresses.flowTo(peer, sender.number());
        trafficClass = peer.trafficClass();
    }

    /** For a datagram QP, that of its latest datagram. */
    public int priority() {
        return Packet.priorityOf(trafficClass);
    }

    public Flow flow() {
        return Objects.requireNonNull(flow);
    }

    /** Starts a packet, and fills in what every packet has. */
    public PacketView begin(Packet packet, Opcode opcode, int destinationQp, long psn, int payloadLength) {
        PacketView view = packet.begin(opcode, payloadLength);
        packet.sender = sender;
        packet.flow = flow();
        packet.trafficClass = trafficClass;
        view.bth()
                .migrationRequest(settings.profile().migrationRequest)
                .destinationQp(destinationQp)
                .psn(Psn.of(psn));
        return view;
    }

    /** Starts a datagram, which carries the addressing that a connection keeps in the QP. */
    public PacketView beginDatagram(
            Packet packet,
            Opcode opcode,
            AddressVector to,
            int destinationQp,
            int queueKey,
            long psn,
            int payloadLength) {
        if (!to.equals(peer)) {
            set(to);
        }
        PacketView view = begin(packet, opcode, destinationQp, psn, payloadLength);
        view.deth().set(queueKey, sender.number());
        view.deth().listensOnSourcePort(settings.udpPort() != Flow.ROCE_PORT);
        return view;
    }
}
