package io.jrxe.interop.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.engine.UdpFabric;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.RecvWr;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.Sge;
import io.jrxe.verbs.UdDestination;
import io.jrxe.verbs.WorkCompletion;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.CmId;
import io.jrxe.verbs.cm.ConnParam;
import io.jrxe.verbs.cm.EventChannel;
import io.jrxe.verbs.cm.PortSpace;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;

/**
 * Runs inside the lab as the other end of {@code udaddy}: the client finds the server's QP by SIDR and sends datagrams,
 * and the server sends as many back. The arguments are the device's address and, for a client, the server's.
 */
final class UdaddyProgram {
    static final int PORT = 7174;
    static final int MESSAGES = 10;
    static final int SIZE = 101;

    private static final Duration DEADLINE = Duration.ofSeconds(90);

    private final ProtectionDomain pd;
    private final CompletionQueue sent;
    private final CompletionQueue received;
    private final EventChannel events;

    private UdaddyProgram(Device device) {
        pd = device.allocPd();
        sent = device.createCq(16);
        received = device.createCq(16);
        events = device.createEventChannel();
    }

    public static void main(String[] arguments) {
        try (UdpFabric fabric = UdpFabric.bind(new InetSocketAddress(arguments[0], 4791))) {
            UdaddyProgram program = new UdaddyProgram(fabric.device());
            if (arguments.length == 1) {
                program.serve();
            } else {
                program.ask(new InetSocketAddress(arguments[1], PORT));
            }
        }
    }

    private void serve() {
        CmId listener = events.createId(PortSpace.UDP);
        listener.bind(PORT);
        listener.listen(1);
        System.out.println("listening");
        CmId id = expect(CmEvent.Type.CONNECT_REQUEST).id();
        QueuePair qp = createQp(id);
        id.accept(ConnParam.defaults());
        WorkCompletion last = receiveAll();
        sendAll(qp, new UdDestination(pd.createAh(last.source().orElseThrow()), last.immediate(), PortSpace.UDP_QKEY));
    }

    private void ask(InetSocketAddress server) {
        CmId id = events.createId(PortSpace.UDP);
        id.resolveAddress(server);
        expect(CmEvent.Type.ADDR_RESOLVED);
        id.resolveRoute();
        expect(CmEvent.Type.ROUTE_RESOLVED);
        QueuePair qp = createQp(id);
        id.connect(ConnParam.defaults());
        CmEvent.DatagramPeer peer =
                expect(CmEvent.Type.ESTABLISHED).datagramPeer().orElseThrow();
        sendAll(qp, new UdDestination(pd.createAh(peer.address()), peer.qpNumber(), peer.qkey()));
        assertThat(receiveAll().sourceQpNumber()).isEqualTo(peer.qpNumber());
    }

    private QueuePair createQp(CmId id) {
        QueuePair qp = id.createQp(pd, QpInit.of(QpType.UD, sent, received));
        Sge room = pd.regMr(ByteBuffer.allocate(UdDestination.GRH_LENGTH + SIZE), Access.LOCAL_WRITE)
                .sge();
        for (int i = 0; i < MESSAGES; i++) {
            qp.postRecv(RecvWr.of(i, room));
        }
        return qp;
    }

    /** Each datagram has its sender's QP number as immediate data. */
    private void sendAll(QueuePair qp, UdDestination peer) {
        Sge data = pd.regMr(ByteBuffer.allocate(SIZE)).sge();
        for (int i = 0; i < MESSAGES; i++) {
            qp.postSend(
                    SendWr.send(i, data).withImmediate(qp.qpNumber()).to(peer).signaled());
            sent.await(DEADLINE).orThrow();
        }
    }

    private WorkCompletion receiveAll() {
        WorkCompletion datagram = null;
        for (int i = 0; i < MESSAGES; i++) {
            datagram = received.await(DEADLINE).orThrow();
            assertThat(datagram.byteLength()).isEqualTo(UdDestination.GRH_LENGTH + SIZE);
            assertThat(datagram.immediate()).isEqualTo(datagram.sourceQpNumber());
        }
        return datagram;
    }

    private CmEvent expect(CmEvent.Type type) {
        CmEvent event = events.getEvent(DEADLINE).orElseThrow();
        assertThat(event.type()).as(event.explanation()).isEqualTo(type);
        return event;
    }
}
