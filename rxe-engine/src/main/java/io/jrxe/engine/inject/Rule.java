package io.jrxe.engine.inject;

import io.jrxe.engine.core.transport.Limits;
import io.jrxe.engine.fault.FaultRule;
import io.jrxe.verbs.Limit;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.IpAddress;
import io.jrxe.wire.Opcode;
import java.net.InetAddress;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A fault rule as a value: an action and checked values by key. */
public final class Rule implements FaultRule {
    private static final Duration LONGEST = Duration.ofDays(365);

    /** Opcode bytes, which may be reserved ones. */
    record Opcodes(List<Integer> codes) {
        @Override
        public String toString() {
            return codes.stream()
                    .map(code -> Objects.toString(Opcode.of(code), "0x" + Integer.toHexString(code)))
                    .collect(Collectors.joining(","));
        }
    }

    record Test(Predicate<Datagram> predicate) {
        @Override
        public String toString() {
            return "<predicate>";
        }
    }

    record LoweredLimit(Limit limit, long value) {}

    final Action action;
    private final Map<Key, Object> values;

    private Rule(Action action, Map<Key, Object> values) {
        this.action = action;
        this.values = values;
    }

    public static Rule of(Action action) {
        return new Rule(action, new EnumMap<>(Key.class));
    }

    public Rule with(Key key, Object value) {
        if (!action.takes(key)) {
            throw new IllegalArgumentException(key + "= has no meaning for " + action);
        }
        if (value instanceof Duration time && (time.isNegative() || time.compareTo(LONGEST) > 0)) {
            throw new IllegalArgumentException(key + "= is outside 0 to 365 days");
        }
        Map<Key, Object> more = new EnumMap<>(values);
        more.put(key, Objects.requireNonNull(value));
        return new Rule(action, more);
    }

    public Rule withLimit(Limit limit, long value) {
        return with(Key.LIMIT, new LoweredLimit(limit, inRange(limit, value, 0, Limits.highest(limit))));
    }

    @Override
    public Rule direction(Direction direction) {
        return with(Key.DIR, direction);
    }

    @Override
    public Rule opcode(Opcode... opcodes) {
        if (opcodes.length == 0) {
            throw new IllegalArgumentException("opcode= needs at least one opcode");
        }
        return with(Key.OPCODE, new Opcodes(Stream.of(opcodes).map(Opcode::code).toList()));
    }

    @Override
    public Rule psn(int psn) {
        return withNumber(Key.PSN, psn);
    }

    @Override
    public Rule qp(int qpNumber) {
        return withNumber(Key.QP, qpNumber);
    }

    @Override
    public Rule peer(InetAddress address) {
        return with(Key.PEER, IpAddress.of(address));
    }

    @Override
    public Rule where(Predicate<Datagram> test) {
        return with(Key.WHERE, new Test(Objects.requireNonNull(test)));
    }

    @Override
    public Rule after(long matches) {
        return withNumber(Key.AFTER, matches);
    }

    @Override
    public Rule nth(long match) {
        return withNumber(Key.NTH, match);
    }

    @Override
    public Rule rate(double probability) {
        if (!(probability >= 0 && probability <= 1)) {
            throw new IllegalArgumentException(
                    "rate=" + probability + " is outside 0..1; for a percentage write such as 5%");
        }
        return with(Key.RATE, probability);
    }

    @Override
    public Rule burst(long matches) {
        return withNumber(Key.BURST, matches);
    }

    @Override
    public Rule count(long times) {
        return withNumber(Key.COUNT, times);
    }

    @Override
    public Rule at(Duration delay) {
        return with(Key.AT, delay);
    }

    @Override
    public Rule lasting(Duration duration) {
        return with(Key.FOR, duration);
    }

    @Override
    public boolean actsOnPackets() {
        return action.actsOnPackets();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Rule that && action == that.action && values.equals(that.values);
    }

    @Override
    public int hashCode() {
        return Objects.hash(action, values);
    }

    @Override
    public String toString() {
        StringJoiner text = new StringJoiner(" ").add(action.toString());
        values.forEach((key, value) -> text.add(
                value instanceof LoweredLimit lowered
                        ? lowered.limit + "=" + lowered.value
                        : key + "=" + RuleValues.format(value)));
        return text.toString();
    }

    Rule withNumber(Key key, long value) {
        boolean field = key == Key.PSN || key == Key.QP;
        return with(key, inRange(key, value, field || key == Key.AFTER ? 0 : 1, field ? 0xFF_FFFF : Long.MAX_VALUE));
    }

    boolean has(Key key) {
        return values.containsKey(key);
    }

    <T> @Nullable T find(Key key, Class<T> type) {
        return type.cast(values.get(key));
    }

    <T> T get(Key key, Class<T> type) {
        return Objects.requireNonNull(find(key, type));
    }

    /** A number, or a duration in nanoseconds. */
    long number(Key key, long otherwise) {
        Object value = values.get(key);
        return value instanceof Duration time ? time.toNanos() : value instanceof Long number ? number : otherwise;
    }

    private static long inRange(Object name, long value, long least, long most) {
        if (value < least || value > most) {
            throw new IllegalArgumentException(
                    name + "=" + value + (value < least ? " is below " + least : " is above " + most));
        }
        return value;
    }
}
