package io.jrxe.analyzer.summary;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Where a flow's time went, as seen at the capture point, in nanoseconds. Each moment counts once.
 *
 * @param sending its packets were passing, at the pace that the sender and the path allowed
 * @param pause it stood still while its priority was paused
 * @param recovery from a loss to the answer that ends it
 * @param rnr it waited for the peer to post a receive
 * @param peer it waited for an answer, from the path beyond the capture point and the peer
 * @param idle it was between messages and did not send
 */
public record TimeSplit(long sending, long pause, long recovery, long rnr, long peer, long idle) {
    public static final TimeSplit NONE = new TimeSplit(0, 0, 0, 0, 0, 0);

    public long total() {
        return sending + pause + recovery + rnr + peer + idle;
    }

    /** The part that a healthy flow does not have. */
    public long lost() {
        return pause + recovery + rnr;
    }

    /** By the names that JSON has. */
    public Map<String, Long> parts() {
        Map<String, Long> parts = new LinkedHashMap<>();
        parts.put("sending", sending);
        parts.put("pause", pause);
        parts.put("recovery", recovery);
        parts.put("rnr", rnr);
        parts.put("peer", peer);
        parts.put("idle", idle);
        return parts;
    }

    /** Such as "peer 54%, sending 46%", the largest first. */
    public String describe() {
        return parts().entrySet().stream()
                .filter(part -> part.getValue() > 0 && 100 * part.getValue() >= total())
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
                .map(part ->
                        (part.getKey().equals("rnr") ? "RNR" : part.getKey()) + " " + percent(part.getValue(), total()))
                .collect(Collectors.joining(", "));
    }

    public static String percent(long part, long whole) {
        long rounded = Math.round(100.0 * (double) part / (double) Math.max(1, whole));
        return rounded == 0 && part > 0 ? "under 1%" : rounded + "%";
    }
}
