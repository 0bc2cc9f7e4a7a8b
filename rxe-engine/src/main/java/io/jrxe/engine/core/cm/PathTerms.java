package io.jrxe.engine.core.cm;

import io.jrxe.verbs.Mtu;
import io.jrxe.wire.BthView;
import io.jrxe.wire.Timeouts;
import io.jrxe.wire.cm.CmField;
import io.jrxe.wire.cm.CmView;
import org.jspecify.annotations.Nullable;

/**
 * What a REQ lays down for both ends. Times are five-bit codes.
 *
 * @param responseTimeout the wait for the answer to a CM message
 */
public record PathTerms(
        Mtu mtu,
        int retryCount,
        int ackTimeout,
        int trafficClass,
        int flowLabel,
        int responseTimeout,
        int maxCmRetries) {
    /** No peer can make us wait longer than 69 s at a time. */
    static final int LONGEST_TIMEOUT = 24;

    private static final int PERMISSIVE_LID = 0xFFFF;
    private static final int HOP_LIMIT = 64;

    /** Null if the MTU code is reserved. */
    static @Nullable PathTerms of(CmView request) {
        long mtuCode = request.get(CmField.PATH_MTU);
        if (mtuCode < 1 || mtuCode > 5) {
            return null;
        }
        return new PathTerms(
                Mtu.of(128 << mtuCode),
                (int) request.get(CmField.RETRY_COUNT),
                (int) request.get(CmField.ACK_TIMEOUT),
                (int) request.get(CmField.TRAFFIC_CLASS),
                (int) request.get(CmField.FLOW_LABEL),
                (int) Math.min(LONGEST_TIMEOUT, request.get(CmField.LOCAL_CM_TIMEOUT)),
                (int) request.get(CmField.MAX_CM_RETRIES));
    }

    void writeTo(CmView request) {
        request.set(CmField.PATH_MTU, Integer.numberOfTrailingZeros(mtu.bytes() / 128))
                .set(CmField.RETRY_COUNT, retryCount)
                .set(CmField.ACK_TIMEOUT, ackTimeout)
                .set(CmField.TRAFFIC_CLASS, trafficClass)
                .set(CmField.FLOW_LABEL, flowLabel)
                .set(CmField.LOCAL_CM_TIMEOUT, responseTimeout)
                .set(CmField.REMOTE_CM_TIMEOUT, responseTimeout)
                .set(CmField.MAX_CM_RETRIES, maxCmRetries)
                .set(CmField.P_KEY, BthView.DEFAULT_PARTITION_KEY)
                .set(CmField.LOCAL_LID, PERMISSIVE_LID)
                .set(CmField.REMOTE_LID, PERMISSIVE_LID)
                .set(CmField.HOP_LIMIT, HOP_LIMIT);
    }

    /** The longest that a packet and its answer can be under way, which is also the time-wait. */
    long roundTripNanos() {
        return Timeouts.ackTimeoutNanos(Math.min(LONGEST_TIMEOUT, ackTimeout));
    }

    long responseNanos() {
        return Timeouts.ackTimeoutNanos(responseTimeout);
    }
}
