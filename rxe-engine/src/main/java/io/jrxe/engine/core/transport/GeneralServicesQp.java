package io.jrxe.engine.core.transport;

import io.jrxe.engine.core.Gids;
import io.jrxe.engine.core.Packet;
import io.jrxe.engine.core.transport.port.Route;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Counter;
import io.jrxe.wire.Icrc;
import io.jrxe.wire.IpAddress;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.PacketView;
import io.jrxe.wire.cm.CmView;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** QP 1, which carries management datagrams (MADs). It has no queues: its one user takes each MAD as it arrives. */
public final class GeneralServicesQp implements Packet.Sender {
    /** A flood of requests must not queue a flood of answers. */
    private static final int MAX_QUEUED = 4096;

    /** Who gets the MADs. */
    public interface User {
        /** Returns the reason for which it was dropped, or null. */
        @Nullable
        Counter onDatagram(PacketView datagram, AddressVector from);
    }

    private final Adapter adapter;
    private final Route route;
    private User user = (datagram, from) -> Counter.DROP_UNKNOWN_QP;
    private long nextPsn;

    GeneralServicesQp(Adapter adapter) {
        this.adapter = adapter;
        this.route = new Route(this, adapter.settings, adapter.addresses);
    }

    public void serve(User user) {
        this.user = user;
    }

    public void send(AddressVector to, ByteBuffer mad) {
        Opcode opcode = Opcode.UD_SEND_ONLY;
        Packet packet = new Packet(ByteBuffer.allocate(opcode.headersLength() + CmView.LENGTH + Icrc.LENGTH));
        PacketView view = route.beginDatagram(packet, opcode, to, number(), CmView.QUEUE_KEY, nextPsn++, CmView.LENGTH);
        view.buffer().put(view.payloadOffset(), mad, 0, CmView.LENGTH);
        adapter.sendReadyMade(packet, MAX_QUEUED);
    }

    @Override
    public int number() {
        return CmView.QP_NUMBER;
    }

    void receive(Packet packet) {
        Counter fault = check(packet);
        if (fault == null) {
            adapter.counters.countReceived(packet);
            IpAddress source = packet.flow.source();
            fault = user.onDatagram(
                    packet.view(), AddressVector.to(Gids.of(source)).udpPort(Route.replyPort(packet)));
        }
        if (fault != null) {
            adapter.drop(packet, fault);
        }
    }

    private static @Nullable Counter check(Packet packet) {
        PacketView view = packet.view();
        if (view.opcode() != Opcode.UD_SEND_ONLY) {
            return Counter.DROP_WRONG_SERVICE;
        }
        if (packet.flow.source().isMulticast()) {
            return Counter.DROP_WRONG_ADDRESS; // an answer would go to a whole group
        }
        return view.deth().queueKey() != CmView.QUEUE_KEY ? Counter.DROP_BAD_QKEY : null;
    }
}
