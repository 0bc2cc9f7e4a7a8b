package io.jrxe.engine.core.transport;

import io.jrxe.engine.core.queue.ReceiveQueue;
import io.jrxe.engine.core.queue.ReceiveWqe;
import io.jrxe.verbs.Access;
import io.jrxe.wire.Header;
import io.jrxe.wire.Operation;
import io.jrxe.wire.PacketView;
import io.jrxe.wire.RethView;
import org.jspecify.annotations.Nullable;

/** The request that the responder is working on. Only a SEND or WRITE lasts longer than one packet. */
final class InboundMessage {
    Operation operation = Operation.SEND;

    /** Whether a FIRST has been executed and its LAST has not. */
    boolean open;

    /** Payload bytes executed so far. */
    long received;

    // From the RETH or AtomicETH; a SEND has none.
    long address;
    int key;
    long length;

    private final ReceiveWqe receive = new ReceiveWqe();
    private boolean hasReceive;

    void begin(Operation operation, PacketView first) {
        this.operation = operation;
        received = 0;
        if (first.has(Header.RETH)) {
            RethView reth = first.reth();
            target(reth.virtualAddress(), reth.remoteKey(), reth.length());
        } else if (first.has(Header.ATOMIC_ETH)) {
            target(first.atomicEth().virtualAddress(), first.atomicEth().remoteKey(), Long.BYTES);
        } else {
            target(0, 0, 0);
        }
    }

    /** The right that both the QP and the region must grant, or null for a SEND. */
    @Nullable
    Access right() {
        return switch (operation) {
            case SEND -> null;
            case RDMA_WRITE -> Access.REMOTE_WRITE;
            case RDMA_READ_REQUEST -> Access.REMOTE_READ;
            default -> Access.REMOTE_ATOMIC;
        };
    }

    boolean takeReceive(ReceiveQueue queue) {
        hasReceive = queue.take(receive);
        return hasReceive;
    }

    @Nullable
    ReceiveWqe receive() {
        return hasReceive ? receive : null;
    }

    /** Gives up the receive in use, to be completed. */
    ReceiveWqe releaseReceive() {
        hasReceive = false;
        return receive;
    }

    /** Such as "WRITE of 512 B at 0x10f00". A SEND's length is not on the wire. */
    @Override
    public String toString() {
        return operation == Operation.SEND ? "SEND" : Diagnosis.describe(operation, length, address);
    }

    private void target(long address, int key, long length) {
        this.address = address;
        this.key = key;
        this.length = length;
    }
}
