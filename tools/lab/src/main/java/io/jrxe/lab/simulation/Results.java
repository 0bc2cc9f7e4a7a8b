package io.jrxe.lab.simulation;

import io.jrxe.engine.topology.Deadlock;
import io.jrxe.engine.topology.PortCounters;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** The figures of a simulation between two times. */
public record Results(
        Duration from, Duration until, List<FlowResult> flows, List<PortCounters> ports, List<Deadlock> deadlocks) {
    /**
     * What one flow achieved.
     *
     * @param bytes payload that arrived in order
     * @param gbitPerSecond the same, over the part of the time between the flow's start and its finish
     * @param active whether any of the time lies between those two
     * @param quietSince when it last completed a message, or else its start
     * @param finished when its last message completed, if it has a last one
     * @param error why one of its connections failed
     */
    public record FlowResult(
            String from,
            String to,
            long bytes,
            double gbitPerSecond,
            boolean active,
            long retransmits,
            long cnps,
            Duration quietSince,
            Optional<Duration> finished,
            Optional<String> error) {}

    /** Jain's index of the active flows' rates: 1 if they are equal, down to 1/n if one of n has it all. */
    public double fairness() {
        double sum = flows.stream().mapToDouble(FlowResult::gbitPerSecond).sum();
        double squares = flows.stream()
                .mapToDouble(flow -> flow.gbitPerSecond * flow.gbitPerSecond)
                .sum();
        return squares == 0
                ? 1
                : sum * sum / (flows.stream().filter(FlowResult::active).count() * squares);
    }

    /** The payload of all flows, over the whole time. */
    public double gbitPerSecond() {
        long nanos = until.minus(from).toNanos();
        return nanos == 0
                ? 0
                : 8.0 * flows.stream().mapToLong(FlowResult::bytes).sum() / nanos;
    }

    public boolean hasFailure() {
        return !deadlocks.isEmpty() || flows.stream().anyMatch(flow -> flow.error.isPresent());
    }
}
