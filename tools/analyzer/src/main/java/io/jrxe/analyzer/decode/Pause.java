package io.jrxe.analyzer.decode;

import java.util.Map;

/**
 * An Ethernet flow control frame.
 *
 * @param perPriority true for priority flow control (802.1Qbb), false for a pause of the whole link (802.3x)
 * @param quanta by priority, how long to pause in units of 512 bit times; 0 resumes. A link's pause is under key 0.
 */
public record Pause(
        long frame, long nanos, String source, String destination, boolean perPriority, Map<Integer, Integer> quanta)
        implements Event {

    public String name() {
        return perPriority ? "PFC" : "PAUSE";
    }

    /** Whether this frame stops traffic, rather than only resuming it. */
    public boolean stops() {
        return quanta.values().stream().anyMatch(time -> time > 0);
    }
}
