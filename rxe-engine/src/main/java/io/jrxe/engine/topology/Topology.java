package io.jrxe.engine.topology;

import io.jrxe.wire.IpAddress;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Hosts, their NICs, switches, and the cables between them. Immutable. Whatever is wrong with one is an {@link
 * IllegalArgumentException} from the call that adds it.
 *
 * <pre>{@code
 * Topology topology = Topology.builder()
 *         .addSwitch("s1", SwitchOptions.defaults().pfc())
 *         .addNic("client", "s1", Cable.gbit(100))
 *         .addNic("server", "s1", Cable.gbit(25))
 *         .build();
 * }</pre>
 */
public final class Topology {
    private static final int MAX_NICS = 16_384;
    private static final int MAX_NICS_PER_HOST = 16;
    private static final int MAX_SWITCHES = 2048;
    private static final int MAX_LINKS = 65_536;

    /**
     * One network interface of a host.
     *
     * @param name the host's name if this is its only NIC, and else such as "server/rxe1"
     * @param device "rxe0", "rxe1" and so on, in the order in which the host's NICs were added
     */
    public record Nic(String name, String host, String device, String switchName, Cable cable, IpAddress address) {}

    /** A cable between two switches. */
    public record Link(String first, String second, Cable cable) {}

    private final Map<String, SwitchOptions> switches;
    private final List<Link> links;
    private final Map<String, List<Nic>> hosts;
    private final Map<String, List<String>> groups;

    private Topology(
            Map<String, SwitchOptions> switches,
            List<Link> links,
            Map<String, List<Nic>> hosts,
            Map<String, List<String>> groups) {
        this.switches = Collections.unmodifiableMap(new LinkedHashMap<>(switches));
        this.links = List.copyOf(links);
        this.hosts = hosts;
        this.groups = Collections.unmodifiableMap(new LinkedHashMap<>(groups));
    }

    public static Builder builder() {
        return new Builder();
    }

    /** Hosts h1, h2 and so on, all on the switch s1. In each of these shapes, the hosts are the group h. */
    public static Topology star(int hosts, Cable cable, SwitchOptions options) {
        return Shapes.star(hosts, cable, options);
    }

    /** Switches leaf1, leaf2 and so on, each with an uplink to each of spine1, spine2 and so on. Hosts h1 and up fill the leaves in order. */
    public static Topology leafSpine(
            int leaves, int spines, int hostsPerLeaf, Cable hostCable, Cable uplink, SwitchOptions options) {
        return Shapes.leafSpine(leaves, spines, hostsPerLeaf, hostCable, uplink, options);
    }

    /**
     * Three tiers of switches with {@code k} ports each, named edge1, agg1, core1 and so on. It has k pods and k * k * k / 4
     * hosts, h1 and up.
     */
    public static Topology fatTree(int k, Cable cable, SwitchOptions options) {
        return Shapes.fatTree(k, cable, options);
    }

    /** By name, in the order in which they were added. */
    public Map<String, SwitchOptions> switches() {
        return switches;
    }

    public List<Link> links() {
        return links;
    }

    public List<String> hosts() {
        return List.copyOf(hosts.keySet());
    }

    /** The hosts of each group. */
    public Map<String, List<String>> groups() {
        return groups;
    }

    /** Every NIC, host by host. */
    public List<Nic> nics() {
        return hosts.values().stream().flatMap(List::stream).toList();
    }

    public List<Nic> nicsOf(String host) {
        List<Nic> nics = hosts.get(host);
        if (nics == null) {
            throw new IllegalArgumentException("there is no host '" + host + "'");
        }
        return nics;
    }

