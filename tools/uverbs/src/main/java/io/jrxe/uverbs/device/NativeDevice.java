package io.jrxe.uverbs.device;

import io.jrxe.engine.Profile;
import io.jrxe.engine.RxeDevice;
import io.jrxe.engine.provider.Provider;
import io.jrxe.uverbs.abi.AhAttributes;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.PortAttributes;
import io.jrxe.verbs.VerbsException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** An engine device with a GID table in Linux's order: the link-local address first. */
public final class NativeDevice {
    /** How the engine words a silence that a rule or a pulled cable has caused. */
    private static final Pattern INJECTED_CAUSE = Pattern.compile("fault rule|port was down|ICRC was wrong");

    public static final int GID_TABLE_LENGTH = GidTable.LENGTH;

    private static final int MOST_ADDRESSES_EVER = 256;
    private static final long LINK_LOCAL_PREFIX = 0xFE80L << 48;

    /** As its host knows it, such as "rxe1". */
    public final String name;
    /** As the run knows it: "h2/rxe1" in a lab, and else its name. */
    public final String label;

    public final Optional<LabNic> labNic;
    public final RxeDevice verbs;
    public final Provider provider;
    public final Placement placement;
    public final long nodeGuid;
    public final Mtu activeMtu;

    /** Whether calls are as lenient, and answers as odd, as those of Linux's rxe. */
    public final boolean followsLinux;

    private final int udpPort;
    private final Set<Gid> addressesEver = new HashSet<>();
    private List<Gid> gids;
    private GidTable table;

    /** The only device of this machine. */
    public NativeDevice(RxeDevice verbs, Placement placement) {
        this(verbs, placement, Optional.empty());
    }

    NativeDevice(RxeDevice verbs, LabNic nic) {
        this(
                verbs,
                new Placement(
                        nic.interfaceName(),
                        nic.address().toInetAddress(),
                        List.of(),
                        false,
                        verbs.queryPort().udpPort()),
                Optional.of(nic));
    }

    private NativeDevice(RxeDevice verbs, Placement placement, Optional<LabNic> labNic) {
        this.name = labNic.map(own -> own.nic().device()).orElse("rxe0");
        this.label = labNic.map(own -> own.nic().host() + "/").orElse("") + name;
        this.labNic = labNic;
        this.verbs = verbs;
        this.provider = Provider.of(verbs);
        this.placement = placement;
        this.followsLinux = provider.profile() == Profile.LINUX;
        this.nodeGuid = (labNic.isPresent() ? OptionalLong.empty() : placement.interfaceGuid())
                .orElse(verbs.queryDevice().nodeGuid());
        this.udpPort = verbs.queryPort().udpPort();
        this.activeMtu = verbs.queryPort().activeMtu();
        Stream<Gid> first = Stream.of(new Gid(LINK_LOCAL_PREFIX, nodeGuid), Gid.of(placement.address()));
        this.gids = Stream.concat(first, placement.further().stream().map(Gid::of))
                .distinct()
                .limit(GID_TABLE_LENGTH)
                .toList();
        boolean onLoopback = placement.address().isLoopbackAddress();
        this.table = GidTable.of(gids.stream()
                .filter(gid -> onLoopback || !gid.toInetAddress().isLoopbackAddress())
                .toList());
        addressesEver.addAll(gids);
        provider.exclusively(() -> gids.forEach(provider::addAddress));
    }

    /** Every address at which the device answers. */
    public List<Gid> gids() {
        return gids;
    }

    /** What a program sees of them. As in Linux, a device on another interface does not list the loopback addresses. */
    public List<Gid> gidTable() {
        return table.present();
    }

    /** The same by index. Each change makes a new one. */
    public GidTable gidsByIndex() {
        return table;
    }

    /** Fills or empties an entry, and returns whether that changed it. Callers hold the fabric's lock. */
    public boolean setGid(int index, Optional<Gid> gid) {
        GidTable changed = table.with(index, gid);
        Optional<Gid> old = table.at(index);
        if (old.equals(gid)) {
            return false;
        }
        gid.ifPresent(this::answerAt);
        table = changed;
        old.filter(gone -> !table.present().contains(gone)).ifPresent(gone -> {
            provider.control().setWithdrawn(gone, true);
            gids = gids.stream().filter(each -> !each.equals(gone)).toList();
        });
        return true;
    }

    /** As a socket takes it: an IPv4 address has no prefix. */
    public static String asIpAddress(Gid gid) {
        return ipVersion(gid) == 4 ? gid.toInetAddress().getHostAddress() : gid.toString();
    }

    public boolean isUp() {
        return verbs.queryPort().state() == PortAttributes.State.ACTIVE;
    }

    /** 0 if the interface has gone. */
    public int interfaceIndex() {
        if (labNic.isPresent()) {
            return labNic.get().interfaceIndex();
        }
        try {
            NetworkInterface found = NetworkInterface.getByName(placement.interfaceName());
            return found != null ? found.getIndex() : 0;
        } catch (SocketException e) {
            return 0;
        }
    }

    public int udpPortOf(Gid peer) {
        return gids.contains(peer) ? udpPort : placement.peerPort();
    }

