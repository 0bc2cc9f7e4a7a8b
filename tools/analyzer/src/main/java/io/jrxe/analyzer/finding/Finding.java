package io.jrxe.analyzer.finding;

import java.util.List;

/**
 * One cause of trouble, however often it struck. The text describes the first time.
 *
 * @param connection the connection's id, or 0 if the finding concerns the link or several connections
 * @param direction which of the connection's directions made the requests: 0 or 1
 * @param psn the first packet affected, or -1
 * @param psns the first packet affected each time, for the first hundred times
 * @param frames the evidence
 * @param otherEndFrames evidence that only the other end's capture has
 * @param effect what the application would have seen
 * @param resent how many request packets were sent again because of it
 * @param lostNanos the time from the first affected packets to their answers
 * @param connections all that it concerns
 * @param hosts those that it points to as the place of the trouble, if it can tell
 * @param cause the id of the finding that accounts for this one, or 0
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
        long lostNanos,
        List<Integer> connections,
        List<String> hosts,
        int cause) {
    public Finding causedBy(int id) {
        return with(severity, summary, id);
    }

    /** The same as a note, for a capture that may have made it up. */
    public Finding inDoubt() {
        return severity == Severity.NOTE
                ? this
                : with(Severity.NOTE, summary + " The capture is in doubt, and may only make it look so.", cause);
    }

    private Finding with(Severity newSeverity, String newSummary, int newCause) {
        return new Finding(
                code,
                newSeverity,
                connection,
                direction,
                psn,
                count,
                psns,
                frames,
                otherEndFrames,
                losses,
                newSummary,
                effect,
                advice,
                resent,
                lostNanos,
                connections,
                hosts,
                newCause);
    }
}
