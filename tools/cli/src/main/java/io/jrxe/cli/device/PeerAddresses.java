package io.jrxe.cli.device;

import io.jrxe.cli.support.CommandException;
import io.jrxe.cli.support.Syntax;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Mtu;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Optional;

/** Checks on the address of the other device, which a flag or an untrusted peer supplies. */
public final class PeerAddresses {
    private PeerAddresses() {}

    /** Why a device at {@code local} cannot talk to one at {@code peer}, if it cannot. */
    public static Optional<String> objection(InetSocketAddress local, InetSocketAddress peer) {
        InetAddress address = peer.getAddress();
        String which = "the peer's address " + Syntax.describe(peer);
        if (address.isAnyLocalAddress() || address.isMulticastAddress() || peer.getPort() == 0) {
            return Optional.of(which + " does not name one device");
        }
        if ((address instanceof Inet4Address) != (local.getAddress() instanceof Inet4Address)) {
            return Optional.of(which + " is of another IP version than --bind " + Syntax.describe(local));
        }
        if (local.getAddress().isLoopbackAddress() && !address.isLoopbackAddress()) {
            return Optional.of(which + " cannot be reached from loopback; give --bind an address on its network");
        }
        if (peer.equals(local)) {
            return Optional.of(which + " is this device's own; two hosts each need --bind with their own address");
        }
        return Optional.empty();
    }

    /** Refuses a path MTU whose packets the device's interface cannot carry. */
    public static void requireFits(Mtu mtu, Device device) {
        int most = device.queryPort().activeMtu().bytes();
        if (mtu.bytes() > most) {
            throw CommandException.usage(
                    "--mtu " + mtu.bytes() + " is above " + most + ", the most that the interface carries");
        }
    }

    public static AddressVector vector(InetSocketAddress peer) {
        return AddressVector.to(Gid.of(peer.getAddress())).udpPort(peer.getPort());
    }
}
