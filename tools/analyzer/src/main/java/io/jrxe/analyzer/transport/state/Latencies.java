package io.jrxe.analyzer.transport.state;

import io.jrxe.analyzer.summary.RequestTotals;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.IntCountsHistogram;
import org.jspecify.annotations.Nullable;

/** The latencies of one flow. A histogram takes a kilobyte or more, so the first few are simply kept. */
final class Latencies {
    private static final int KEPT = 64;

    /** Later histograms have one significant digit instead of two, and a tenth of the size. */
    private static final int PRECISE_HISTOGRAMS = 1_000;

    private static final long MAX_NANOS = TimeUnit.HOURS.toNanos(1);

    private final AnalysisState context;
    private long[] first = {};
    private int count;
    private @Nullable IntCountsHistogram histogram;
    private long max;

    Latencies(AnalysisState context) {
        this.context = context;
    }

    void record(long nanos) {
        long latency = Math.min(nanos, MAX_NANOS);
        max = Math.max(max, latency);
        if (histogram == null && count == KEPT) {
            histogram = new IntCountsHistogram(context.histograms++ < PRECISE_HISTOGRAMS ? 2 : 1);
            Arrays.stream(first).forEach(histogram::recordValue);
            first = new long[0];
        }
        if (histogram != null) {
            histogram.recordValue(latency);
            return;
        }
        if (count == first.length) {
            first = Arrays.copyOf(first, Math.max(4, 2 * count));
        }
        first[count++] = latency;
    }

    RequestTotals.@Nullable Latency summary() {
        if (histogram == null) {
            Arrays.sort(first, 0, count);
        }
        return count == 0 ? null : new RequestTotals.Latency(percentile(50), percentile(90), percentile(99), max);
    }

    private long percentile(int percent) {
        return histogram == null
                ? first[(count * percent + 99) / 100 - 1]
                : Math.min(max, histogram.getValueAtPercentile(percent));
    }
}
