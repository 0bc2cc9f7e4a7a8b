package io.jrxe.engine.core.transport;

import io.jrxe.engine.core.queue.Ring;
import io.jrxe.engine.core.queue.SendWqe;
import io.jrxe.wire.Psn;
import io.jrxe.wire.Syndrome;

/**
 * The requester's side of end-to-end flow control. Each ACK says how many receives the peer has beyond the message that
 * its MSN names.
 *
 * <p>Credits pace and never block. Read literally the specification can deadlock, and some hardware advertises zero for
 * ever. So there is no limit until the peer has advertised at least one. Beyond the limit, the packet that would take a
 * receive goes as a probe, and the queue goes on when that packet is acknowledged, whatever credits come with the ACK.
 */
final class Credits {
    private static final long UNLIMITED = Long.MAX_VALUE;

    private final Ring<SendWqe> queue;

    /** Like {@code limit}, this counts messages that take a receive, since the connection began. */
    private long posted;

    private long limit = UNLIMITED;
    private long probePsn = -1;
    private long receivesBeforeProbe;

    Credits(Ring<SendWqe> queue) {
        this.queue = queue;
    }

    void onPosted(SendWqe wqe) {
        wqe.receivesBefore = posted;
        if (wqe.takesReceive()) {
            posted++;
        }
    }

    void onAck(int syndrome, int msn) {
        if (syndrome == Syndrome.ACK_WITHOUT_CREDITS) {
            limit = UNLIMITED;
        } else if (limit != UNLIMITED || syndrome != 0) {
            // Queue indices count messages from 0, so an MSN is the index of the first message that it does not cover.
            long index = Psn.atOrAfter(queue.head(), msn);
            if (index > queue.tail()) {
                index = queue.head();
            }
            limit = (index == queue.tail() ? posted : queue.get(index).receivesBefore) + Syndrome.credits(syndrome);
        }
    }

    /** Whether the packet that takes this message's receive lacks a credit, and so is now the probe. */
    boolean probes(SendWqe wqe, long psn) {
        if (wqe.receivesBefore < limit) {
            return false;
        }
        probePsn = psn;
        receivesBeforeProbe = wqe.receivesBefore;
        return true;
    }

    boolean awaitsProbe(long oldestUnacknowledged, long nextToSend) {
        return probePsn >= oldestUnacknowledged && probePsn < nextToSend && receivesBeforeProbe >= limit;
    }
}
