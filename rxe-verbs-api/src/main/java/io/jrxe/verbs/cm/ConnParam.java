package io.jrxe.verbs.cm;

import io.jrxe.verbs.Errno;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.VerbsException;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalInt;

/**
 * {@code rdma_conn_param}, and the options of {@code rdma_set_option}. Immutable; each setter returns a changed copy.
 * Whatever is not set has the value that Linux uses, except the depths.
 */
public final class ConnParam {
    /** The numbers that can be set, with their ranges. */
    public enum Field {
        RESPONDER_RESOURCES(0, 255),
        INITIATOR_DEPTH(0, 255),
        RETRY_COUNT(0, 7),
        RNR_RETRY_COUNT(0, 7),
        QP_NUMBER(2, 0xFF_FFFE),
        PATH_MTU(256, 4096),
        ACK_TIMEOUT(0, 31),
        TRAFFIC_CLASS(0, 255),
        RESPONSE_TIMEOUT(1, 24),
        MAX_CM_RETRIES(0, 15);

        private final int least;
        private final int most;

        Field(int least, int most) {
            this.least = least;
            this.most = most;
        }
    }

    private final Map<Field, Integer> values;
    private final byte[] privateData;

    private ConnParam(Map<Field, Integer> values, byte[] privateData) {
        this.values = values;
        this.privateData = privateData;
    }

    public static ConnParam defaults() {
        return new ConnParam(Map.of(), new byte[0]);
    }

    /** Up to 56 bytes to connect and 196 to accept; in {@link PortSpace#UDP}, 180 and 136. */
    public ConnParam privateData(byte[] data) {
        return new ConnParam(values, data.clone());
    }

    public byte[] privateData() {
        return privateData.clone();
    }

    /** This end's IRD. By default a connector offers 16, and an acceptor grants what was asked; both within the device's limit. */
    public ConnParam responderResources(int depth) {
        return with(Field.RESPONDER_RESOURCES, depth);
    }

    /** This end's ORD, with the same defaults. An acceptor's must not exceed the connector's responder resources. */
    public ConnParam initiatorDepth(int depth) {
        return with(Field.INITIATOR_DEPTH, depth);
    }

    /** {@code retry_cnt} for both QPs; 7 by default. Only the connector's counts. */
    public ConnParam retryCount(int count) {
        return with(Field.RETRY_COUNT, count);
    }

    /** {@code rnr_retry} for the <i>peer's</i> QP; 7 by default. */
    public ConnParam rnrRetryCount(int count) {
        return with(Field.RNR_RETRY_COUNT, count);
    }

    /** The QP to connect, for an id without one of its own. */
    public ConnParam qpNumber(int number) {
        return with(Field.QP_NUMBER, number);
    }

    /** For both QPs; by default the port's active MTU. Only the connector's counts. */
    public ConnParam pathMtu(Mtu mtu) {
        return with(Field.PATH_MTU, mtu.bytes());
    }

    /** The {@code timeout} code of this end's QP, and of an acceptor that sets none; 17 (537 ms) by default. */
    public ConnParam ackTimeout(int code) {
        return with(Field.ACK_TIMEOUT, code);
    }

    /** For both directions. Only the connector's counts. */
    public ConnParam trafficClass(int value) {
        return with(Field.TRAFFIC_CLASS, value);
    }

    /** How long both ends wait for the answer to a CM message, 4.096 us x 2^code; 20 (4.3 s) by default. Only the connector's counts. */
    public ConnParam responseTimeout(int code) {
        return with(Field.RESPONSE_TIMEOUT, code);
    }

    /** How often both ends resend a CM message; 15 by default. Only the connector's counts. */
    public ConnParam maxCmRetries(int count) {
        return with(Field.MAX_CM_RETRIES, count);
    }

    /** A field, if it has been set. */
    public OptionalInt get(Field field) {
        Integer value = values.get(field);
        return value == null ? OptionalInt.empty() : OptionalInt.of(value);
    }

    private ConnParam with(Field field, int value) {
        if (value < field.least || value > field.most) {
            throw new VerbsException(
                    Errno.EINVAL,
                    field.name().toLowerCase(Locale.ROOT) + " " + value + " is outside " + field.least + ".."
                            + field.most);
        }
        Map<Field, Integer> more = new EnumMap<>(Field.class);
        more.putAll(values);
        more.put(field, value);
        return new ConnParam(more, privateData);
    }
}
