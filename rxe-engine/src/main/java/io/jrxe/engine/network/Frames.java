package io.jrxe.engine.network;

import io.jrxe.engine.core.Packet;
import io.jrxe.wire.PacketView;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;

/** The memory of the packets that are between the devices of one fabric. */
public final class Frames {
    /** Room for an ACK or a small message. */
    public static final int ACK_LENGTH = 192;

    private static final int MAX_SPARE_BYTES = 4 << 20;
    private static final ByteBuffer NO_BYTES = ByteBuffer.allocate(0);

    /** Where a port builds each packet. Only one runs at a time. */
    public final Packet outgoing = new Packet();

    private final Packet landing = new Packet(NO_BYTES);
    private final Shelf[] shelves;

    private record Shelf(int capacity, ArrayDeque<Frame> spare) {}

    /** Packets can be in flight by the thousand, so those up to these rising lengths do not take a whole MTU each. */
    public Frames(int... shortLengths) {
        int[] capacities = Arrays.copyOf(shortLengths, shortLengths.length + 1);
        capacities[shortLengths.length] = PacketView.MAX_LENGTH;
        shelves = Arrays.stream(capacities)
                .mapToObj(capacity -> new Shelf(capacity, new ArrayDeque<>()))
                .toArray(Shelf[]::new);
    }

    /** A long {@link #outgoing} packet is not copied: its buffer changes places with the frame's empty one. */
    public Frame load(Packet packet) {
        Shelf shelf = shelfFor(packet.length());
        Frame frame = shelf.spare.pollLast();
        if (frame == null) {
            frame = new Frame(ByteBuffer.allocate(shelf.capacity), packet.flow);
        }
        frame.length = packet.length();
        frame.flow = packet.flow;
        frame.trafficClass = packet.trafficClass;
        frame.id = packet.id;
        frame.sender = packet.sender;
        ByteBuffer built = packet.view().buffer();
        if (shelf.capacity < PacketView.MAX_LENGTH || packet != outgoing) {
            frame.bytes.put(0, built, packet.view().offset(), frame.length);
        } else {
            outgoing.moveTo(frame.bytes, 0);
            frame.bytes = built;
        }
        return frame;
    }

    /** The frame's packet, until the next call. */
    public Packet unload(Frame frame) {
        landing.moveTo(frame.bytes, 0);
        landing.wrap(0, frame.length);
        landing.flow = frame.flow;
        landing.trafficClass = frame.trafficClass;
        landing.id = frame.id;
        landing.sender = frame.sender;
        return landing;
    }

    public void giveBack(Frame frame) {
        Shelf shelf = shelfFor(frame.length);
        if ((long) shelf.spare.size() * shelf.capacity < MAX_SPARE_BYTES) {
            shelf.spare.addLast(frame);
        }
    }

    /** A frame that holds no packet. It is not given back. */
    Frame empty() {
        return new Frame(NO_BYTES, landing.flow);
    }

    private Shelf shelfFor(int length) {
        int index = 0;
        while (length > shelves[index].capacity) {
            index++;
        }
        return shelves[index];
    }
}
