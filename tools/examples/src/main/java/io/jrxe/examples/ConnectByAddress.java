package io.jrxe.examples;

import io.jrxe.engine.InProcessFabric;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.RecvWr;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.cm.Connection;
import io.jrxe.verbs.cm.Listener;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;

/** Finds a listener by address and port through the connection manager, and sends it a message. */
public final class ConnectByAddress {
    private ConnectByAddress() {}

    public static void main(String[] args) {
        try (InProcessFabric fabric = InProcessFabric.virtualTime()) {
            Device server = fabric.openDevice(), client = fabric.openDevice();
            ProtectionDomain serverPd = server.allocPd(), clientPd = client.allocPd();
            CompletionQueue serverCq = server.createCq(32), clientCq = client.createCq(32);
            ByteBuffer inbox = ByteBuffer.allocate(5);
            MemoryRegion inboxRegion = serverPd.regMr(inbox, Access.LOCAL_WRITE);
            Duration timeout = Duration.ofSeconds(1);

            try (Listener listener = Listener.listen(server, 7471);
                    Connection outgoing = Connection.to(listener.address(), clientPd, QpInit.rc(clientCq))
                            .connect();
                    Connection incoming = listener.getRequest(serverPd, QpInit.rc(serverCq), timeout)) {
                incoming.qp().postRecv(RecvWr.of(1, inboxRegion.sge()));
                incoming.accept();
                outgoing.awaitEstablished(timeout);
                outgoing.qp().postSend(SendWr.sendInline(2, StandardCharsets.UTF_8.encode("hello")));
                serverCq.await(timeout).orThrow();
            }
            System.out.println(StandardCharsets.UTF_8.decode(inbox));
        }
    }
}
