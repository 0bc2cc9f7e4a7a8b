package io.jrxe.engine.udp;

import io.jrxe.engine.core.Packet;
import io.jrxe.wire.Flow;
import io.jrxe.wire.IpAddress;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Sends to a socket, and keeps in order what it has no room for. That stays little: the port pulls no packets from the
 * core meanwhile, and fault rules bound what they release.
 */
final class SendBacklog {
    private record Unsent(InetSocketAddress to, int trafficClass, ByteBuffer bytes, int segmentLength) {}

    private final UdpSocket socket;
    private final BiConsumer<Packet, IOException> onRefused;
    private final ArrayDeque<Unsent> unsent = new ArrayDeque<>();
    private @Nullable ByteBuffer retry;

    /** {@code onRefused} hears of each packet that waited and was then refused. */
    SendBacklog(UdpSocket socket, BiConsumer<Packet, IOException> onRefused) {
        this.socket = socket;
        this.onRefused = onRefused;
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
        while (isBlocked()) {
            Unsent oldest = unsent.removeFirst();
            try {
                if (!tryAgain(oldest)) {
                    unsent.addFirst(oldest);
                    return false;
                }
            } catch (IOException e) {
                report(oldest, e);
            }
        }
        return true;
    }

    private boolean tryAgain(Unsent oldest) throws IOException {
        if (retry == null) {
            retry = ByteBuffer.allocateDirect(UdpSocket.MAX_DATAGRAM);
        }
        int length = oldest.bytes.capacity();
        retry.put(0, oldest.bytes, 0, length);
        return socket.send(oldest.to, oldest.trafficClass, retry, 0, length, oldest.segmentLength);
    }

    private void report(Unsent batch, IOException cause) {
        InetSocketAddress from = socket.localAddress();
        Packet packet = new Packet(batch.bytes);
        packet.flow = new Flow(
                IpAddress.of(from.getAddress()),
                from.getPort(),
                IpAddress.of(batch.to.getAddress()),
                batch.to.getPort());
        packet.trafficClass = batch.trafficClass;
        for (int offset = 0; offset < batch.bytes.capacity(); offset += batch.segmentLength) {
            packet.wrap(offset, Math.min(batch.segmentLength, batch.bytes.capacity() - offset));
            onRefused.accept(packet, cause);
        }
    }
}
