package io.jrxe.analyzer.summary;

import java.util.List;

/**
 * What one end of a connection sent.
 *
 * @param serials the numbers by which the analysis knew this direction
 * @param sourceQp -1 if no packet names it
 * @param mtu the size of this end's full packets, or 0 if it sent none
 * @param negotiatedDepth the READs and atomics that the other end promised to hold, or -1 without CM messages
 */
public record DirectionSummary(
        List<Integer> serials,
        String source,
        int sourceQp,
        String destination,
        int destinationQp,
        int mtu,
        int negotiatedDepth,
        PacketCounts traffic,
        RequestTotals work,
        Timeline timeline,
        Marking marking) {

    /** The sending end, such as "192.0.2.1 QP 17". */
    public String sender() {
        return source + (sourceQp < 0 ? "" : " QP " + sourceQp);
    }
}
