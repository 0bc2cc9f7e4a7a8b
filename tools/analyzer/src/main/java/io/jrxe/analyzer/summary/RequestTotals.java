package io.jrxe.analyzer.summary;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The requests of one direction, and how they fared.
 *
 * @param operations by name: SEND, WRITE, READ, FETCH_ADD and so on
 * @param goodput acknowledged bits per second (on UC and UD, sent), from the first request to the last packet
 * @param recoveryNanos time spent between sending a packet that had to be resent and its answer
 * @param peakOutstanding the most READs and atomics that were unanswered at once at the capture point
 * @param impliedTimeout the largest QP {@code timeout} that fits the resends, or -1
 * @param impliedRetryCount how many resends came before the requester fell silent, or -1
 */
public record RequestTotals(
        Map<String, Total> operations,
        Map<Message.Status, Long> outcomes,
        double goodput,
        @Nullable Latency latency,
        long resends,
        long recoveryNanos,
        int peakOutstanding,
        int impliedTimeout,
        int impliedRetryCount) {

    public record Total(long messages, long bytes) {}

    /** In nanoseconds. */
    public record Latency(long p50, long p90, long p99, long max) {}

    public long messages() {
        return operations.values().stream().mapToLong(Total::messages).sum();
    }

    public long bytes() {
        return operations.values().stream().mapToLong(Total::bytes).sum();
    }
}
