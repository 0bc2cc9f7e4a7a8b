package io.jrxe.script.syntax;

import io.jrxe.engine.literal.Literals;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Reads the value of a field, and checks the names in it against the declarations. */
final class ValueReader {
    static final Pattern NAME = Pattern.compile("[a-z][a-z0-9_]{0,15}");

    private final Map<String, Set<Role>> names;

    ValueReader(Map<String, Set<Role>> names) {
        this.names = names;
    }

    Value read(Field field, Token token) {
        if (token.text().isEmpty()) {
            throw token.error(field.name() + "= needs a value, with no space before it");
        }
        boolean none = token.word().equals("none");
        return switch (field.type()) {
            case FLAG, NUMBER, PSN, REFERENCE -> ranges(field, token, alternatives(field, token), t -> range(field, t));
            case PSNS -> ranges(field, token, none ? List.of() : split(token, ','), t -> single(term(field, t)));
            case TIME -> ranges(field, token, List.of(token), t -> single(new Value.Term("", nanos(t))));
            case NAME -> words(field, token, List.of(token), t -> name(field, t));
            case WORD -> words(field, token, alternatives(field, token), t -> word(field, t));
            case WORDS -> words(field, token, none ? List.of() : split(token, ','), t -> word(field, t));
            case PACKET -> words(field, token, alternatives(field, token), PacketKind::canonical);
            case IP_ADDRESS ->
                words(
                        field,
                        token,
                        List.of(token),
                        t -> literal(t, Literals::address).getHostAddress());
            case DATA -> new Value(field, token, List.of(), List.of(), ByteBuffer.wrap(Data.read(token)));
        };
    }

    static Value raised(Field flag, Token token) {
        return ranges(flag, token, List.of(token), t -> single(new Value.Term("", 1)));
    }

    String name(Field field, Token token) {
        List<String> fitting = names.keySet().stream()
                .filter(name -> !Collections.disjoint(names.getOrDefault(name, Set.of()), field.roles()))
                .toList();
        if (!fitting.contains(token.word())) {
            if (field.roles().size() == Role.values().length) {
                throw token.isNot("declared", fitting);
            }
            throw token.isNot(
                    field.roles().stream().sorted().map(role -> role.phrase).collect(Collectors.joining(" or ")),
                    fitting);
        }
        return token.word();
    }

    private static Value ranges(Field field, Token token, List<Token> parts, Function<Token, Value.Range> read) {
        return new Value(field, token, parts.stream().map(read).toList(), List.of(), ByteBuffer.allocate(0));
    }

    private static Value words(Field field, Token token, List<Token> parts, Function<Token, String> read) {
        return new Value(field, token, List.of(), parts.stream().map(read).toList(), ByteBuffer.allocate(0));
    }

    private static List<Token> alternatives(Field field, Token token) {
        if (!field.checked() && (token.text().contains("|") || token.text().contains(".."))) {
            throw token.error(field.name() + " takes one value here; ranges and alternatives are for what is checked");
        }
        return split(token, '|');
    }

    private static List<Token> split(Token token, char separator) {
        List<Token> parts = new ArrayList<>();
        int start = 0;
        for (int end; (end = token.text().indexOf(separator, start)) >= 0; start = end + 1) {
            parts.add(token.part(start, end));
        }
        parts.add(token.from(start));
        return parts;
    }

    private Value.Range range(Field field, Token token) {
        int dots = token.text().indexOf("..");
        if (dots < 0) {
            return single(term(field, token));
        }
        Value.Range range = new Value.Range(term(field, token.part(0, dots)), term(field, token.from(dots + 2)));
        if (field.type() == Field.Type.NUMBER
                && Long.compareUnsigned(range.low().offset(), range.high().offset()) > 0) {
            throw token.error("the range " + token.quoted() + " ends before it starts");
        }
        return range;
    }

    private static Value.Range single(Value.Term term) {
        return new Value.Range(term, term);
    }

    private Value.Term term(Field field, Token token) {
        String text = token.text();
        int sign = Math.max(text.lastIndexOf('+'), text.lastIndexOf('-'));
        if (field.type() == Field.Type.REFERENCE && !text.isEmpty() && Character.isLetter(text.charAt(0))) {
            return sign < 0
                    ? new Value.Term(name(field, token), 0)
                    : new Value.Term(name(field, token.part(0, sign)), signed(field, token.from(sign)));
        }
        if (sign == 0 && (field.type() == Field.Type.PSN || field.type() == Field.Type.PSNS)) {
            return new Value.Term(Value.Term.FIRST_PSN, signed(field, token));
        }
        return new Value.Term("", number(field, token));
    }

    private static long signed(Field field, Token token) {
        return (token.text().charAt(0) == '-' ? -1 : 1) * number(field, token.from(1));
    }

    private static long number(Field field, Token token) {
        BigInteger value = literal(token, field.countsBytes() ? Literals::size : Literals::number);
        if (value.signum() < 0
                || value.bitLength() > Long.SIZE
                || Long.compareUnsigned(value.longValue(), field.most()) > 0) {
            throw token.error(
                    field.name() + " " + token.quoted() + " is outside 0.." + Long.toUnsignedString(field.most()));
        }
        return value.longValue();
    }

    private static long nanos(Token token) {
        Duration time = literal(token, Literals::time);
        if (time.compareTo(Bounds.TIME) > 0) {
            throw token.error(
                    token.quoted() + " is longer than a run may be, which is " + Bounds.TIME.toSeconds() + " s");
        }
        return time.toNanos();
    }

    private static String word(Field field, Token token) {
        return field.words().stream()
                .filter(token.text()::equalsIgnoreCase)
                .findFirst()
                .orElseThrow(() -> token.isNot("a known " + field.name(), field.words()));
    }

    private static <T> T literal(Token token, Function<String, T> read) {
        try {
            return read.apply(token.text());
        } catch (Literals.MalformedException e) {
            throw token.error(token.quoted() + " " + e.getMessage());
        }
    }
}
