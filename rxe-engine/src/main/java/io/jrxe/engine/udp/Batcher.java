package io.jrxe.engine.udp;

import io.jrxe.engine.core.Link;
import io.jrxe.engine.core.Packet;
import io.jrxe.engine.core.transport.Adapter;
import io.jrxe.verbs.Counter;
import io.jrxe.wire.Flow;
import io.jrxe.wire.FragmentWord;
import io.jrxe.wire.PacketView;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Gathers packets into batches that the kernel cuts up again (GSO). A batch is a run of packets of one size for one peer,
 * and then at most one shorter packet. The core builds each packet where it will be sent from.
 */
final class Batcher implements Link {
    private static final int MAX_SEGMENTS = 64;

    private final UdpSocket socket;
    private final SendBacklog backlog;
    private final Adapter adapter;
    private final Consumer<String> notices;
    /** The batch lies at the front, and behind it is always room for the next packet. */
    private final ByteBuffer buffer = ByteBuffer.allocateDirect(UdpSocket.MAX_DATAGRAM + PacketView.MAX_LENGTH);

    private final Packet next = new Packet(buffer);
    private final PacketView view = new PacketView();

    private boolean batching;
    private @Nullable Flow flow;
    private InetSocketAddress destination;
    private int trafficClass;
    private int segmentLength;
    private int segments;
    private int length;
    private final Packet.@Nullable Sender[] senders = new Packet.Sender[MAX_SEGMENTS];

    // For each place in a batch, the last packet length and its ICRC difference. A stream repeats them.
    private final int[] lastLengths = new int[MAX_SEGMENTS];
    private final int[] differences = new int[MAX_SEGMENTS];

    Batcher(UdpSocket socket, SendBacklog backlog, boolean offload, Adapter adapter, Consumer<String> notices) {
        this.socket = socket;
        this.backlog = backlog;
        this.adapter = adapter;
        this.notices = notices;
        this.batching = offload && socket.canSendBatches();
        this.destination = socket.localAddress();
    }

    boolean isBatching() {
        return batching;
    }

    /** Where to build the next packet, so that {@link #send} need not copy it. */
    Packet nextPacket() {
        next.moveTo(buffer, length);
        return next;
    }

    @Override
    public void send(Packet packet) {
        int size = packet.length();
        boolean samePeer = packet.flow.equals(flow);
        if (!samePeer
                || packet.trafficClass != trafficClass
                || size > segmentLength
                || length + size > UdpSocket.MAX_DATAGRAM) {
            flush();
        }
        if (!samePeer) {
            flow = packet.flow;
            destination = LocalAddresses.peer(socket.localAddress(), packet.flow);
        }
        if (segments == 0) {
            trafficClass = packet.trafficClass;
            segmentLength = size;
        }
        if (packet != next || packet.view().offset() != length) {
            buffer.put(length, packet.view().buffer(), packet.view().offset(), size);
        }
        toggleIdentification(length, size, segments);
        senders[segments++] = packet.sender;
        length += size;
        if (!batching || size < segmentLength || segments == MAX_SEGMENTS) {
            flush();
        }
    }

    void flush() {
        if (segments == 0) {
            return;
        }
        try {
            backlog.send(destination, trafficClass, buffer, 0, length, segmentLength);
        } catch (IOException batchFailure) {
            sendSingly(batchFailure);
        }
        Arrays.fill(senders, 0, segments, null);
        segments = 0;
        length = 0;
    }

    /** If packets can go singly where their batch could not, the path has no use for batches. */
    private void sendSingly(IOException batchFailure) {
        Packet packet = new Packet(buffer);
        packet.flow = Objects.requireNonNull(flow);
        packet.trafficClass = trafficClass;
        boolean allSent = true;
        for (int i = 0; i < segments; i++) {
            int offset = i * segmentLength;
            int size = Math.min(segmentLength, length - offset);
            packet.wrap(offset, size);
            toggleIdentification(offset, size, i);
            try {
                backlog.send(destination, trafficClass, buffer, offset, size, size);
            } catch (IOException e) {
                allSent = false;
                packet.sender = senders[i];
                adapter.drop(packet, Counter.SEND_ERR, String.valueOf(e.getMessage()));
            }
        }
        if (allSent && segments > 1) {
            batching = false;
            notices.accept("batches are off from now on, as the kernel refused one: " + batchFailure.getMessage());
        }
    }

    /**
     * The kernel numbers a batch's IPv4 packets from 0, and the ICRC covers that number. The difference is XORed in and
     * nothing is recomputed, which would also repair a packet that a fault rule has corrupted.
     */
    private void toggleIdentification(int offset, int size, int identification) {
        if (identification != 0 && destination.getAddress() instanceof Inet4Address) {
            if (lastLengths[identification] != size) {
                lastLengths[identification] = size;
                differences[identification] = FragmentWord.icrcDifference(FragmentWord.of(identification), size);
            }
            view.wrap(buffer, offset, size);
            view.icrc(view.icrc() ^ differences[identification]);
        }
    }
}
