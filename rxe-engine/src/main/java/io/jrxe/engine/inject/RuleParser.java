package io.jrxe.engine.inject;

import io.jrxe.engine.fault.FaultRule;
import io.jrxe.engine.fault.VerbsCall;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.Limit;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Service;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The text form of fault rules. Letter case does not matter, nor does white space around an equals sign. */
public final class RuleParser {
    private static final String DECIMAL = "(\\d{1,18}(?:\\.\\d{1,18})?|\\.\\d{1,18})";
    private static final Pattern DURATION = Pattern.compile(DECIMAL + "(ns|us|ms|s)", Pattern.CASE_INSENSITIVE);
    private static final Pattern RATE = Pattern.compile("(" + DECIMAL + "(?:[eE]-\\d{1,2})?)(%?)");
    private static final Pattern IPV4 = Pattern.compile("((25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)(\\.(?!$)|$)){4}");
    private static final Pattern IPV6 = Pattern.compile("[\\p{XDigit}]*:[\\p{XDigit}:.]+");
    private static final List<String> UNITS = List.of("ns", "us", "ms", "s");

    private RuleParser() {}

    public static Rule parse(String text) {
        try {
            String[] words = text.replaceAll("(?U)\\s+", " ")
                    .strip()
                    .replaceAll(" ?([=,]) ?", "$1")
                    .split(" ", -1);
            Rule rule = Rule.of(choose("action", words[0], List.of(Action.values())));
            for (int i = 1; i < words.length; i++) {
                rule = apply(rule, words[i]);
            }
            require(rule, Action.DELAY, Key.BY, "by=, such as by=3ms");
            require(rule, Action.FAIL, Key.CALL, "call=, such as call=reg_mr");
            require(rule, Action.FAIL, Key.ERRNO, "errno=, such as errno=ENOMEM");
            require(rule, Action.LIMIT, Key.LIMIT, "a limit, such as max_qp=4");
            return rule;
        } catch (IllegalArgumentException e) {
            String message = "fault rule '" + text + "': " + e.getMessage();
            throw new IllegalArgumentException(message.replaceAll("[\\p{Cc}\\p{Cf}]", "?"), e);
        }
    }

    static String format(Object value) {
        if (value instanceof Duration time) {
            long count = time.toNanos();
            int unit = 0;
            for (; unit < UNITS.size() - 1 && count % 1000 == 0; unit++) {
                count /= 1000;
            }
            return count + UNITS.get(unit);
        }
        if (value instanceof Double rate) {
            return BigDecimal.valueOf(rate).stripTrailingZeros().toPlainString();
        }
        return value instanceof FaultRule.Direction direction
                ? direction.name().toLowerCase(Locale.ROOT)
                : value.toString();
    }

    private static Rule apply(Rule rule, String word) {
        int equals = word.indexOf('=');
        if (equals <= 0 || equals == word.length() - 1) {
            throw new IllegalArgumentException("'" + word + "' is not key=value");
        }
        String name = word.substring(0, equals);
        String value = word.substring(equals + 1);
        Key key = keyOf(rule.action, name);
        if (rule.has(key)) {
            throw new IllegalArgumentException(
                    key == Key.LIMIT ? "one rule lowers one limit" : key + "= is given twice");
        }
        return switch (key) {
            case LIMIT -> rule.withLimit(choose("limit", name, List.of(Limit.values())), number(name, value));
            case CALL ->
                rule.with(key, choose("call", value.replaceFirst("(?i)^ibv_", ""), List.of(VerbsCall.values())));
            case ERRNO -> rule.with(key, choose("errno", value, List.of(Errno.values())));
            case DIR -> rule.with(key, choose("direction", value, List.of(FaultRule.Direction.values())));
            case OPCODE ->
                rule.with(
                        key,
                        new Rule.Opcodes(Stream.of(value.split(",", -1))
                                .map(RuleParser::opcode)
                                .toList()));
            case PEER -> rule.peer(address(value));
            case RATE -> rule.rate(rate(value));
            case BY, AT, FOR -> rule.with(key, duration(key, value));
            case PSN, QP, AFTER, NTH, BURST, COUNT -> rule.withNumber(key, number(name, value));
            case WHERE -> throw new IllegalArgumentException("where= has no text form");
        };
    }

