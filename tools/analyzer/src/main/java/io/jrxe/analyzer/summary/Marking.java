package io.jrxe.analyzer.summary;

import java.util.List;

/**
 * What congestion control did to the data of one direction.
 *
 * @param marks its packets that a switch marked
 * @param frames the first few marked packets, and CNPs that went back
 * @param rateBefore bits per second until the first CNP went back, or 0 if too few packets show it
 * @param rateAfter the same from then on
 */
public record Marking(long marks, List<Long> frames, double rateBefore, double rateAfter) {}
