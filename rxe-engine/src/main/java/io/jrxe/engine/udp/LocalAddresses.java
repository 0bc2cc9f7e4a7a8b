package io.jrxe.engine.udp;

import io.jrxe.verbs.Errno;
import io.jrxe.verbs.VerbsException;
import io.jrxe.wire.Flow;
import io.jrxe.wire.IpAddress;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.net.UnknownHostException;

/** What this machine's interfaces say about an address. */
final class LocalAddresses {
    private static final int ETHERNET_MTU = 1500;

    private LocalAddresses() {}

    /** Refuses an address that cannot be a device's GID. */
    static void requireUsable(InetSocketAddress address) {
        if (address.isUnresolved()) {
            throw new VerbsException(Errno.EADDRNOTAVAIL, "cannot bind " + address.getHostString() + ": no such host");
        }
        if (address.getAddress().isAnyLocalAddress() || address.getAddress().isMulticastAddress()) {
            throw new VerbsException(
                    Errno.EINVAL,
                    "cannot bind " + IpAddress.of(address.getAddress())
                            + ": the ICRC covers the source address, so name one address of this machine, such as 127.0.0.1");
        }
    }

    /** One line for a failed bind. Sockets give only a message, and those differ by system. */
    static VerbsException explain(InetSocketAddress address, IOException cause) {
        String where = "cannot bind " + IpAddress.of(address.getAddress()) + " port " + address.getPort() + ": ";
        String message = String.valueOf(cause.getMessage());
        if (message.contains("in use") || message.contains("(-98)")) {
            return new VerbsException(
                    Errno.EADDRINUSE,
                    where + "another program or the kernel's rdma_rxe has it; choose another address or port");
        }
        if (message.contains("assign requested address")
                || message.contains("not valid in its context")
                || message.contains("(-99)")) {
            return new VerbsException(Errno.EADDRNOTAVAIL, where + "it is not an address of this machine");
        }
        return new VerbsException(message.contains("denied") ? Errno.EACCES : Errno.EIO, where + message);
    }

    /** The MTU of the interface that has the address. */
    static int linkMtu(InetAddress address) {
        try {
            // Linux answers for all of 127/8 but lists only 127.0.0.1.
            InetAddress listed = address.isLoopbackAddress() && address instanceof Inet4Address
                    ? InetAddress.getLoopbackAddress()
                    : address;
            NetworkInterface found = NetworkInterface.getByInetAddress(listed);
            int mtu = found == null ? -1 : found.getMTU();
            return mtu > 0 ? mtu : address.isLoopbackAddress() ? UdpSocket.MAX_DATAGRAM : ETHERNET_MTU;
        } catch (SocketException e) {
            return ETHERNET_MTU;
        }
    }

    /** A flow's destination. A link-local one is on the link that the socket is bound to. */
    static InetSocketAddress peer(InetSocketAddress local, Flow flow) {
        byte[] bytes = flow.destination().toBytes();
        try {
            InetAddress address = local.getAddress() instanceof Inet6Address scoped && scoped.isLinkLocalAddress()
                    ? Inet6Address.getByAddress(null, bytes, scoped.getScopeId())
                    : InetAddress.getByAddress(bytes);
            return new InetSocketAddress(address, flow.destinationPort());
        } catch (UnknownHostException e) {
            throw new AssertionError("an address has four or sixteen bytes", e);
        }
    }
}
