package io.jrxe.engine.literal;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads numbers, sizes, times and addresses, so that a value is written the same way in a flag, a fault rule and a script.
 * Letter case does not matter. The caller checks the range.
 */
public final class Literals {
    /** Converting digits takes quadratic time, so their number has a bound. */
    private static final String DIGITS = "\\d{1,400}";

    private static final String DECIMAL = "(?:" + DIGITS + "(?:\\." + DIGITS + ")?|\\." + DIGITS + ")";
    private static final String WHOLE = "(?:0x(?<hex>\\p{XDigit}{1,400})|(?<decimal>" + DIGITS + "))";
    private static final String MULTIPLE = " ?(?<multiple>[kmgt])i?b?";

    private static final Pattern NUMBER = Pattern.compile("-?" + WHOLE + "(?:" + MULTIPLE + ")?");
    private static final Pattern SIZE = Pattern.compile(WHOLE + "(?:" + MULTIPLE + "| ?b)?");
    private static final Pattern TIME = Pattern.compile("(" + DECIMAL + ") ?([num]?s)");
    private static final Pattern PROBABILITY = Pattern.compile("(" + DECIMAL + "(?:e-\\d{1,2})?)(%?)");
    private static final Pattern IP_ADDRESS =
            Pattern.compile("((25[0-5]|2[0-4]\\d|1?\\d?\\d)(\\.(?!$)|$)){4}|\\p{XDigit}*:[\\p{XDigit}:.]+");

    /** Each is a thousand times the one before. */
    private static final List<String> TIME_UNITS = List.of("ns", "us", "ms", "s");

    /** Text that is not a value of the wanted kind. The message is a predicate, to follow the caller's quote of it. */
    public static final class MalformedException extends IllegalArgumentException {
        private static final long serialVersionUID = 1;

        private MalformedException(String problem) {
            super(problem);
        }
    }

    private Literals() {}

    /** Decimal or 0x hex, with k, M, G or T for powers of 1024. */
    public static BigInteger number(String text) {
        BigInteger magnitude = whole(match(NUMBER, text, "a whole number such as 12, 0x1f or 4k"));
        return text.startsWith("-") ? magnitude.negate() : magnitude;
    }

    /** A number of bytes, which may end in B. Other numbers may not, as 12b would more likely be hex without its 0x. */
    public static BigInteger size(String text) {
        return whole(match(SIZE, text, "a size such as 4096, 0x1000, 64k or 1MiB"));
    }

    /** Only 0 needs no unit. The result is cut to whole nanoseconds, and to as many as a {@code long} holds. */
    public static Duration time(String text) {
        if (text.equals("0")) {
            return Duration.ZERO;
        }
        // The micro sign, and the Greek letter that looks the same.
        String ascii = text.replace('\u00b5', 'u').replace('\u03bc', 'u');
        Matcher time = match(TIME, ascii, "a time with a unit, such as 50us, 0.64ms or 2s");
        BigDecimal nanos = new BigDecimal(time.group(1)).movePointRight(3 * TIME_UNITS.indexOf(time.group(2)));
        return Duration.ofNanos(nanos.min(BigDecimal.valueOf(Long.MAX_VALUE)).longValue());
    }

    /** A {@link #time} for a place where a bare number is known to mean seconds. */
    public static Duration seconds(String text) {
        return time(text.matches(DECIMAL) ? text + "s" : text);
    }

    /** The shortest whole number and unit that {@link #time} reads back. */
    public static String format(Duration time) {
        long count = time.toNanos();
        int unit = 0;
        for (; unit < TIME_UNITS.size() - 1 && count % 1000 == 0; unit++) {
            count /= 1000;
        }
        return count + TIME_UNITS.get(unit);
    }

    /** A fraction or a percentage. */
    public static double probability(String text) {
        Matcher probability = match(PROBABILITY, text, "a probability, such as 0.05 or 5%");
        return new BigDecimal(probability.group(1))
                .movePointLeft(probability.group(2).isEmpty() ? 0 : 2)
                .doubleValue();
    }

    /** An IP address, perhaps in brackets. It never asks a name server. */
    public static InetAddress address(String text) {
        match(IP_ADDRESS, withoutBrackets(text), "an IP address");
        return resolve(text, "is not an IP address");
    }

    /** An {@link #address}, or what only this machine can make one of: a host's name, or an address with a zone. */
    public static InetAddress host(String text) {
        return resolve(text, "is neither an IP address nor a known host");
    }

    private static InetAddress resolve(String text, String problem) {
        String host = withoutBrackets(text);
        if (host.isBlank()) {
            throw new MalformedException(problem); // the JDK would take it for the loopback address
        }
        try {
            // In brackets, a wrong IPv6 address is not looked up as a name.
            return InetAddress.getAllByName(host.contains(":") ? "[" + host + "]" : host)[0];
        } catch (UnknownHostException e) {
            throw new MalformedException(problem);
        }
    }

    private static String withoutBrackets(String text) {
        return text.replaceFirst("^\\[(.*)]$", "$1");
    }

    private static Matcher match(Pattern pattern, String text, String kind) {
        Matcher matcher = pattern.matcher(text.toLowerCase(Locale.ROOT));
        if (!matcher.matches()) {
            throw new MalformedException("is not " + kind);
        }
        return matcher;
    }

    private static BigInteger whole(Matcher number) {
        String hex = number.group("hex");
        BigInteger digits = hex != null ? new BigInteger(hex, 16) : new BigInteger(number.group("decimal"));
        String multiple = number.group("multiple");
        return multiple == null ? digits : digits.shiftLeft(10 * (1 + "kmgt".indexOf(multiple)));
    }
}
