package io.jrxe.engine.core.transport.qp;

import static io.jrxe.verbs.QpAttribute.ACCESS_FLAGS;
import static io.jrxe.verbs.QpAttribute.ADDRESS_VECTOR;
import static io.jrxe.verbs.QpAttribute.DEST_QP_NUMBER;
import static io.jrxe.verbs.QpAttribute.MAX_DEST_RD_ATOMIC;
import static io.jrxe.verbs.QpAttribute.MAX_RD_ATOMIC;
import static io.jrxe.verbs.QpAttribute.MIN_RNR_TIMER;
import static io.jrxe.verbs.QpAttribute.NOTIFY_WHEN_DRAINED;
import static io.jrxe.verbs.QpAttribute.PATH_MTU;
import static io.jrxe.verbs.QpAttribute.PKEY_INDEX;
import static io.jrxe.verbs.QpAttribute.PORT;
import static io.jrxe.verbs.QpAttribute.QKEY;
import static io.jrxe.verbs.QpAttribute.RETRY_COUNT;
import static io.jrxe.verbs.QpAttribute.RNR_RETRY;
import static io.jrxe.verbs.QpAttribute.RQ_PSN;
import static io.jrxe.verbs.QpAttribute.SQ_PSN;
import static io.jrxe.verbs.QpAttribute.TIMEOUT;
import static io.jrxe.verbs.QpState.ERR;
import static io.jrxe.verbs.QpState.INIT;
import static io.jrxe.verbs.QpState.RESET;
import static io.jrxe.verbs.QpState.RTR;
import static io.jrxe.verbs.QpState.RTS;
import static io.jrxe.verbs.QpState.SQD;
import static io.jrxe.verbs.QpState.SQE;

import io.jrxe.engine.core.transport.config.Limits;
import io.jrxe.engine.core.transport.port.Addresses;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.Limit;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.QpAttribute;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.VerbsException;
import io.jrxe.wire.Psn;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The transitions of a QP, the attributes that each needs or takes, and the values that those may have. One table serves
 * all services: each simply lacks the attributes that mean nothing to it.
 */
public final class StateTable {
    private record Transition(
            Set<QpState> from, QpState to, List<QpAttribute<?>> required, List<QpAttribute<?>> optional) {}

    private static final List<Transition> TRANSITIONS = List.of(
            new Transition(Set.of(RESET), INIT, List.of(PKEY_INDEX, PORT, ACCESS_FLAGS, QKEY), List.of()),
            new Transition(Set.of(INIT), INIT, List.of(), List.of(PKEY_INDEX, PORT, ACCESS_FLAGS, QKEY)),
            new Transition(
                    Set.of(INIT),
                    RTR,
                    List.of(ADDRESS_VECTOR, PATH_MTU, DEST_QP_NUMBER, RQ_PSN, MAX_DEST_RD_ATOMIC, MIN_RNR_TIMER),
                    List.of(PKEY_INDEX, ACCESS_FLAGS, QKEY)),
            new Transition(
                    Set.of(RTR),
                    RTS,
                    List.of(SQ_PSN, TIMEOUT, RETRY_COUNT, RNR_RETRY, MAX_RD_ATOMIC),
                    List.of(ACCESS_FLAGS, MIN_RNR_TIMER, QKEY)),
            new Transition(Set.of(RTS, SQD, SQE), RTS, List.of(), List.of(ACCESS_FLAGS, MIN_RNR_TIMER, QKEY)),
            new Transition(Set.of(RTS), SQD, List.of(), List.of(NOTIFY_WHEN_DRAINED)),
            new Transition(
                    Set.of(SQD),
                    SQD,
                    List.of(),
                    List.of(
                            PKEY_INDEX,
                            PORT,
                            ACCESS_FLAGS,
                            QKEY,
                            ADDRESS_VECTOR,
                            TIMEOUT,
                            RETRY_COUNT,
                            RNR_RETRY,
                            MAX_RD_ATOMIC,
                            MAX_DEST_RD_ATOMIC,
                            MIN_RNR_TIMER)),
            new Transition(EnumSet.allOf(QpState.class), RESET, List.of(), List.of()),
            new Transition(EnumSet.complementOf(EnumSet.of(RESET)), ERR, List.of(), List.of()));

    private static final Set<QpAttribute<?>> CONNECTED_ONLY =
            Set.of(ACCESS_FLAGS, ADDRESS_VECTOR, PATH_MTU, DEST_QP_NUMBER, RQ_PSN);
    private static final Set<QpAttribute<?>> RELIABLE_ONLY =
            Set.of(MAX_DEST_RD_ATOMIC, MIN_RNR_TIMER, TIMEOUT, RETRY_COUNT, RNR_RETRY, MAX_RD_ATOMIC);

    private static final Set<QpAttribute<?>> RESPONDER_ONLY = Set.of(MAX_DEST_RD_ATOMIC, MIN_RNR_TIMER);
    private static final Set<QpAttribute<?>> REQUESTER_ONLY = Set.of(RETRY_COUNT, RNR_RETRY, MAX_RD_ATOMIC);

    private StateTable() {}

