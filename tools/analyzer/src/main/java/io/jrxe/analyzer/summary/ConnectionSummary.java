package io.jrxe.analyzer.summary;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Two QPs that exchanged packets, or an attempt to connect two.
 *
 * @param state what the CM or an error says of it, or "open"
 * @param mtu the path MTU, or 0 if no packet reveals it
 * @param handshake null unless the capture has the CM's request
 * @param rpc one for each end that made calls of RPC-over-RDMA
 * @param forward the direction that spoke first
 */
public record ConnectionSummary(
        String service,
        String encapsulation,
        String state,
        long firstFrame,
        int mtu,
        List<String> cmMessages,
        @Nullable Handshake handshake,
        List<RpcTotals> rpc,
        DirectionSummary forward,
        DirectionSummary backward) {

    public List<DirectionSummary> directions() {
        return List.of(forward, backward);
    }

    public @Nullable UpperProtocol upperProtocol() {
        return handshake == null ? null : handshake.upperProtocol();
    }

    public String title() {
        return service + " " + forward.sender() + " <-> " + backward.sender();
    }
}
