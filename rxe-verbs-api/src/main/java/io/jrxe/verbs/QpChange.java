package io.jrxe.verbs;

import java.util.Collections;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The argument of {@code ibv_modify_qp}. There is no mask: an attribute is part of the change exactly when it has been
 * set. Immutable; the setters return a changed copy.
 *
 * <pre>{@code
 * qp.modify(QpChange.init(Access.REMOTE_WRITE));
 * qp.modify(QpChange.to(QpState.RTR).addressVector(peer).pathMtu(Mtu.MTU_1024)
 *         .destQpNumber(18).rqPsn(0).maxDestRdAtomic(4).minRnrTimer(12));
 * qp.modify(QpChange.to(QpState.RTS).sqPsn(0).timeout(14).retryCount(7).rnrRetry(7).maxRdAtomic(4));
 * }</pre>
 */
public final class QpChange {
    private final @Nullable QpState state;
    private final Map<QpAttribute<?>, Object> values;

    private QpChange(@Nullable QpState state, Map<QpAttribute<?>, Object> values) {
        this.state = state;
        this.values = values;
    }

    /** A move to this state. */
    public static QpChange to(QpState state) {
        return new QpChange(Objects.requireNonNull(state, "state"), Map.of());
    }

    /** A change that names no state: for attributes alone, or as the settings of {@link QueuePair#connect}. */
    public static QpChange settings() {
        return new QpChange(null, Map.of());
    }

    /** The move to INIT on the only port and partition, accepting these remote operations. */
    public static QpChange init(Access... access) {
        return to(QpState.INIT).port(1).pkeyIndex(0).access(access);
    }

    /** The remote operations that the responder accepts. */
    public QpChange access(Access... access) {
        Set<Access> rights = EnumSet.noneOf(Access.class);
        Collections.addAll(rights, access);
        return with(QpAttribute.ACCESS_FLAGS, Collections.unmodifiableSet(rights));
    }

    public QpChange pkeyIndex(int index) {
        return with(QpAttribute.PKEY_INDEX, index);
    }

    public QpChange port(int number) {
        return with(QpAttribute.PORT, number);
    }

    /** For UD: the key that a datagram must carry to be received. */
    public QpChange qkey(int key) {
        return with(QpAttribute.QKEY, key);
    }

    public QpChange addressVector(AddressVector peer) {
        return with(QpAttribute.ADDRESS_VECTOR, peer);
    }

    /** The payload of each packet. Both ends must use the same. */
    public QpChange pathMtu(Mtu mtu) {
        return with(QpAttribute.PATH_MTU, mtu);
    }

    public QpChange destQpNumber(int number) {
        return with(QpAttribute.DEST_QP_NUMBER, number);
    }

    /** The first PSN that the responder expects: the peer's {@link #sqPsn}. */
    public QpChange rqPsn(int psn) {
        return with(QpAttribute.RQ_PSN, psn);
    }

    /** IRD: the slots in the responder's ring, one for each incoming READ or atomic. With 0 it refuses them all. */
    public QpChange maxDestRdAtomic(int depth) {
        return with(QpAttribute.MAX_DEST_RD_ATOMIC, depth);
    }

    /** The wait that RNR NAKs ask of the peer: code 1 is 0.01 ms, 12 is 0.64 ms, 31 is 491.52 ms and 0 is 655.36 ms. */
    public QpChange minRnrTimer(int code) {
        return with(QpAttribute.MIN_RNR_TIMER, code);
    }

    /** The PSN of the first request. */
    public QpChange sqPsn(int psn) {
        return with(QpAttribute.SQ_PSN, psn);
    }

    /** The wait for an acknowledgement, 4.096 us x 2^code, so 14 is 67 ms. With 0 the requester waits for ever. */
    public QpChange timeout(int code) {
        return with(QpAttribute.TIMEOUT, code);
    }

    /** The resends allowed without progress after timeouts and sequence errors, 0 to 7. */
    public QpChange retryCount(int count) {
        return with(QpAttribute.RETRY_COUNT, count);
    }

    /** The resends allowed without progress after RNR NAKs, 0 to 6, or 7 for no limit. */
    public QpChange rnrRetry(int count) {
        return with(QpAttribute.RNR_RETRY, count);
    }

    /** ORD: the most READs and atomics that the requester keeps outstanding. It must not exceed the peer's IRD. */
    public QpChange maxRdAtomic(int depth) {
        return with(QpAttribute.MAX_RD_ATOMIC, depth);
    }

    /** With a move to SQD, asks for the event {@code SQ_DRAINED}. */
    public QpChange notifyWhenDrained() {
        return with(QpAttribute.NOTIFY_WHEN_DRAINED, true);
    }

    /** Sets any attribute by name. */
    public <T> QpChange with(QpAttribute<T> attribute, T value) {
        Map<QpAttribute<?>, Object> more = new LinkedHashMap<>(values);
        more.put(attribute, Objects.requireNonNull(value, attribute.toString()));
        return new QpChange(state, Collections.unmodifiableMap(more));
    }

    public Optional<QpState> state() {
        return Optional.ofNullable(state);
    }

    /** The attributes that have been set. */
    public Set<QpAttribute<?>> attributes() {
        return values.keySet();
    }

    @SuppressWarnings("unchecked") // with() admits only a T
    public <T> Optional<T> get(QpAttribute<T> attribute) {
        return Optional.ofNullable((T) values.get(attribute));
    }

    @Override
    public String toString() {
        return (state == null ? "" : state + " ") + values;
    }
}
