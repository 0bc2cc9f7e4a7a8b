package io.jrxe.engine.network;

import io.jrxe.engine.core.Link;
import io.jrxe.engine.core.Packet;
import io.jrxe.engine.core.transport.Adapter;
import io.jrxe.engine.core.transport.flow.PeerWindow;
import io.jrxe.engine.core.transport.port.Addresses;
import io.jrxe.engine.runtime.Port;
import io.jrxe.engine.topology.SwitchOptions;
import io.jrxe.engine.topology.Topology;
import io.jrxe.verbs.Counter;
import io.jrxe.wire.Flow;
import io.jrxe.wire.IpAddress;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Where a device is plugged into a topology. It pulls one packet whenever its cable is free, so its queues hold only what it
 * could not refuse: copies, what a fault rule lets go, and the odd packet of a paused priority. It outlives its device.
 */
public final class Nic implements Node, Port {
    private static final int MAX_QUEUE_BYTES = 64 << 20;

    private record Attached(Adapter adapter, Link outbound, Link inbound) {}

    final QueueingSwitch edge;
    final EthernetPort port;

    private final Topology.Nic description;
    private final Wiring wiring;
    private @Nullable Attached device;
    private Consumer<Boolean> carrierWatcher = up -> {};

    /** Packets come in runs of one flow, so the last one's destination is kept. */
    private @Nullable Flow latestFlow;

    private @Nullable Nic latestDestination;

    Nic(Topology.Nic description, QueueingSwitch edge, Wiring wiring) {
        this.description = description;
        this.edge = edge;
        this.wiring = wiring;
        // The address that Framing gives its packets.
        long macAddress = 0x0200L << 32 | (description.address().low() & 0xFFFF_FFFFL);
        this.port = new EthernetPort(name() + ":" + edge.name(), macAddress, this, description.cable(), wiring);
    }

    @Override
    public String name() {
        return description.name();
    }

    public boolean hasDevice() {
        return device != null;
    }

    public void pauseStorm(boolean raging) {
        for (int priority = 0; priority < SwitchOptions.PRIORITIES; priority++) {
            port.flowControl.setPausing(priority, raging);
        }
    }

    /** Hands the device a packet, if there is a device. */
    boolean deliver(Packet packet) {
        if (device != null) {
            device.inbound.send(packet);
        }
        return device != null;
    }

    // ---- Towards the device

    @Override
    public void attach(Adapter adapter, Link outbound, Link inbound, Consumer<String> notices) {
        device = new Attached(adapter, outbound, inbound);
        adapter.pause(port.flowControl.paused);
    }

    @Override
    public void watchCarrier(Consumer<Boolean> watcher) {
        carrierWatcher = watcher;
        if (!port.up) {
            watcher.accept(false);
        }
    }

    /** Any other address serves only the device's own QPs, so the network need not know it. */
    @Override
    public void addAddress(IpAddress address) {
        if (Addresses.isLinkLocal(address)) {
            wiring.addLinkLocal(address, this);
        }
    }

    @Override
    public boolean carriesLinkLocal() {
        return true;
    }

    @Override
    public void detach() {
        while (device != null && device.adapter.hasReadyMadePackets()) {
            supply();
        }
        port.wake();
        device = null;
        carrierWatcher = up -> {};
        latestFlow = null;
    }

    /** Switches do not copy, so a multicast packet leaves once for each member. */
    @Override
    public void send(Packet packet) {
        if (device == null) {
            return;
        }
        boolean routed = false;
        if (packet.flow.destination().isMulticast()) {
            for (Nic member : wiring.membersOf(packet.flow.destination())) {
                enqueue(packet.copy(), member);
                routed = true;
            }
        } else {
            Nic destination = destinationOf(packet.flow);
            if (destination != null) {
                enqueue(packet, destination);
                routed = true;
            }
        }
        if (!routed) {
            device.adapter.drop(packet, Counter.DROP_NO_ROUTE);
        }
    }

