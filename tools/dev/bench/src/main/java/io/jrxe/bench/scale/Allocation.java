package io.jrxe.bench.scale;

import io.jrxe.bench.worker.ResultLine;
import io.jrxe.bench.worker.Times;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** The heap that a packet takes at both ends, in a mix of every kind of traffic, small and large. */
public final class Allocation {
    /** The lowest slice counts: the JVM allocates in some as it compiles, and the engine would in all. */
    private static final int SLICES = 5;

    private final TwoDevices devices;
    private final List<Traffic> mix = new ArrayList<>();

    Allocation(TwoDevices devices) {
        this.devices = devices;
        for (Traffic.Kind kind : Traffic.Kind.values()) {
            mix.add(devices.traffic(kind, 64));
            mix.add(devices.traffic(kind, 65_536));
        }
    }

    /** After the times comes the network. */
    public static void main(String[] arguments) {
        Times times = Times.parse(arguments);
        try (TwoDevices devices = TwoDevices.on(TwoDevices.Network.valueOf(arguments[2]))) {
            Allocation allocation = new Allocation(devices);
            allocation.bytesPerPacket(times.warmUpNanos());
            List<Double> slices = new ArrayList<>();
            for (int i = 0; i < SLICES; i++) {
                slices.add(allocation.bytesPerPacket(times.nanos() / SLICES));
            }
            allocation.mix.forEach(Traffic::check);
            ResultLine.print(Map.of("bytes", Collections.min(slices)));
        }
    }

    /** Runs the mix at least once. */
    double bytesPerPacket(long nanos) {
        long packets = devices.packetsSent();
        long before = Usage.allocatedByFabricThreads() + Usage.allocatedByThisThread();
        long start = System.nanoTime();
        do {
            for (int i = 0; i < mix.size(); i++) {
                mix.get(i).step();
            }
        } while (System.nanoTime() - start < nanos);
        long after = Usage.allocatedByThisThread() + Usage.allocatedByFabricThreads();
        return (double) (after - before) / (devices.packetsSent() - packets);
    }
}
