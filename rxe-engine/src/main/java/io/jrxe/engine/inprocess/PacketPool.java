package io.jrxe.engine.inprocess;

import io.jrxe.engine.core.Packet;
import io.jrxe.wire.Flow;
import io.jrxe.wire.PacketView;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** The memory of the packets that are between the ports of one switch. It is used again and again. */
final class PacketPool {
    private static final int MAX_SPARE_BYTES = 4 << 20;

    /** ACKs and small messages can be in flight by the thousand, so they do not take a whole MTU each. */
    private static final int SHORT_PACKET_LENGTH = 192;

    /** A packet between two ports, with as few objects as will hold it. */
    static final class Flight {
        long arrivalNanos;
        long ticket;

        private ByteBuffer bytes;
        private int length;
        private Flow flow;
        private int trafficClass;
        private long id;
        private Packet.@Nullable Sender sender;

        private Flight(int capacity, Flow flow) {
            this.bytes = ByteBuffer.allocate(capacity);
            this.flow = flow;
        }
    }

    /** Where a port builds each packet. Only one runs at a time. */
    final Packet outgoing = new Packet();

    private final Packet landing = new Packet(ByteBuffer.allocate(0));
    private final ArrayDeque<Flight> spareShort = new ArrayDeque<>();
    private final ArrayDeque<Flight> spareLong = new ArrayDeque<>();

    /** A long {@link #outgoing} packet is not copied: its buffer changes places with the flight's empty one. */
    Flight board(Packet packet) {
        boolean isShort = packet.length() <= SHORT_PACKET_LENGTH;
        Flight flight = (isShort ? spareShort : spareLong).pollLast();
        if (flight == null) {
            flight = new Flight(isShort ? SHORT_PACKET_LENGTH : PacketView.MAX_LENGTH, packet.flow);
        }
        flight.length = packet.length();
        flight.flow = packet.flow;
        flight.trafficClass = packet.trafficClass;
        flight.id = packet.id;
        flight.sender = packet.sender;
        ByteBuffer built = packet.view().buffer();
        if (isShort || packet != outgoing) {
            flight.bytes.put(0, built, packet.view().offset(), flight.length);
        } else {
            outgoing.moveTo(flight.bytes, 0);
            flight.bytes = built;
        }
        return flight;
    }

    /** The flight's packet, until the next call. */
    Packet unload(Flight flight) {
        landing.moveTo(flight.bytes, 0);
        landing.wrap(0, flight.length);
        landing.flow = flight.flow;
        landing.trafficClass = flight.trafficClass;
        landing.id = flight.id;
        landing.sender = flight.sender;
        return landing;
    }

    void giveBack(Flight flight) {
        ArrayDeque<Flight> spare = flight.length <= SHORT_PACKET_LENGTH ? spareShort : spareLong;
        if ((long) spare.size() * flight.bytes.capacity() < MAX_SPARE_BYTES) {
            spare.addLast(flight);
        }
    }
}