    @Override
    public void onOutputReady() {
        port.wake();
    }

    @Override
    public int sourcePort(int qpNumber) {
        return Port.linuxSourcePort(qpNumber);
    }

    @Override
    public long bitsPerSecond() {
        return port.cable.bitsPerSecond();
    }

    @Override
    public long peerWindow() {
        return PeerWindow.UNLIMITED;
    }

    @Override
    public boolean isClosedWorld() {
        return true;
    }

    @Override
    public @Nullable Adapter deviceAt(IpAddress address, int udpPort) {
        Nic nic = nicAt(address, udpPort);
        return nic == null || nic.device == null ? null : nic.device.adapter;
    }

    /** A host answers ARP whether or not its device is open. */
    @Override
    public boolean mayReach(IpAddress address, int udpPort) {
        Nic nic = nicAt(address, udpPort);
        return equals(nic) || (nic != null && port.up && nic.port.up && edge.hasRouteTo(nic));
    }

    // ---- Towards the cable

    @Override
    public int supply() {
        Attached attached = device;
        Packet packet = wiring.frames.outgoing;
        if (attached == null || !attached.adapter.transmit(packet)) {
            return 0;
        }
        int size = Frame.sizeOf(packet);
        attached.outbound.send(packet);
        return size;
    }

    @Override
    public boolean maySupply() {
        return device != null && device.adapter.mayHaveOutput();
    }

    @Override
    public void onArrival(Frame frame, EthernetPort ingress) {
        if (deliver(wiring.frames.unload(frame))) {
            wiring.frames.giveBack(frame);
        } else {
            port.drop(frame, "its device is not open");
        }
    }

    @Override
    public void onPaused(int priorities) {
        if (device != null) {
            device.adapter.tracer.paused(priorities);
            device.adapter.pause(priorities);
        }
    }

    @Override
    public void onCarrier(boolean up) {
        carrierWatcher.accept(up);
    }

    /** One of this NIC's packets has been lost at that place. */
    void onLost(Frame frame, String place, String cause) {
        if (device != null) {
            Packet packet = wiring.frames.unload(frame);
            device.adapter.tracer.lostInNetwork(packet, place, cause);
            device.adapter.drop(packet, new Packet.Drop(place, Counter.DROP_IN_NETWORK, cause));
        }
    }

    private void enqueue(Packet packet, Nic destination) {
        int size = Frame.sizeOf(packet);
        Frame frame = wiring.frames.loadCompactly(packet);
        frame.size = size;
        frame.source = this;
        frame.exit = destination.port.peer;
        frame.lastSwitch = destination.edge.index;
        frame.hash = hashOf(packet.flow);
        if (!port.up) {
            port.drop(frame, "its link was down");
        } else if (!port.fits(frame)) {
            port.drop(frame, "its link has an MTU of only " + port.cable.mtu());
        } else if (port.queueBytes() + size > MAX_QUEUE_BYTES) {
            port.drop(frame, "its transmit queue was full");
        } else {
            port.enqueue(frame);
            port.wake();
        }
    }

    @SuppressWarnings("ReferenceEquality") // a QP keeps its Flow, and a miss only costs a look-up
    private @Nullable Nic destinationOf(Flow flow) {
        if (flow != latestFlow) {
            latestFlow = flow;
            latestDestination = nicAt(flow.destination(), flow.destinationPort());
        }
        return latestDestination;
    }

    private static long hashOf(Flow flow) {
        long addresses = Routes.mix(flow.source().low()) ^ flow.destination().low();
        return Routes.mix(Routes.mix(addresses) ^ flow.sourcePort());
    }

    private @Nullable Nic nicAt(IpAddress address, int udpPort) {
        if (udpPort != Flow.ROCE_PORT) {
            return null;
        }
        return device != null && device.adapter.addresses.contains(address) ? this : wiring.nicAt(address);
    }

    boolean isIn(IpAddress group) {
        return device != null && !device.adapter.groups.membersOf(group).isEmpty();
    }
}
