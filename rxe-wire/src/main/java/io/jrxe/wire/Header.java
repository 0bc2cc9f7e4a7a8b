package io.jrxe.wire;

/** The extension headers that can follow the base transport header, in the order they take on the wire. */
public enum Header {
    /** XRC extended transport header. */
    XRCETH(4),
    /** Datagram extended transport header. */
    DETH(8),
    /** Flush extended transport header. */
    FETH(4),
    /** RDMA extended transport header. */
    RETH(16),
    /** Atomic extended transport header. */
    ATOMIC_ETH(28),
    /** ACK extended transport header. */
    AETH(4),
    /** Atomic ACK extended transport header. */
    ATOMIC_ACK_ETH(8),
    /** Immediate data. */
    IMMDT(4),
    /** Invalidate extended transport header. */
    IETH(4),
    /** The reserved bytes of a congestion notification packet. */
    CNP_RESERVED(16);

    private final int length;

    Header(int length) {
        this.length = length;
    }

    /** The size in bytes. */
    public int length() {
        return length;
    }
}
