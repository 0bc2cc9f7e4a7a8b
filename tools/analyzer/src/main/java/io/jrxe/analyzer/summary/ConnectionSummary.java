package io.jrxe.analyzer.summary;

import java.util.List;

/**
 * Two QPs that exchanged packets, or an attempt to connect two.
 *
 * @param state what the CM or an error says of it, or "open"
 * @param mtu the path MTU, or 0 if no packet reveals it
 * @param forward the direction that spoke first
 */
public record ConnectionSummary(
        String service,
        String encapsulation,
        String state,
        long firstFrame,
        int mtu,
        List<String> cmMessages,
        DirectionSummary forward,
        DirectionSummary backward) {

    public List<DirectionSummary> directions() {
        return List.of(forward, backward);
    }

    public String title() {
        return service + " " + forward.sender() + " <-> " + backward.sender();
    }
}
