package io.jrxe.engine.core.transport.responder;

import io.jrxe.engine.core.queue.ReceiveWqe;
import io.jrxe.engine.core.queue.SendWqe;
import io.jrxe.verbs.Access;
import io.jrxe.wire.Header;
import io.jrxe.wire.Operation;
import io.jrxe.wire.PacketView;
import io.jrxe.wire.RethView;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The request that the responder is working on. Only a SEND or WRITE lasts longer than one packet. */
final class InboundMessage {
    /** Constant lists, by a FETH's placement bits, so that looking at rights allocates nothing. */
    private static final List<List<Access>> FLUSH_RIGHTS = List.of(
            List.of(),
            List.of(Access.FLUSH_GLOBAL),
            List.of(Access.FLUSH_PERSISTENT),
            List.of(Access.FLUSH_GLOBAL, Access.FLUSH_PERSISTENT));

    private static final List<Access> WRITE_RIGHTS = List.of(Access.REMOTE_WRITE);
    private static final List<Access> READ_RIGHTS = List.of(Access.REMOTE_READ);
    private static final List<Access> ATOMIC_RIGHTS = List.of(Access.REMOTE_ATOMIC);

    Destination destination;
    Operation operation = Operation.SEND;

    /** Whether a FIRST has been executed and its LAST has not. */
    boolean open;

    /** Payload bytes executed so far. */
    long received;

    // From the RETH or AtomicETH; a SEND has none.
    long address;
    int key;
    long length;

    /** What both the QP and the region must grant. */
    List<Access> rights = List.of();

    private final ReceiveWqe receive;
    private boolean hasReceive;

    InboundMessage(Destination destination, boolean checksWholeSges) {
        this.destination = destination;
        this.receive = new ReceiveWqe(checksWholeSges);
    }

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
        rights = switch (operation) {
            case SEND -> List.of();
            case RDMA_WRITE, ATOMIC_WRITE -> WRITE_RIGHTS;
            case RDMA_READ_REQUEST -> READ_RIGHTS;
            case FLUSH -> FLUSH_RIGHTS.get(first.feth().placement() % FLUSH_RIGHTS.size());
            default -> ATOMIC_RIGHTS;
        };
    }

    /** A receive that an abandoned UC message has left in use serves the next. */
    boolean takeReceive() {
        hasReceive = hasReceive || destination.receives.take(receive);
        return hasReceive;
    }

    /** A receive goes with its SRQ, whose completion queue may be gone too. */
    @Nullable
    ReceiveWqe receive() {
        return hasReceive && !destination.destroyed ? receive : null;
    }

    /** Gives up the receive in use, to be completed. */
    ReceiveWqe releaseReceive() {
        hasReceive = false;
        return receive;
    }

    /** Such as "WRITE of 512 B at 0x10f00". A SEND's length is not on the wire. */
    @Override
    public String toString() {
        return operation == Operation.SEND ? "SEND" : SendWqe.describe(operation, length, address);
    }

    private void target(long address, int key, long length) {
        this.address = address;
        this.key = key;
        this.length = length;
    }
}
