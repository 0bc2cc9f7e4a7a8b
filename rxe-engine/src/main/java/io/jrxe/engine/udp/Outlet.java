package io.jrxe.engine.udp;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * Sends to a socket, and keeps in order what it has no room for. That stays little: the port pulls no packets from the
 * core meanwhile, and fault rules bound what they release.
 */
final class Outlet {
    private record Unsent(InetSocketAddress to, int trafficClass, ByteBuffer bytes, int segmentLength) {}

    private final UdpSocket socket;
    private final ArrayDeque<Unsent> unsent = new ArrayDeque<>();
    private @Nullable ByteBuffer retry;

    Outlet(UdpSocket socket) {
        this.socket = socket;
    }

    /** See {@link UdpSocket#send}. */
    void send(InetSocketAddress to, int trafficClass, ByteBuffer buffer, int offset, int length, int segmentLength)
            throws IOException {
        if (!catchUp() || !socket.send(to, trafficClass, buffer, offset, length, segmentLength)) {
            ByteBuffer bytes = ByteBuffer.allocate(length).put(0, buffer, offset, length);
            unsent.addLast(new Unsent(to, trafficClass, bytes, segmentLength));
        }
    }

    boolean isBlocked() {
        return !unsent.isEmpty();
    }

    /** Sends what has waited, and returns whether that was all of it. */
    boolean catchUp() {
        while (isBlocked() && tryAgain(unsent.getFirst())) {
            unsent.removeFirst();
        }
        return !isBlocked();
    }

    private boolean tryAgain(Unsent oldest) {
        if (retry == null) {
            retry = ByteBuffer.allocateDirect(UdpSocket.MAX_DATAGRAM);
        }
        int length = oldest.bytes.capacity();
        retry.put(0, oldest.bytes, 0, length);
        try {
            return socket.send(oldest.to, oldest.trafficClass, retry, 0, length, oldest.segmentLength);
        } catch (IOException e) {
            return true; // it is lost like any other packet, and the next send reports the cause
        }
    }
}
