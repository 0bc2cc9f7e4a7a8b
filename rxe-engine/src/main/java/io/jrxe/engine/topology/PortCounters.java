package io.jrxe.engine.topology;

import java.util.Optional;

/**
 * What one port has done since the network was built or its counters were reset. Bytes are those of Ethernet frames with
 * their FCS, and queues are those of all priorities together.
 *
 * @param name see {@link SwitchedNetwork}
 * @param frames packets sent, which leaves out pause frames
 * @param queueBytes what waits now to leave by this port
 * @param drops packets that were to leave by this port, or that came in by it and had no route
 * @param dropCause why the last of them was dropped, leaving out those that only found the buffer full
 * @param marks packets given the ECN mark for congestion
 * @param pauses pause frames sent, other than those that only end a pause
 * @param pausedNanos for how long the neighbour has kept at least one of this port's priorities paused
 */
public record PortCounters(
        String name,
        long frames,
        long bytes,
        long queueBytes,
        long maxQueueBytes,
        long drops,
        Optional<String> dropCause,
        long marks,
        long pauses,
        long pausedNanos) {}
