package io.jrxe.verbs.cm;

/** {@code rdma_port_space}. The two are separate from each other, and from the system's TCP and UDP ports. */
public enum PortSpace {
    /** Reliable connections. */
    TCP,
    /** Finding a UD QP by port (SIDR). */
    UDP;

    /** The Q_Key of QPs in {@link #UDP}. */
    public static final int UDP_QKEY = 0x0123_4567;
}
