package io.jrxe.wire;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** An immutable copy of one UDP datagram and its IP fields, for tools and tests. It need not be a valid packet. */
public final class Datagram {
    /** The {@link #id} of a datagram that no device has numbered. */
    public static final long NO_ID = 0;

    private final Flow flow;
    private final int trafficClass;
    private final int fragmentWord;
    private final byte[] bytes;
    private final long id;

    /**
     * Copies {@code length} bytes, from the BTH to the ICRC.
     *
     * @param fragmentWord see {@link FragmentWord}; IPv6 ignores it
     */
    public Datagram(Flow flow, int trafficClass, int fragmentWord, ByteBuffer buffer, int offset, int length) {
        this(flow, trafficClass, fragmentWord, new byte[length], NO_ID);
        buffer.get(offset, bytes);
    }

    private Datagram(Flow flow, int trafficClass, int fragmentWord, byte[] bytes, long id) {
        this.flow = flow;
        this.trafficClass = trafficClass;
        this.fragmentWord = fragmentWord;
        this.bytes = bytes;
        this.id = id;
    }

    /**
     * The number that the sending device gave the packet, or {@link #NO_ID}. A resend has a new one, and damage or a copy
     * made on the way keeps it. It is not on the wire, so it does not cross a socket.
     */
    public long id() {
        return id;
    }

    public Datagram withId(long id) {
        return new Datagram(flow, trafficClass, fragmentWord, bytes, id);
    }

    /**
     * Whether these are two sightings of one packet. Unless both have an id the bytes decide, and a resend then passes
     * for its original. The ICRC does not count, as it changes when a packet travels in a batch.
     */
    public boolean isSamePacketAs(Datagram other) {
        if (!flow.equals(other.flow)) {
            return false;
        }
        if (id != NO_ID && other.id != NO_ID) {
            return id == other.id;
        }
        int length = Math.max(0, bytes.length - Icrc.LENGTH);
        return bytes.length == other.bytes.length && Arrays.equals(bytes, 0, length, other.bytes, 0, length);
    }

    public Flow flow() {
        return flow;
    }

    /** The IPv4 type of service or IPv6 traffic class: DSCP above two ECN bits. */
    public int trafficClass() {
        return trafficClass;
    }

    public int fragmentWord() {
        return fragmentWord;
    }

    /** A copy of the UDP payload. */
    public byte[] bytes() {
        return bytes.clone();
    }

    /** Whether the length is one that {@link PacketView#wrap} accepts. */
    public boolean isWellFormed() {
        return new PacketView().wrap(ByteBuffer.wrap(bytes), 0, bytes.length);
    }

    /**
     * A new read-only view of the packet.
     *
     * @throws IllegalStateException unless the datagram {@link #isWellFormed}
     */
    public PacketView view() {
        PacketView view = new PacketView();
        if (!view.wrap(ByteBuffer.wrap(bytes).asReadOnlyBuffer(), 0, bytes.length)) {
            throw new IllegalStateException(toString());
        }
        return view;
    }

    /** The datagram as an Ethernet frame, ready for a capture file. */
    public byte[] toEthernetFrame() {
        return Framing.ethernetFrame(flow, trafficClass, fragmentWord, bytes);
    }

    /** One line with the opcode and every header field that matters. */
    @Override
    public String toString() {
        return isWellFormed() ? PacketText.full(view()) : "malformed datagram of " + bytes.length + " B";
    }
}