    /** The NIC "HOST/DEVICE", or the first NIC of "HOST". */
    public Nic nic(String name) {
        int slash = name.indexOf('/');
        return nicsOf(slash < 0 ? name : name.substring(0, slash)).stream()
                .filter(nic -> slash < 0 || nic.device().equals(name.substring(slash + 1)))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("there is no NIC '" + name + "'"));
    }

    /** Add a switch before whatever is plugged into it. */
    public static final class Builder {
        /** It can be a host name, and leaves ':', '/' and '.' free to join names. */
        private static final Pattern NAME = Pattern.compile("[A-Za-z][A-Za-z0-9_-]{0,62}");

        private static final Set<IpAddress> NOT_UNICAST =
                Set.of(IpAddress.ipv4(0), IpAddress.ipv4(-1), new IpAddress(0, 0));

        private record Plug(
                String switchName, Cable cable, @Nullable IpAddress address) {}

        private final Map<String, SwitchOptions> switches = new LinkedHashMap<>();
        private final List<Link> links = new ArrayList<>();
        private final Map<String, List<Plug>> hosts = new LinkedHashMap<>();
        private final Map<String, List<String>> groups = new LinkedHashMap<>();
        private final Set<IpAddress> addresses = new HashSet<>();
        private int nics;

        private Builder() {}

        public Builder addSwitch(String name, SwitchOptions options) {
            requireNewName(name);
            requireRoom(switches.size(), MAX_SWITCHES, "switches");
            switches.put(name, Objects.requireNonNull(options));
            return this;
        }

        /** Joins two switches. They may have several links, and flows are then spread over those. */
        public Builder addLink(String first, String second, Cable cable) {
            requireSwitch(first);
            requireSwitch(second);
            if (first.equals(second)) {
                throw new IllegalArgumentException("a link cannot join '" + first + "' to itself");
            }
            requireRoom(links.size(), MAX_LINKS, "links");
            links.add(new Link(first, second, Objects.requireNonNull(cable)));
            return this;
        }

        /** Gives a host, new or not, one more NIC. That of the third host's rxe1 has the address 10.1.0.3, if it is free. */
        public Builder addNic(String host, String switchName, Cable cable) {
            return add(host, new Plug(switchName, Objects.requireNonNull(cable), null));
        }

        /** The address is only a name: nothing leaves the process. */
        public Builder addNic(String host, String switchName, Cable cable, IpAddress address) {
            if (address.isMulticast() || NOT_UNICAST.contains(address)) {
                throw new IllegalArgumentException(address + " cannot be the address of a NIC");
            }
            if (addresses.contains(address)) {
                throw new IllegalArgumentException("another NIC has the address " + address);
            }
            add(host, new Plug(switchName, Objects.requireNonNull(cable), address));
            addresses.add(address);
            return this;
        }

        /** Gives some hosts one name, for {@code group=} and {@code peer=} in fault rules, and for {@link SwitchedNetwork#fail}. */
        public Builder addGroup(String name, List<String> members) {
            requireNewName(name);
            for (String member : members) {
                if (!hosts.containsKey(member)) {
                    throw new IllegalArgumentException("there is no host '" + member + "'");
                }
            }
            groups.put(name, List.copyOf(members));
            return this;
        }

        public Topology build() {
            Set<IpAddress> taken = new HashSet<>(addresses);
            int[] latestOnRail = new int[MAX_NICS_PER_HOST];
            Map<String, List<Nic>> built = new LinkedHashMap<>();
            hosts.forEach((host, plugs) -> {
                List<Nic> own = new ArrayList<>();
                for (Plug plug : plugs) {
                    int rail = own.size();
                    IpAddress address = plug.address;
                    while (address == null) {
                        latestOnRail[rail] = Math.max(latestOnRail[rail], built.size()) + 1;
                        IpAddress next = IpAddress.ipv4(10 << 24 | rail << 16 | latestOnRail[rail]);
                        address = taken.add(next) ? next : null;
                    }
                    String device = "rxe" + rail;
                    String name = plugs.size() == 1 ? host : host + "/" + device;
                    own.add(new Nic(name, host, device, plug.switchName, plug.cable, address));
                }
                built.put(host, List.copyOf(own));
            });
            return new Topology(switches, links, built, groups);
        }

        private Builder add(String host, Plug plug) {
            requireSwitch(plug.switchName);
            requireRoom(nics, MAX_NICS, "NICs");
            if (!hosts.containsKey(host)) {
                requireNewName(host);
            }
            List<Plug> plugs = hosts.computeIfAbsent(host, name -> new ArrayList<>());
            requireRoom(plugs.size(), MAX_NICS_PER_HOST, "NICs in a host");
            plugs.add(plug);
            nics++;
            return this;
        }

        private void requireNewName(String name) {
            if (!NAME.matcher(name).matches()) {
                throw new IllegalArgumentException(
                        "'" + name + "' is not a name: a letter, then up to 62 letters, digits, '-' or '_'");
            }
            if (groups.containsKey(name)) {
                throw new IllegalArgumentException("there is already a group '" + name + "'");
            }
            if (switches.containsKey(name) || hosts.containsKey(name)) {
                throw new IllegalArgumentException(
                        "there is already a " + (hosts.containsKey(name) ? "host" : "switch") + " '" + name + "'");
            }
        }

        private void requireSwitch(String name) {
            if (!switches.containsKey(name)) {
                throw new IllegalArgumentException(
                        hosts.containsKey(name)
                                ? "'" + name + "' is a host, not a switch"
                                : "there is no switch '" + name + "'");
            }
        }

        private static void requireRoom(int count, int most, String things) {
            if (count >= most) {
                throw new IllegalArgumentException("there can be at most " + most + " " + things);
            }
        }
    }
}
