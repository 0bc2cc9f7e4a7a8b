package io.jrxe.analyzer.summary;

import io.jrxe.analyzer.finding.Finding;
import io.jrxe.analyzer.finding.Severity;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that an analysis found. Connections and findings are numbered from 1 in the order of their lists.
 *
 * @param copies packets left out for being second sightings of another
 * @param batches frames that held several packets
 * @param warnings about the capture rather than the traffic
 * @param damage why the capture could not be read to its end, if it could not
 */
public record Report(
        String name,
        long frames,
        long roceFrames,
        long copies,
        long batches,
        long startEpochNanos,
        long durationNanos,
        @Nullable OtherEnd otherEnd,
        List<ConnectionSummary> connections,
        List<Finding> findings,
        Verdict verdict,
        List<Message> messages,
        List<String> warnings,
        @Nullable String damage) {

    /**
     * The second capture.
     *
     * @param clockOffsetNanos how far its clock is ahead
     * @param matched packets that both captures have
     */
    public record OtherEnd(String name, long frames, long clockOffsetNanos, long matched) {}

    /** How many findings have this severity, apart from those that another accounts for. */
    public long count(Severity severity) {
        return findings.stream()
                .filter(finding -> finding.severity() == severity && finding.cause() == 0)
                .count();
    }

    public ConnectionSummary connection(int id) {
        return connections.get(id - 1);
    }
}
