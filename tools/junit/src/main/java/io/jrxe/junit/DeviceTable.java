package io.jrxe.junit;

import io.jrxe.engine.DeviceOptions;
import io.jrxe.engine.InProcessFabric;
import io.jrxe.engine.LinkOptions;
import io.jrxe.engine.RxeDevice;
import io.jrxe.engine.fault.FaultRule;
import io.jrxe.engine.plan.NetworkPlan;
import io.jrxe.engine.topology.Topology;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A test's devices by name, with what it takes to open each again. The caller holds the fabric's monitor. */
final class DeviceTable {
    /** One name, and the device that has it now. */
    static final class Slot {
        final String host;
        final Supplier<RxeDevice> opener;
        RxeDevice device;
        boolean crashed;

        /** Absent for a bare device. */
        @Nullable
        Host user;

        private Slot(String host, RxeDevice device, Supplier<RxeDevice> opener) {
            this.host = host;
            this.device = device;
            this.opener = opener;
        }
    }

    @Nullable
    NetworkPlan plan;

    private final InProcessFabric fabric;
    private final TraceLog recorder;
    private final WarningLog log;
    private final Map<String, Slot> slots = new LinkedHashMap<>();

    DeviceTable(InProcessFabric fabric, TraceLog recorder, WarningLog log) {
        this.fabric = fabric;
        this.recorder = recorder;
        this.log = log;
    }

    Slot open(DeviceOptions options, LinkOptions link) {
        if (plan != null) {
            throw new IllegalStateException("this fabric has a topology, so open its devices by name");
        }
        RxeDevice device = fabric.openDevice(watched(options), link);
        if (slots.containsKey(device.name())) {
            device.close();
            throw taken(device.name());
        }
        LinkOptions sameLink = link.address(device.gids().get(0).toInetAddress());
        return add(new Slot(
                device.name(), device, () -> fabric.openDevice(watched(options.name(device.name())), sameLink)));
    }

    Slot openNic(NetworkPlan network, String name) {
        Topology.Nic nic = network.topology().nic(name);
        if (slots.containsKey(nic.name())) {
            throw taken(nic.name());
        }
        Supplier<RxeDevice> opener = () -> {
            RxeDevice device = fabric.openNic(
                    name, watched(network.options().apply(nic.name()).name(nic.name())));
            network.faults().apply(nic.name()).forEach(device::inject);
            return device;
        };
        return add(new Slot(nic.host(), opener.get(), opener));
    }

    @Nullable
    Slot find(String name) {
        return slots.get(plan == null ? name : plan.topology().nic(name).name());
    }

    List<Slot> all() {
        return List.copyOf(slots.values());
    }

    /** Takes the name of the host, or of one of its devices. */
    String hostOf(String name) {
        return plan == null ? name : plan.topology().nic(name).host();
    }

    /** A removed device sends nothing, so its peers get no last ACK and no disconnect request. */
    void crash(String host) {
        List<Slot> running = slotsOf(host, false, " has crashed already");
        recorder.onHostChanged(fabric.now(), host, "crashed");
        for (Slot slot : running) {
            slot.crashed = true;
            recorder.ignoreDuring(slot.device.name(), () -> {
                slot.device.inject(FaultRule.remove());
                slot.device.close();
            });
        }
    }

    void restart(String host) {
        List<Slot> crashed = slotsOf(host, true, " has not crashed");
        recorder.onHostChanged(fabric.now(), host, "restarted");
        for (Slot slot : crashed) {
            slot.device = slot.opener.get();
            slot.crashed = false;
            if (slot.user != null) {
                slot.user.startOn(slot.device);
            }
        }
    }

    private List<Slot> slotsOf(String host, boolean crashed, String otherwise) {
        List<Slot> own =
                slots.values().stream().filter(slot -> slot.host.equals(host)).toList();
        if (own.isEmpty()) {
            throw new IllegalArgumentException(
                    "no device of '" + host + "' has been opened; the fabric has " + slots.keySet());
        }
        List<Slot> fitting =
                own.stream().filter(slot -> slot.crashed == crashed).toList();
        if (fitting.isEmpty()) {
            throw new IllegalStateException(host + otherwise);
        }
        return fitting;
    }

    private Slot add(Slot slot) {
        slots.put(slot.device.name(), slot);
        recorder.name(slot.device);
        return slot;
    }

    private DeviceOptions watched(DeviceOptions options) {
        return options.checkPayloads().onWarning(log);
    }

    private static IllegalArgumentException taken(String name) {
        return new IllegalArgumentException("the fabric already has a device named " + name);
    }
}