    private static Key keyOf(Action action, String name) {
        if (action == Action.LIMIT && !name.matches("(?i)at|for")) {
            return Key.LIMIT;
        }
        List<Key> keys = Stream.of(Key.values())
                .filter(key -> key != Key.WHERE && action.takes(key))
                .toList();
        return choose("key for " + action, name, keys);
    }

    private static <T> T choose(String what, String word, List<T> choices) {
        for (T choice : choices) {
            if (choice.toString().replace('-', '_').equalsIgnoreCase(word.replace('-', '_'))) {
                return choice;
            }
        }
        String known = choices.stream().map(RuleParser::format).collect(Collectors.joining(", "));
        throw new IllegalArgumentException("'" + word + "' is no " + what + "; use one of " + known);
    }

    /** Takes the short names of a ladder too, such as WRITE_FIRST. */
    private static int opcode(String word) {
        if (word.matches("\\d.*")) {
            long code = number("opcode", word);
            if (code > 0xFF) {
                throw new IllegalArgumentException("opcode=" + word + " is above 255");
            }
            return (int) code;
        }
        String wanted = word.toUpperCase(Locale.ROOT).replace("RDMA_", "").replaceFirst("(^|_)ACK$", "$1ACKNOWLEDGE");
        for (Opcode opcode : Opcode.values()) {
            String name = opcode.name().replace("RDMA_", "");
            if (name.equals(wanted) || name.equals("RC_" + wanted)) {
                return opcode.code();
            }
        }
        String similar = Stream.of(Opcode.values())
                .filter(opcode -> opcode.service() == Service.RC
                        && opcode.name().replace("RDMA_", "").contains(wanted))
                .map(Opcode::name)
                .collect(Collectors.joining(", "));
        throw new IllegalArgumentException("'" + word + "' is no opcode; use a number or a name such as "
                + (similar.isEmpty() ? "RC_SEND_ONLY" : similar));
    }

    private static long number(String name, String word) {
        if (word.matches("\\d{1,18}")) {
            return Long.parseLong(word);
        }
        if (word.matches("0[xX]\\p{XDigit}{1,15}")) {
            return Long.parseLong(word.substring(2), 16);
        }
        throw new IllegalArgumentException(name + "=" + word + " is not a whole number, such as 12 or 0x0c");
    }

    private static double rate(String word) {
        Matcher match = RATE.matcher(word);
        if (!match.matches()) {
            throw new IllegalArgumentException("rate=" + word + " is not a probability, such as 0.05 or 5%");
        }
        return new BigDecimal(match.group(1))
                .movePointLeft(match.group(3).isEmpty() ? 0 : 2)
                .doubleValue();
    }

    private static Duration duration(Key key, String word) {
        Matcher match = DURATION.matcher(word);
        if (!match.matches()) {
            throw new IllegalArgumentException(
                    key + "=" + word + " is not a time with a unit, such as 50us, 3ms or 2s");
        }
        BigDecimal nanos = new BigDecimal(match.group(1))
                .movePointRight(3 * UNITS.indexOf(match.group(2).toLowerCase(Locale.ROOT)));
        return Duration.ofNanos(nanos.min(BigDecimal.valueOf(Long.MAX_VALUE)).longValue());
    }

    /** Only literals, so that reading a rule never asks a name server. */
    private static InetAddress address(String word) {
        String problem = "peer=" + word + " is not an IP address";
        boolean ipv6 = IPV6.matcher(word).matches();
        if (!ipv6 && !IPV4.matcher(word).matches()) {
            throw new IllegalArgumentException(problem);
        }
        try {
            return InetAddress.getAllByName(ipv6 ? "[" + word + "]" : word)[0];
        } catch (UnknownHostException e) {
            throw new IllegalArgumentException(problem, e);
        }
    }

    private static void require(Rule rule, Action action, Key key, String what) {
        if (rule.action == action && !rule.has(key)) {
            throw new IllegalArgumentException(action + " needs " + what);
        }
    }
}
