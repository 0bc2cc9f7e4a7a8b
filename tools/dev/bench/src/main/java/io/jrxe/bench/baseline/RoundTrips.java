package io.jrxe.bench.baseline;

import io.jrxe.bench.worker.MeasuringTimes;
import io.jrxe.bench.worker.Meter;
import io.jrxe.bench.worker.ResultLine;
import java.util.Map;
import org.HdrHistogram.Histogram;

/** Times one round trip after another, and prints half of the median. */
final class RoundTrips {
    private RoundTrips() {}

    static void measure(MeasuringTimes times, Runnable roundTrip) {
        Histogram nanos = new Histogram(3);
        Meter meter = new Meter(times, System.nanoTime());
        boolean more = true;
        for (long trips = 1; more; trips++) {
            long start = System.nanoTime();
            roundTrip.run();
            long now = System.nanoTime();
            if (meter.isWarm()) {
                nanos.recordValue(now - start);
            }
            more = meter.record(now, trips);
        }
        ResultLine.print(Map.of("p50_us", nanos.getValueAtPercentile(50) / 2e3));
    }
}
