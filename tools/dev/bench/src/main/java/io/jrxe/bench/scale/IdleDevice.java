package io.jrxe.bench.scale;

import io.jrxe.bench.worker.ResultLine;
import io.jrxe.bench.worker.Times;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** The processor time of two UDP devices and two on the wall clock together, which are connected and have gone quiet. */
public final class IdleDevice {
    private IdleDevice() {}

    public static void main(String[] arguments) throws InterruptedException {
        Times times = Times.parse(arguments);
        try (TwoDevices udp = TwoDevices.on(TwoDevices.Network.UDP);
                TwoDevices inProcess = TwoDevices.on(TwoDevices.Network.WALL_CLOCK)) {
            for (TwoDevices devices : List.of(udp, inProcess)) {
                Traffic traffic = devices.traffic(Traffic.Kind.SEND, 64);
                traffic.step();
                traffic.check();
            }
            Usage.processorNanos(); // the first call loads classes
            TimeUnit.NANOSECONDS.sleep(times.warmUpNanos() / 10);
            long start = System.nanoTime();
            long before = Usage.processorNanos();
            TimeUnit.NANOSECONDS.sleep(times.nanos());
            double used = (double) (Usage.processorNanos() - before);
            ResultLine.print(Map.of("cores", used / (System.nanoTime() - start)));
        }
    }
}
