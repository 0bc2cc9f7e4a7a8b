package io.jrxe.uverbs.device;

import io.jrxe.verbs.Errno;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.VerbsException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Where the device sits.
 *
 * @param address GID 1
 * @param further the other addresses at which it answers its own QPs
 * @param networked whether it has a UDP socket
 * @param peerPort the UDP port of other devices
 */
public record Placement(
        String interfaceName, InetAddress address, List<InetAddress> further, boolean networked, int peerPort) {
    private static final InetAddress LOOPBACK = new Gid(0, 0xFFFF_7F00_0001L).toInetAddress();
    private static final InetAddress LOOPBACK_V6 = new Gid(0, 1).toInetAddress();
    private static final int MAC_BYTES = 6;
    private static final short EUI64_FILLER = (short) 0xFFFE;
    private static final long UNIVERSAL_BIT = 0x02L << 56;

    /**
     * Finds the interface and its addresses.
     *
     * @throws VerbsException {@code EINVAL} if there is no such interface, or it has no address
     */
    public static Placement of(Optional<InetAddress> bound, Optional<String> interfaceName, int peerPort) {
        try {
            List<InetAddress> further = new ArrayList<>();
            if (interfaceName.isPresent()) {
                further.addAll(addressesOf(interfaceName.get()));
            }
            if (bound.isEmpty()) {
                // With a socket, these could be a peer's.
                further.addAll(List.of(LOOPBACK, LOOPBACK_V6));
            }
            InetAddress address = bound.orElseGet(() -> further.get(0));
            NetworkInterface owner = NetworkInterface.getByInetAddress(address);
            String name = interfaceName.orElse(owner != null ? owner.getName() : "lo");
            return new Placement(name, address, List.copyOf(further), bound.isPresent(), peerPort);
        } catch (SocketException e) {
            throw new VerbsException(Errno.EINVAL, "cannot list the network interfaces: " + e.getMessage());
        }
    }

    /**
     * The EUI-64 of the interface's MAC address, which in Linux is the node GUID and the lower half of GID 0. A device with
     * a socket has none, since its peers may sit on the same interface, and neither has one whose GID 1 is link-local.
     */
    OptionalLong interfaceGuid() {
        if (networked || address.isLinkLocalAddress()) {
            return OptionalLong.empty();
        }
        try {
            NetworkInterface found = NetworkInterface.getByName(interfaceName);
            byte[] mac = found != null ? found.getHardwareAddress() : null;
            if (mac == null || mac.length != MAC_BYTES) {
                return OptionalLong.empty();
            }
            int half = MAC_BYTES / 2;
            ByteBuffer guid = ByteBuffer.allocate(Long.BYTES)
                    .put(mac, 0, half)
                    .putShort(EUI64_FILLER)
                    .put(mac, half, half);
            return OptionalLong.of(guid.getLong(0) ^ UNIVERSAL_BIT);
        } catch (SocketException e) {
            throw new VerbsException(
                    Errno.EINVAL, "cannot read the address of " + interfaceName + ": " + e.getMessage());
        }
    }

    /** IPv4 first. */
    private static List<InetAddress> addressesOf(String name) throws SocketException {
        NetworkInterface found = NetworkInterface.getByName(name);
        if (found == null || found.inetAddresses().findAny().isEmpty()) {
            List<String> names = NetworkInterface.networkInterfaces()
                    .map(NetworkInterface::getName)
                    .sorted()
                    .toList();
            throw new VerbsException(Errno.EINVAL, "no interface '" + name + "' has an address; there are " + names);
        }
        return found.inetAddresses()
                .sorted(Comparator.comparing((InetAddress address) -> address instanceof Inet6Address)
                        .thenComparing(InetAddress::isLinkLocalAddress))
                .toList();
    }
}
