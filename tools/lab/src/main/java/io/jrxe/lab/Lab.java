package io.jrxe.lab;

import io.jrxe.engine.DeviceOptions;
import io.jrxe.engine.InProcessFabric;
import io.jrxe.engine.RxeDevice;
import io.jrxe.engine.fault.FaultRule;
import io.jrxe.engine.topology.Topology;
import io.jrxe.text.Spelling;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * What a lab file says.
 *
 * @param devices by the name of their NIC; one that is missing has the defaults
 */
public record Lab(Topology topology, Map<String, Device> devices, List<Flow> flows, List<Event> events) {
    /** How the device of one NIC behaves. */
    public record Device(DeviceOptions options, List<FaultRule> faults) {
        private static final Device PLAIN = new Device(DeviceOptions.defaults(), List.of());

        public Device {
            faults = List.copyOf(faults);
        }
    }

    public Lab {
        devices = Map.copyOf(devices);
        flows = List.copyOf(flows);
        events = List.copyOf(events);
    }

    public Device device(String nic) {
        return devices.getOrDefault(topology.nic(nic).name(), Device.PLAIN);
    }

    /** What the devices cannot imitate of the adapters that they are like, each sentence once. */
    public List<String> differences() {
        return devices.values().stream()
                .distinct()
                .flatMap(device -> device.options.differences().stream())
                .distinct()
                .sorted()
                .toList();
    }

    /** Throws {@link IllegalArgumentException} if the rule names something that the lab does not have. */
    public static void requireKnownNames(FaultRule rule, Set<String> names) {
        for (String name : rule.deviceNames()) {
            if (!names.contains(name)) {
                throw new IllegalArgumentException("there is no host '" + name + "'" + Spelling.hint(name, names));
            }
        }
    }

    /** What fault rules may call the NICs of a topology, in any letter case. */
    public static Set<String> namesForRules(Topology topology) {
        Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        names.addAll(topology.groups().keySet());
        topology.nics()
                .forEach(nic -> names.addAll(List.of(nic.host(), nic.host() + "/" + nic.device(), nic.switchName())));
        return names;
    }

    /** Opens a NIC with the lab's options and fault rules for it. The fabric must have built the lab's topology. */
    public RxeDevice open(InProcessFabric fabric, String nic) {
        Device wanted = device(nic);
        RxeDevice device = fabric.openNic(nic, wanted.options);
        wanted.faults.forEach(device::inject);
        return device;
    }
}
