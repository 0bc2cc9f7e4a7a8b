package io.jrxe.engine.inject;

import io.jrxe.engine.fault.FaultRule;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Numbers, times and addresses as a rule's text gives them. Whatever {@link #format} writes can be read back. */
final class RuleValues {
    private static final String DECIMAL = "(\\d{1,20}(?:\\.\\d{1,400})?|\\.\\d{1,400})";
    private static final Pattern DURATION = Pattern.compile(DECIMAL + "(ns|us|ms|s)");
    private static final Pattern RATE = Pattern.compile("(" + DECIMAL + "(?:[eE]-\\d{1,2})?)(%?)");
    private static final Pattern SIZE = Pattern.compile("(?i)(\\d{1,18})([kmgt])(?:ib?|b)?");
    private static final Pattern IPV4 = Pattern.compile("((25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)(\\.(?!$)|$)){4}");
    private static final Pattern IPV6 = Pattern.compile("[\\p{XDigit}]*:[\\p{XDigit}:.]+");
    private static final List<String> UNITS = List.of("ns", "us", "ms", "s");

    private RuleValues() {}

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

    static long number(String name, String word) {
        if (word.matches("\\d{1,40}")) {
            return fit(name, word, new BigInteger(word));
        }
        if (word.matches("0[xX]\\p{XDigit}{1,40}")) {
            return fit(name, word, new BigInteger(word.substring(2), 16));
        }
        throw new IllegalArgumentException(name + "=" + word + " is not a whole number, such as 12 or 0x0c");
    }

    /** A number, perhaps with a suffix such as k or MiB. Every suffix is a power of 1024. */
    static long size(String name, String word) {
        Matcher match = SIZE.matcher(word);
        if (!match.matches()) {
            return number(name, word);
        }
        int power = 1 + "kmgt".indexOf(match.group(2).toLowerCase(Locale.ROOT));
        return fit(name, word, new BigInteger(match.group(1)).shiftLeft(10 * power));
    }

    static double rate(String word) {
        Matcher match = RATE.matcher(word);
        if (!match.matches()) {
            throw new IllegalArgumentException("rate=" + word + " is not a probability, such as 0.05 or 5%");
        }
        return new BigDecimal(match.group(1))
                .movePointLeft(match.group(3).isEmpty() ? 0 : 2)
                .doubleValue();
    }

    static Duration duration(Key key, String word) {
        if (word.equals("0")) {
            return Duration.ZERO;
        }
        // The micro sign, and the Greek letter that looks the same.
        Matcher match = DURATION.matcher(word.toLowerCase(Locale.ROOT).replaceAll("[\u00b5\u03bc]", "u"));
        if (!match.matches()) {
            throw new IllegalArgumentException(
                    key + "=" + word + " is not a time with a unit, such as 50us, 3ms or 2s");
        }
        BigDecimal nanos = new BigDecimal(match.group(1)).movePointRight(3 * UNITS.indexOf(match.group(2)));
        return Duration.ofNanos(nanos.min(BigDecimal.valueOf(Long.MAX_VALUE)).longValue());
    }

    /** Only literals, so that reading a rule never asks a name server. */
    static InetAddress address(String word) {
        String problem = "peer=" + word + " is not an IP address";
        String literal = word.replaceFirst("^\\[(.*)]$", "$1");
        boolean ipv6 = IPV6.matcher(literal).matches();
        if (!ipv6 && !IPV4.matcher(literal).matches()) {
            throw new IllegalArgumentException(problem);
        }
        try {
            return InetAddress.getAllByName(ipv6 ? "[" + literal + "]" : literal)[0];
        } catch (UnknownHostException e) {
            throw new IllegalArgumentException(problem, e);
        }
    }

    private static long fit(String name, String word, BigInteger value) {
        if (value.bitLength() >= Long.SIZE) {
            throw new IllegalArgumentException(name + "=" + word + " is above " + Long.MAX_VALUE);
        }
        return value.longValue();
    }
}
