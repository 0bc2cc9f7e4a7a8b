package io.jrxe.engine.topology;

import java.util.List;

/**
 * A PFC deadlock: a ring of ports, each paused because its packets wait for the next. It lasts until one of its links fails.
 *
 * @param timeNanos when it was found
 */
public record Deadlock(long timeNanos, int priority, List<String> ports) {
    public Deadlock {
        ports = List.copyOf(ports);
    }

    @Override
    public String toString() {
        return "PFC deadlock on priority " + priority + ": " + String.join(" waits for ", ports) + " waits for "
                + ports.get(0);
    }
}
