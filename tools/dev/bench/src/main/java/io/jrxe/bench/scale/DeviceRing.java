package io.jrxe.bench.scale;

import io.jrxe.bench.worker.MeasuringTimes;
import io.jrxe.bench.worker.ResultLine;
import io.jrxe.bench.worker.Sample;
import io.jrxe.engine.InProcessFabric;
import io.jrxe.verbs.Device;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Opens devices, connects each to the next, has all of them send at once for a few laps, and closes them. If they take
 * turns instead the work is the same, but a device stays in the processor's cache for its turn.
 */
public final class DeviceRing {
    private static final int SMALL = 100;
    private static final int LARGE = 1000;
    private static final int LAPS = 4;

    /** Code that runs once for each device takes thousands of them to be compiled. */
    private static final int FEWEST_PASSES = 3;

    private DeviceRing() {}

    public static void main(String[] arguments) {
        MeasuringTimes times = MeasuringTimes.parse(arguments);
        timeBothSizes(times.warmUpNanos());
        Map<String, Double> figures = timeBothSizes(times.nanos());
        figures.put("small_bytes", bytesEach(SMALL));
        figures.put("large_bytes", bytesEach(LARGE));
        ResultLine.print(figures);
    }

    private static Map<String, Double> timeBothSizes(long nanos) {
        Map<String, List<Double>> passes = new HashMap<>();
        long start = System.nanoTime();
        for (int pass = 0; pass < FEWEST_PASSES || System.nanoTime() - start < nanos; pass++) {
            BiConsumer<String, Double> note = (name, value) ->
                    passes.computeIfAbsent(name, unused -> new ArrayList<>()).add(value);
            note.accept("small_us", microsecondsEach(SMALL, DeviceRing::atOnce));
            note.accept("large_us", microsecondsEach(LARGE, DeviceRing::atOnce));
            note.accept("small_in_turn_us", microsecondsEach(SMALL, DeviceRing::inTurn));
            note.accept("large_in_turn_us", microsecondsEach(LARGE, DeviceRing::inTurn));
        }
        Map<String, Double> medians = new HashMap<>();
        passes.forEach((name, values) -> medians.put(name, new Sample(values).median()));
        return medians;
    }

    /** Always for the same number of devices in all, so that both sizes meet as many garbage collections. */
    private static double microsecondsEach(int size, Consumer<List<RepeatedRequests>> lap) {
        long start = System.nanoTime();
        for (int i = 0; i < LARGE / size; i++) {
            try (InProcessFabric fabric = InProcessFabric.virtualTime()) {
                run(fabric, size, lap);
            }
        }
        return (System.nanoTime() - start) / 1e3 / LARGE;
    }

    private static double bytesEach(int size) {
        long before = JvmUsage.liveBytes();
        try (InProcessFabric fabric = InProcessFabric.virtualTime()) {
            run(fabric, size, DeviceRing::atOnce);
            return (double) (JvmUsage.liveBytes() - before) / size;
        }
    }

    private static void run(InProcessFabric fabric, int size, Consumer<List<RepeatedRequests>> lap) {
        List<Device> devices =
                Stream.<Device>generate(fabric::openDevice).limit(size).toList();
        List<RepeatedRequests> links = IntStream.range(0, size)
                .mapToObj(i -> new RepeatedRequests(
                        devices.get(i), devices.get((i + 1) % size), RepeatedRequests.Kind.SEND, 64))
                .toList();
        for (int i = 0; i < LAPS; i++) {
            lap.accept(links);
        }
        links.forEach(RepeatedRequests::check);
    }

    private static void atOnce(List<RepeatedRequests> links) {
        links.forEach(RepeatedRequests::post);
        links.forEach(RepeatedRequests::await);
    }

    private static void inTurn(List<RepeatedRequests> links) {
        links.forEach(RepeatedRequests::step);
    }
}