    /** The GID that a program's address names as its source. */
    public Gid sourceOf(AhAttributes attributes) {
        if (attributes.port() != 1) {
            throw new VerbsException(Errno.EINVAL, "the address names port " + attributes.port() + ", not 1");
        }
        if (!attributes.global()) {
            throw new VerbsException(
                    Errno.EINVAL,
                    "RoCE has no LIDs, so an address needs is_global and a GID; most programs have an option such as"
                            + " -g 1 or -x 1 for that");
        }
        return table.at(attributes.sourceGidIndex())
                .orElseThrow(() -> new VerbsException(
                        Errno.ENODATA,
                        "sgid_index " + attributes.sourceGidIndex() + " is empty; the device has " + table.describe()));
    }

    /** Checks a program's address as the kernel does, which looks up no route to a multicast group. */
    public AddressVector addressVector(AhAttributes attributes) {
        Gid source = sourceOf(attributes);
        Gid peer = attributes.destination();
        if (ipVersion(source) != ipVersion(peer) && !peer.toInetAddress().isMulticastAddress()) {
            throw new VerbsException(Errno.EINVAL, explainMixedVersions(attributes.sourceGidIndex(), peer));
        }
        if (isAbsent(peer)) {
            throw new VerbsException(Errno.ETIMEDOUT, withAdviceOnMissingPeer("no device has the address " + peer));
        }
        return AddressVector.to(peer).udpPort(udpPortOf(peer)).trafficClass(attributes.trafficClass());
    }

    public AhAttributes attributesFor(AddressVector peer) {
        Optional<Integer> index = table.indexOf(provider.sourceFor(peer.gid()));
        return AhAttributes.to(
                peer, index.orElseGet(() -> sourceIndexFor(peer.gid()).orElse(0)));
    }

    /** Completes the explanation of a peer that does not answer, unless that already names a fault as the cause. */
    public String withAdviceOnMissingPeer(String explanation) {
        return placement.networked()
                        || labNic.isPresent()
                        || INJECTED_CAUSE.matcher(explanation).find()
                ? explanation
                : explanation
                        + ". If the peer is under another jrxe run, give both runs the same --share NAME, or each its own"
                        + " --bind ADDRESS";
    }

    private void answerAt(Gid gid) {
        InetAddress address = gid.toInetAddress();
        if (address.isMulticastAddress() || address.isAnyLocalAddress()) {
            throw new IllegalArgumentException(asIpAddress(gid) + " cannot be a device's address");
        }
        if (!addressesEver.contains(gid)) {
            if (labNic.isPresent() || placement.networked()) {
                throw new IllegalArgumentException("the network knows " + label + " only as "
                        + asIpAddress(Gid.of(placement.address())) + ", so its addresses can be moved and removed,"
                        + " but it cannot get a new one");
            }
            if (addressesEver.size() == MOST_ADDRESSES_EVER) {
                throw new IllegalArgumentException(label + " has had " + MOST_ADDRESSES_EVER + " addresses");
            }
            provider.addAddress(gid);
            addressesEver.add(gid);
        }
        provider.control().setWithdrawn(gid, false);
        gids = Stream.concat(gids.stream(), Stream.of(gid)).distinct().toList();
    }

    /** Linux would ask the link for the peer, and get no answer. Only a device without a socket knows all of its peers. */
    private boolean isAbsent(Gid peer) {
        InetAddress address = peer.toInetAddress();
        if (labNic.isPresent()) {
            return !address.isMulticastAddress() && !provider.mayReach(AddressVector.to(peer));
        }
        return !placement.networked()
                && !gids.contains(peer)
                && !address.isMulticastAddress()
                && !address.isLoopbackAddress()
                && !address.isAnyLocalAddress();
    }

    private String explainMixedVersions(int sourceIndex, Gid peer) {
        Gid source = table.at(sourceIndex).orElseThrow();
        OptionalInt fitting = sourceIndexFor(peer);
        String cure = fitting.isPresent()
                ? "Use sgid_index " + fitting.getAsInt() + " ("
                        + table.at(fitting.getAsInt()).orElseThrow()
                        + "); most programs have an option such as -g or -x for that"
                : "The device has no IPv" + ipVersion(peer) + " GID, so give it such an address with --bind, or have"
                        + " the peer use another GID";
        return "sgid_index " + sourceIndex + " is the IPv" + ipVersion(source) + " GID " + source + ", but the dgid "
                + peer + " is IPv" + ipVersion(peer) + ". RoCEv2 puts both in one IP header, so they need the same"
                + " version. " + cure;
    }

    /** The first GID of the peer's IP version. Index 0 comes last, as it is link-local. */
    private OptionalInt sourceIndexFor(Gid peer) {
        return IntStream.concat(IntStream.range(1, GID_TABLE_LENGTH), IntStream.of(0))
                .filter(index -> table.at(index)
                        .filter(gid -> ipVersion(gid) == ipVersion(peer))
                        .isPresent())
                .findFirst();
    }

    private static int ipVersion(Gid gid) {
        return gid.toInetAddress() instanceof Inet4Address ? 4 : 6;
    }
}
