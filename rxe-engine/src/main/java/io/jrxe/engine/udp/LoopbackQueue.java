package io.jrxe.engine.udp;

import io.jrxe.engine.core.Link;
import io.jrxe.engine.core.Packet;
import io.jrxe.engine.core.queue.Ring;

/** Carries packets to a device's further addresses, which no socket is bound to. Like a socket, it drops when full. */
final class LoopbackQueue {
    private static final int CAPACITY = 4096;

    private final Ring<Packet> packets = new Ring<>(CAPACITY, Packet::new);

    boolean offer(Packet packet) {
        if (packets.room() == 0) {
            return false;
        }
        packets.add().copyFrom(packet);
        return true;
    }

    boolean isEmpty() {
        return packets.isEmpty();
    }

    /** Passes on the packets that are waiting now, and returns whether there were any. */
    boolean drainTo(Link inbound) {
        int count = packets.size();
        for (int i = 0; i < count; i++) {
            inbound.send(packets.get(packets.head()));
            packets.remove();
        }
        return count > 0;
    }
}
