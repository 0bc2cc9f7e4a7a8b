package io.jrxe.examples;

import io.jrxe.engine.InProcessFabric;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.SendWr;
import java.nio.ByteBuffer;
import java.time.Duration;

/** Takes two QPs through INIT, RTR and RTS as a libibverbs program does, and then adds to a remote counter. */
public final class ConnectByHand {
    private static final int CLIENT_PSN = 1000;
    private static final int SERVER_PSN = 2000;
    private static final int DEPTH = 4;

    private ConnectByHand() {}

    public static void main(String[] args) {
        try (InProcessFabric fabric = InProcessFabric.virtualTime()) {
            Device clientDevice = fabric.openDevice();
            Device serverDevice = fabric.openDevice();
            CompletionQueue cq = clientDevice.createCq(32);
            QueuePair client = clientDevice.allocPd().createQp(QpInit.rc(cq));
            QueuePair server = serverDevice.allocPd().createQp(QpInit.rc(serverDevice.createCq(32)));

            // Real programs swap the GID, QP number and first PSN over TCP.
            bringUp(client, CLIENT_PSN, serverDevice.gids().get(0), server.qpNumber(), SERVER_PSN);
            bringUp(server, SERVER_PSN, clientDevice.gids().get(0), client.qpNumber(), CLIENT_PSN);

            ByteBuffer counter = ByteBuffer.allocate(Long.BYTES).putLong(0, 40);
            ByteBuffer before = ByteBuffer.allocate(Long.BYTES);
            MemoryRegion shared = server.pd().regMr(counter, Access.LOCAL_WRITE, Access.REMOTE_ATOMIC);
            MemoryRegion result = client.pd().regMr(before, Access.LOCAL_WRITE);
            client.postSend(SendWr.fetchAdd(1, shared.remote(), 2, result.sge()).signaled());
            cq.await(Duration.ofSeconds(1)).orThrow();
            System.out.println("the counter went from " + before.getLong(0) + " to " + counter.getLong(0));
        }
    }

    private static void bringUp(QueuePair qp, int ownPsn, Gid peer, int peerQpNumber, int peerPsn) {
        // INIT: what the peer may do. Receives can be posted from here on.
        qp.modify(QpChange.to(QpState.INIT).port(1).pkeyIndex(0).access(Access.REMOTE_ATOMIC));

        // RTR: all that the responder needs.
        qp.modify(QpChange.to(QpState.RTR)
                .addressVector(AddressVector.to(peer))
                .pathMtu(Mtu.MTU_1024)
                .destQpNumber(peerQpNumber)
                .rqPsn(peerPsn)
                .maxDestRdAtomic(DEPTH)
                .minRnrTimer(12));

        // RTS: all that the requester needs. Its depth must not exceed the peer's max_dest_rd_atomic.
        qp.modify(QpChange.to(QpState.RTS)
                .sqPsn(ownPsn)
                .timeout(14)
                .retryCount(7)
                .rnrRetry(7)
                .maxRdAtomic(DEPTH));
    }
}
