package io.jrxe.engine.core.transport.requester;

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
public final class Credits {
    private static final long UNLIMITED = Long.MAX_VALUE;

    private final Ring<SendWqe> queue;

    /** Like {@code limit}, this counts messages that take a receive, since the connection began. */
    private long posted;

    private long messages;
    private long limit = UNLIMITED;
    private long probePsn = -1;
    private long receivesBeforeProbe;

    Credits(Ring<SendWqe> queue) {
        this.queue = queue;
    }

    void onPosted(SendWqe wqe) {
        wqe.messagesBefore = messages;
        wqe.receivesBefore = posted;
        if (!wqe.isLocal()) {
            messages++;
        }
        if (wqe.takesReceive()) {
            posted++;
        }
    }

    public void onAck(int syndrome, int msn) {
        if (syndrome == Syndrome.ACK_WITHOUT_CREDITS) {
            limit = UNLIMITED;
        } else if (limit != UNLIMITED || syndrome != 0) {
            limit = receivesCoveredBy(msn) + Syndrome.credits(syndrome);
        }
    }

    /** An MSN from before the oldest unfinished message, or for one never posted, covers just what has finished. */
    private long receivesCoveredBy(int msn) {
        long index = queue.head();
        long covered = index == queue.tail() ? messages : Psn.atOrAfter(queue.get(index).messagesBefore, msn);
        while (covered <= messages && index < queue.tail() && queue.get(index).messagesBefore < covered) {
            index++;
        }
        return index == queue.tail() ? posted : queue.get(index).receivesBefore;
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

    void forgetProbe() {
        probePsn = -1;
    }

    boolean awaitsProbe(long oldestUnacknowledged, long nextToSend) {
        return probePsn >= oldestUnacknowledged && probePsn < nextToSend && receivesBeforeProbe >= limit;
    }
}
