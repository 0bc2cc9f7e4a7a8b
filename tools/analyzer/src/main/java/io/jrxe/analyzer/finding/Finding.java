package io.jrxe.analyzer.finding;

import java.util.List;

/**
 * One cause of trouble, however often it struck. The text describes the first time.
 *
 * @param connection the connection's id, or 0 if the finding concerns the link
 * @param direction which of the connection's directions made the requests: 0 or 1
 * @param psn the first packet affected, or -1
 * @param psns the first packet affected each time, for the first hundred times
 * @param frames the evidence
 * @param otherEndFrames evidence that only the other end's capture has
 * @param effect what the application would have seen
 * @param resent how many request packets were sent again because of it
 * @param lostNanos the time from the first affected packets to their answers
 */
public record Finding(
        Code code,
        Severity severity,
        int connection,
        int direction,
        int psn,
        long count,
        List<Integer> psns,
        List<Long> frames,
        List<Long> otherEndFrames,
        List<Loss> losses,
        String summary,
        String effect,
        String advice,
        long resent,
        long lostNanos) {}
