package io.jrxe.analyzer.summary;

import java.util.List;

/**
 * The course of one direction's requests.
 *
 * @param priority the one that PFC knows its packets by
 * @param longestPauseNanos the longest that one pause held it up
 * @param frames those on either side of its longest silence
 * @param recoveries how often it went back for a loss
 * @param missing requests and READ responses that did not pass the capture point in their turn
 * @param repeats those that were sent again
 */
public record Timeline(
        long startNanos,
        long endNanos,
        TimeSplit time,
        int priority,
        long longestPauseNanos,
        List<Long> frames,
        long recoveries,
        long missing,
        long repeats) {
    public static final Timeline NONE = new Timeline(0, 0, TimeSplit.NONE, 0, 0, List.of(), 0, 0, 0);
}
