package io.jrxe.bench.scale;

import io.jrxe.bench.worker.MeasuringTimes;
import io.jrxe.bench.worker.ResultLine;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** The heap that a packet takes at both ends, in a mix of every kind of traffic, small and large. */
public final class Allocation {
    /** The lowest slice counts: the JVM allocates in some as it compiles, and the engine would in all. */
    private static final int SLICES = 5;

    private final TwoDevices devices;
    private final List<RepeatedRequests> mix = new ArrayList<>();

    Allocation(TwoDevices devices) {
        this.devices = devices;
        for (RepeatedRequests.Kind kind : RepeatedRequests.Kind.values()) {
            mix.add(devices.traffic(kind, 64));
            mix.add(devices.traffic(kind, 65_536));
        }
    }

    /** After the times comes the network. */
    public static void main(String[] arguments) {
        MeasuringTimes times = MeasuringTimes.parse(arguments);
        try (TwoDevices devices = TwoDevices.on(TwoDevices.Network.valueOf(arguments[2]))) {
            Allocation allocation = new Allocation(devices);
            allocation.bytesPerPacket(times.warmUpNanos());
            List<Double> slices = new ArrayList<>();
            for (int i = 0; i < SLICES; i++) {
                slices.add(allocation.bytesPerPacket(times.nanos() / SLICES));
            }
            allocation.mix.forEach(RepeatedRequests::check);
            ResultLine.print(Map.of("bytes", Collections.min(slices)));
        }
    }

    /** Runs the mix at least once. */
    double bytesPerPacket(long nanos) {
        long packets = devices.packetsSent();
        long before = JvmUsage.allocatedByFabricThreads() + JvmUsage.allocatedByThisThread();
        long start = System.nanoTime();
        do {
            for (int i = 0; i < mix.size(); i++) {
                mix.get(i).step();
            }
        } while (System.nanoTime() - start < nanos);
        long after = JvmUsage.allocatedByThisThread() + JvmUsage.allocatedByFabricThreads();
        return (double) (after - before) / (devices.packetsSent() - packets);
    }
}
