package io.jrxe.engine.fault;

import io.jrxe.engine.core.transport.config.Limits;
import io.jrxe.engine.literal.Literals;
import io.jrxe.engine.rule.Action;
import io.jrxe.engine.rule.Key;
import io.jrxe.engine.rule.Rule;
import io.jrxe.verbs.Limit;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.IpAddress;
import io.jrxe.wire.Opcode;
import java.net.InetAddress;
import java.time.Duration;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The one kind of {@link FaultRule}. It checks each value as it is added. */
final class CheckedRule extends Rule implements FaultRule {
    private static final Duration LONGEST = Duration.ofDays(365);
    private static final Pattern NAME = Pattern.compile("[A-Za-z_][\\w/-]*");

    private CheckedRule(Action action, Map<Key, Object> values) {
        super(action, values);
    }

    static CheckedRule of(Action action) {
        return new CheckedRule(action, new EnumMap<>(Key.class));
    }

    CheckedRule with(Key key, Object value) {
        if (!action.takes(key)) {
            throw new IllegalArgumentException(key + "= has no meaning for " + action);
        }
        if (value instanceof Duration time && (time.isNegative() || time.compareTo(LONGEST) > 0)) {
            throw new IllegalArgumentException(key + "= is outside 0 to 365 days");
        }
        Map<Key, Object> more = new EnumMap<>(values);
        more.put(key, Objects.requireNonNull(value));
        return new CheckedRule(action, more);
    }

    CheckedRule withLimit(Limit limit, long value) {
        return with(Key.LIMIT, new LoweredLimit(limit, inRange(limit, value, 0, Limits.highest(limit))));
    }

    @Override
    public CheckedRule direction(Direction direction) {
        return with(Key.DIR, direction);
    }

    @Override
    public CheckedRule opcode(Opcode... opcodes) {
        if (opcodes.length == 0) {
            throw new IllegalArgumentException("opcode= needs at least one opcode");
        }
        return with(Key.OPCODE, new Opcodes(Stream.of(opcodes).map(Opcode::code).toList()));
    }

    @Override
    public CheckedRule psn(int psn) {
        return withNumber(Key.PSN, psn);
    }

    @Override
    public CheckedRule qp(int qpNumber) {
        return withNumber(Key.QP, qpNumber);
    }

    @Override
    public CheckedRule peer(InetAddress address) {
        return with(Key.PEER, new Devices(Set.of(IpAddress.of(address)), Set.of()));
    }

    @Override
    public CheckedRule where(Predicate<Datagram> test) {
        return with(Key.WHERE, new Test(Objects.requireNonNull(test)));
    }

    @Override
    public CheckedRule after(long matches) {
        return withNumber(Key.AFTER, matches);
    }

    @Override
    public CheckedRule nth(long match) {
        return withNumber(Key.NTH, match);
    }

    @Override
    public CheckedRule rate(double probability) {
        if (!(probability >= 0 && probability <= 1)) {
            throw new IllegalArgumentException(
                    "rate=" + probability + " is outside 0..1; for a percentage write such as 5%");
        }
        return with(Key.RATE, probability);
    }

    @Override
    public CheckedRule burst(long matches) {
        return withNumber(Key.BURST, matches);
    }

    @Override
    public CheckedRule count(long times) {
        return withNumber(Key.COUNT, times);
    }

    @Override
    public CheckedRule at(Duration delay) {
        return with(Key.AT, delay);
    }

    @Override
    public CheckedRule lasting(Duration duration) {
        return with(Key.FOR, duration);
    }

    CheckedRule withDevices(Key key, String... devices) {
        if (devices.length == 0) {
            throw new IllegalArgumentException(key + "= needs at least one device");
        }
        Set<IpAddress> addresses = new LinkedHashSet<>();
        Set<String> names = new LinkedHashSet<>();
        for (String device : devices) {
            try {
                if (NAME.matcher(device).matches()) {
                    names.add(device.toLowerCase(Locale.ROOT));
                } else {
                    addresses.add(IpAddress.of(Literals.address(device)));
                }
            } catch (Literals.MalformedException e) {
                throw new IllegalArgumentException(
                        "'" + device + "' in " + key + "= is not an IP address or the name of a device", e);
            }
        }
        return with(key, new Devices(addresses, names));
    }

    CheckedRule withNumber(Key key, long value) {
        boolean field = key == Key.PSN || key == Key.QP;
        return with(key, inRange(key, value, field || key == Key.AFTER ? 0 : 1, field ? 0xFF_FFFF : Long.MAX_VALUE));
    }

    private static long inRange(Object name, long value, long least, long most) {
        if (value < least || value > most) {
            throw new IllegalArgumentException(
                    name + "=" + value + (value < least ? " is below " + least : " is above " + most));
        }
        return value;
    }
}
