package io.jrxe.verbs;

import java.util.Objects;

/**
 * The QP that a datagram is for.
 *
 * @param qkey must equal that QP's; with its top bit set it means the sender's own Q_Key
 */
public record UdDestination(AddressHandle address, int qpNumber, int qkey) {
    /** The QP number for a multicast group. */
    public static final int MULTICAST_QP_NUMBER = 0xFF_FFFF;

    /** The bytes at the front of each UD receive that hold the IP header. An IPv4 header takes the last 20 of them. */
    public static final int GRH_LENGTH = 40;

    public UdDestination {
        Objects.requireNonNull(address, "address");
        if (qpNumber < 0 || qpNumber > MULTICAST_QP_NUMBER) {
            throw new VerbsException(Errno.EINVAL, "remote_qpn " + qpNumber + " is outside 0..16777215");
        }
    }
}
