package io.jrxe.analyzer.summary;

import java.util.List;

/**
 * The packets of one direction.
 *
 * @param acks ACKs that travelled this way, for the other direction's requests
 * @param ecn packets by code point: not ECT, ECT(1), ECT(0), congestion experienced
 */
public record PacketCounts(
        long packets,
        long acks,
        long naks,
        long cnps,
        List<Integer> dscp,
        int vlan,
        List<Integer> vlanPriorities,
        List<Long> ecn) {
    public static final List<String> ECN_NAMES = List.of("not_ect", "ect1", "ect0", "ce");
}
