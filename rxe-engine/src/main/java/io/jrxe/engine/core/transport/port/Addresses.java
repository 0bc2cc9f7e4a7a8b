package io.jrxe.engine.core.transport.port;

import static io.jrxe.verbs.QpAttribute.ADDRESS_VECTOR;

import io.jrxe.engine.core.Gids;
import io.jrxe.engine.core.transport.config.Limits;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.VerbsException;
import io.jrxe.wire.Flow;
import io.jrxe.wire.IpAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;

/**
 * The addresses at which a device answers. The first faces the network. Any others serve only the device's own QPs, so
 * that programs on one device can use each entry of its GID table.
 */
public final class Addresses {
    private final List<IpAddress> all = new ArrayList<>();
    private final List<IpAddress> withdrawn = new ArrayList<>(0);
    private final IntUnaryOperator sourcePorts;
    private final boolean carriesMulticast;
    private IpAddress onLink;

    /** {@code sourcePorts} gives the UDP source port for a QP's number. */
    public Addresses(IpAddress first, IntUnaryOperator sourcePorts, boolean carriesMulticast) {
        this.sourcePorts = sourcePorts;
        this.carriesMulticast = carriesMulticast;
        this.onLink = first;
        all.add(first);
    }

    public void add(IpAddress address) {
        if (!contains(address)) {
            all.add(address);
        }
    }

    public static boolean isLinkLocal(IpAddress address) {
        return address.high() == 0xFE80L << 48;
    }

    /** Lets this address face the network too, towards peers whose address is link-local. */
    public void useOnLink(IpAddress address) {
        onLink = address;
    }

    /** QPs go on sending from a withdrawn address, as they do in Linux, but nothing arrives at it. */
    public void setWithdrawn(IpAddress address, boolean gone) {
        withdrawn.remove(address);
        if (gone) {
            withdrawn.add(address);
        }
    }

    public boolean isWithdrawn(IpAddress address) {
        return !withdrawn.isEmpty() && withdrawn.contains(address);
    }

    public List<IpAddress> all() {
        return List.copyOf(all);
    }

    public boolean contains(IpAddress address) {
        return all.contains(address);
    }

    /** As in IP, a packet to one of our own addresses also comes from it. A group needs one of its IP version. */
    public IpAddress sourceFor(IpAddress peer) {
        if (peer.isMulticast()) {
            return all.stream()
                    .filter(own -> own.isIpv4() == peer.isIpv4())
                    .findFirst()
                    .orElse(all.get(0));
        }
        return contains(peer) ? peer : isLinkLocal(peer) ? onLink : all.get(0);
    }

    /** Whether a packet from {@code source} comes from the device that is known as {@code peer}. */
    public boolean isSameDevice(IpAddress peer, IpAddress source) {
        return peer.equals(source) || (contains(peer) && contains(source));
    }

    /** Throws unless packets from this device can take the way. */
    public void check(AddressVector peer, boolean mayBeMulticast) {
        Limits.requireRange(ADDRESS_VECTOR + " UDP port", peer.udpPort(), 1, 65_535);
        Limits.requireRange(ADDRESS_VECTOR + " traffic_class", peer.trafficClass(), 0, 255);
        IpAddress address = Gids.addressOf(peer.gid());
        IpAddress own = sourceFor(address);
        if (address.equals(new IpAddress(0, 0)) || address.equals(IpAddress.ipv4(0))) {
            throw new VerbsException(Errno.EINVAL, ADDRESS_VECTOR + " has the unspecified address " + address);
        }
        if (address.isIpv4() != own.isIpv4()) {
            throw new VerbsException(
                    Errno.ENETUNREACH,
                    ADDRESS_VECTOR + " " + address + " is of another IP version than the device's " + own);
        }
        if (address.isMulticast() && !mayBeMulticast) {
            throw new VerbsException(
                    Errno.EINVAL,
                    ADDRESS_VECTOR + " " + address + " is a multicast group, which only datagrams can reach");
        }
        if (address.isMulticast() && !carriesMulticast) {
            throw new VerbsException(
                    Errno.EOPNOTSUPP, "multicast to " + address + " works only on the in-process fabric");
        }
    }

    Flow flowTo(AddressVector peer, int qpNumber) {
        IpAddress destination = Gids.addressOf(peer.gid());
        return new Flow(sourceFor(destination), sourcePorts.applyAsInt(qpNumber), destination, peer.udpPort());
    }
}
