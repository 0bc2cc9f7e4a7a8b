package io.jrxe.analyzer.summary;

import io.jrxe.analyzer.decode.RpcRole;
import io.jrxe.analyzer.finding.Findings;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One message, rebuilt from its packets.
 *
 * @param connection the connection's id; until connections are numbered, the direction's serial number
 * @param latencyNanos from its first packet to its answer, as seen at the capture point; -1 without an answer
 * @param immediate the immediate data, unsigned
 * @param srq the remote SRQ, for XRC
 * @param original the word that an atomic returned
 */
public record Message(
        int connection,
        int direction,
        long frame,
        long nanos,
        String operation,
        int psn,
        long packets,
        long bytes,
        Status status,
        long latencyNanos,
        @Nullable Long immediate,
        @Nullable Integer srq,
        @Nullable Long original,
        @Nullable RpcRole rpc) {

    public enum Status {
        /** The responder answered it. */
        COMPLETED,
        /** The capture has no answer to it, which is all that UC and UD can show. */
        SENT,
        /** It completed with an error. */
        FAILED,
        /** It was behind the one that failed. */
        FLUSHED;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public Message placedAt(Findings.Place place) {
        return new Message(
                place.connection(),
                place.direction(),
                frame,
                nanos,
                operation,
                psn,
                packets,
                bytes,
                status,
                latencyNanos,
                immediate,
                srq,
                original,
                rpc);
    }
}
