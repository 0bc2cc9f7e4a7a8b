package io.jrxe.analyzer.summary;

import io.jrxe.wire.cm.CmField;
import io.jrxe.wire.cm.CmView;
import org.jspecify.annotations.Nullable;

/**
 * What a connection's CM request asked for.
 *
 * @param ackTimeout the QP attribute {@code timeout}
 */
public record Handshake(
        int ackTimeout,
        int retryCount,
        int rnrRetryCount,
        @Nullable UpperProtocol upperProtocol) {
    /** The reply is null until it has come. */
    public static Handshake of(CmView request, @Nullable CmView reply) {
        return new Handshake(
                (int) request.get(CmField.ACK_TIMEOUT),
                (int) request.get(CmField.RETRY_COUNT),
                (int) request.get(CmField.RNR_RETRY_COUNT),
                UpperProtocol.of(request, reply));
    }
}
