package io.jrxe.analyzer.replay;

import io.jrxe.analyzer.decode.Packet;
import io.jrxe.wire.Header;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Operation;
import io.jrxe.wire.Position;
import io.jrxe.wire.Psn;
import io.jrxe.wire.Service;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * A work request that would make one of the capture's messages.
 *
 * @param first the offset of its first PSN
 * @param tail the bytes in its last packet
 * @param sample one of its packets
 */
record Work(Operation operation, int first, int packets, int tail, boolean immediate, Packet sample) {
    /** A script leaves out the rest of a long message, which would only make it slow to read. */
    private static final int MAX_PACKETS_EACH_WAY = 8;

    /** The messages of an excerpt, in order. Where a packet is missing, the message is as short as it can be. */
    static List<Work> of(Excerpt excerpt) {
        List<Work> all = new ArrayList<>();
        boolean open = false;
        for (Map.Entry<Integer, Packet> entry : excerpt.requests.entrySet()) {
            Packet packet = entry.getValue();
            Work previous = all.isEmpty() ? null : all.get(all.size() - 1);
            int first = entry.getKey() - (packet.startsMessage() ? 0 : 1);
            if (previous != null && open && !packet.startsMessage() && packet.is(previous.operation)) {
                first = all.remove(all.size() - 1).first;
            } else if (previous != null && first <= previous.last()) {
                continue; // it asks for the rest of a READ
            }
            all.add(upTo(packet, first, entry.getKey(), excerpt.mtu()));
            open = !packet.endsMessage();
        }
        return all;
    }

    private static Work upTo(Packet packet, int first, int offset, int mtu) {
        Operation operation = Objects.requireNonNull(packet.opcode()).operation();
        if (operation == Operation.RDMA_READ_REQUEST) {
            long length = Math.max(0, packet.remoteLength());
            int packets = Psn.packets(length, mtu);
            return new Work(operation, first, packets, (int) (length - (packets - 1L) * mtu), false, packet);
        }
        int packets = offset - first + (packet.endsMessage() ? 1 : 2);
        return new Work(operation, first, packets, packet.payloadLength(), packet.has(Header.IMMDT), packet);
    }

    int last() {
        return first + packets - 1;
    }

    boolean covers(int offset) {
        return first <= offset && offset <= last();
    }

    /** The same with at most a few packets on either side of offset 0. */
    Work shortened() {
        int start = Math.max(first, -MAX_PACKETS_EACH_WAY);
        return new Work(operation, start, Math.min(last(), MAX_PACKETS_EACH_WAY) - start + 1, tail, immediate, sample);
    }

    /** The same, short, and next to another. */
    Work beside(Work other, boolean after) {
        int count = Math.min(packets, MAX_PACKETS_EACH_WAY);
        return new Work(operation, after ? other.last() + 1 : other.first - count, count, tail, immediate, sample);
    }

    int length(int mtu) {
        return (packets - 1) * mtu + tail;
    }

    boolean isRead() {
        return operation == Operation.RDMA_READ_REQUEST;
    }

    boolean takesReceive() {
        return operation == Operation.SEND || immediate;
    }

    /** As {@code post} and {@code expect completion} name it. */
    String verb() {
        return operation.name().replace("RDMA_", "").replace("_REQUEST", "");
    }

    /** The name of its request packet with this offset. */
    String packetName(int offset) {
        Position position;
        if (packets == 1 || isRead()) {
            position = Position.ONLY;
        } else {
            position = offset == first ? Position.FIRST : offset == last() ? Position.LAST : Position.MIDDLE;
        }
        return ScriptText.name(Opcode.of(Service.RC, operation, position, immediate));
    }
}