    /** The type of QP that one of this type can talk to. */
    public static QpType partnerOf(QpType type) {
        return switch (type) {
            case XRC_SEND -> QpType.XRC_RECV;
            case XRC_RECV -> QpType.XRC_SEND;
            case RC, UC, UD -> type;
        };
    }

    /** Programs give both halves of XRC the attributes of RC, and Linux discards those that a half has no use for. */
    public static QpChange withoutOtherHalf(QpType type, QpChange change) {
        QpChange kept = change.state().map(QpChange::to).orElseGet(QpChange::settings);
        for (QpAttribute<?> attribute : change.attributes()) {
            kept = ofOtherHalf(type).contains(attribute) ? kept : copy(attribute, change, kept);
        }
        return kept;
    }

    public static <T> QpChange copy(QpAttribute<T> attribute, QpChange from, QpChange to) {
        return to.with(attribute, from.get(attribute).orElseThrow());
    }

    /** Whether QPs of this type have the attribute at all. */
    public static boolean has(QpType type, QpAttribute<?> attribute) {
        if (RELIABLE_ONLY.contains(attribute)) {
            return isReliable(type) && !ofOtherHalf(type).contains(attribute);
        }
        return attribute == QKEY ? type == QpType.UD : !CONNECTED_ONLY.contains(attribute) || type != QpType.UD;
    }

    /** Why the table has no such transition, or not with these attributes. */
    public static Optional<String> objectionTo(QpType type, QpState from, QpChange change) {
        QpState to = change.state().orElse(from);
        Transition transition = TRANSITIONS.stream()
                .filter(candidate -> candidate.to == to && candidate.from.contains(from))
                .findFirst()
                .orElse(null);
        if (transition == null) {
            return Optional.of("a QP cannot go from " + from + " to " + to + ", only to " + successors(from));
        }

        List<QpAttribute<?>> missing = new ArrayList<>(transition.required);
        missing.removeIf(
                attribute -> !has(type, attribute) || change.attributes().contains(attribute));
        if (!missing.isEmpty()) {
            return Optional.of(name(type, from, to) + " needs " + names(missing));
        }
        List<QpAttribute<?>> surplus = new ArrayList<>(change.attributes());
        surplus.removeIf(attribute -> has(type, attribute)
                && (transition.required.contains(attribute) || transition.optional.contains(attribute)));
        if (from == SQD && to == SQD && !isReliable(type) && change.attributes().contains(PORT)) {
            surplus.add(PORT); // the one cell of the table that does not follow from the attribute alone
        }
        if (!surplus.isEmpty()) {
            return Optional.of(name(type, from, to) + " does not take " + names(surplus));
        }
        return Optional.empty();
    }

    /** Throws unless the values are in range, and the device can serve them. */
    public static void checkValues(QpChange change, Limits limits, Addresses addresses, Mtu active) {
        range(change, PKEY_INDEX, 0, 0);
        range(change, PORT, 1, 1);
        range(change, DEST_QP_NUMBER, 0, 0xFF_FFFF);
        range(change, RQ_PSN, 0, Psn.MASK);
        range(change, SQ_PSN, 0, Psn.MASK);
        range(change, MIN_RNR_TIMER, 0, 31);
        range(change, TIMEOUT, 0, 31);
        range(change, RETRY_COUNT, 0, 7);
        range(change, RNR_RETRY, 0, 7);
        depth(limits, change, MAX_RD_ATOMIC, Limit.MAX_QP_INIT_RD_ATOM);
        depth(limits, change, MAX_DEST_RD_ATOMIC, Limit.MAX_QP_RD_ATOM);
        change.get(ADDRESS_VECTOR).ifPresent(peer -> addresses.check(peer, false));

        int asked = change.get(PATH_MTU).orElse(active).bytes();
        if (asked > active.bytes()) {
            throw invalid(PATH_MTU + " " + asked + " exceeds the port's active_mtu of " + active.bytes());
        }
    }

    /** Such as "a UC QP". */
    public static String describe(QpType type) {
        return (isReliable(type) ? "an " : "a ") + type + " QP";
    }

    private static boolean isReliable(QpType type) {
        return type != QpType.UC && type != QpType.UD;
    }

    private static Set<QpAttribute<?>> ofOtherHalf(QpType type) {
        return type == QpType.XRC_SEND ? RESPONDER_ONLY : type == QpType.XRC_RECV ? REQUESTER_ONLY : Set.of();
    }

    private static void range(QpChange change, QpAttribute<Integer> attribute, int least, int most) {
        change.get(attribute).ifPresent(value -> Limits.requireRange(attribute, value, least, most));
    }

    private static void depth(Limits limits, QpChange change, QpAttribute<Integer> attribute, Limit limit) {
        change.get(attribute).ifPresent(value -> limits.requireWithin(attribute, value, limit));
    }

    private static String name(QpType type, QpState from, QpState to) {
        return from + " -> " + to + (type == QpType.RC ? "" : " of " + describe(type));
    }

    private static String successors(QpState from) {
        return names(TRANSITIONS.stream()
                .filter(t -> t.from.contains(from))
                .map(Transition::to)
                .toList());
    }

    private static String names(List<?> items) {
        return items.stream().map(Object::toString).collect(Collectors.joining(", "));
    }

    private static VerbsException invalid(String reason) {
        return new VerbsException(Errno.EINVAL, reason);
    }
}
