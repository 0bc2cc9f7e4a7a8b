package io.jrxe.wire;

import java.nio.ByteBuffer;

/** An immutable copy of one UDP datagram and its IP fields, for tools and tests. It need not be a valid packet. */
public final class Datagram {
    private final Flow flow;
    private final int trafficClass;
    private final int fragmentWord;
    private final byte[] bytes;

    /**
     * Copies {@code length} bytes, from the BTH to the ICRC.
     *
     * @param fragmentWord see {@link FragmentWord}; IPv6 ignores it
     */
    public Datagram(Flow flow, int trafficClass, int fragmentWord, ByteBuffer buffer, int offset, int length) {
        this.flow = flow;
        this.trafficClass = trafficClass;
        this.fragmentWord = fragmentWord;
        this.bytes = new byte[length];
        buffer.get(offset, bytes);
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
