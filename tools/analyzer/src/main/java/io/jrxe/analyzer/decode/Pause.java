package io.jrxe.analyzer.decode;

import java.util.Map;

/** An Ethernet flow control frame. {@link io.jrxe.wire.frame.FrameReader.FlowControl} explains the last two components. */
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
