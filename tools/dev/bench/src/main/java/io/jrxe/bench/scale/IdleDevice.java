package io.jrxe.bench.scale;

import io.jrxe.bench.worker.MeasuringTimes;
import io.jrxe.bench.worker.ResultLine;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** The processor time of two UDP devices and two on the wall clock together, which are connected and have gone quiet. */
public final class IdleDevice {
    private IdleDevice() {}

    public static void main(String[] arguments) throws InterruptedException {
        MeasuringTimes times = MeasuringTimes.parse(arguments);
        try (TwoDevices udp = TwoDevices.on(TwoDevices.Network.UDP);
                TwoDevices inProcess = TwoDevices.on(TwoDevices.Network.WALL_CLOCK)) {
            for (TwoDevices devices : List.of(udp, inProcess)) {
                RepeatedRequests traffic = devices.traffic(RepeatedRequests.Kind.SEND, 64);
                traffic.step();
                traffic.check();
            }
            JvmUsage.processorNanos(); // the first call loads classes
            TimeUnit.NANOSECONDS.sleep(times.warmUpNanos() / 10);
            long start = System.nanoTime();
            long before = JvmUsage.processorNanos();
            TimeUnit.NANOSECONDS.sleep(times.nanos());
            double used = (double) (JvmUsage.processorNanos() - before);
            ResultLine.print(Map.of("cores", used / (System.nanoTime() - start)));
        }
    }
}
