package io.jrxe.text;

import io.jrxe.wire.Timeouts;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.StringJoiner;

/** Counts, times and rates in prose. */
public final class Words {
    private static final MathContext THREE_DIGITS = new MathContext(3);

    private Words() {}

    /** "1 frame", "2 frames". */
    public static String count(long count, String noun) {
        return count + " " + noun + (count == 1 ? "" : "s");
    }

    /** "once", "twice", "3 times". */
    public static String times(long count) {
        return count == 1 ? "once" : count == 2 ? "twice" : count + " times";
    }

    /** A measured time, to three digits. */
    public static String time(long nanos) {
        return Timeouts.describe(
                BigDecimal.valueOf(Math.max(0, nanos)).round(THREE_DIGITS).longValue());
    }

    /** Nanoseconds as seconds, exactly. */
    public static String seconds(long nanos) {
        return BigDecimal.valueOf(nanos, 9).toPlainString();
    }

    public static String rate(double bitsPerSecond) {
        String[] units = {"bit/s", "kbit/s", "Mbit/s", "Gbit/s"};
        int unit = 0;
        double value = bitsPerSecond;
        for (; value >= 1000 && unit < units.length - 1; value /= 1000) {
            unit++;
        }
        return BigDecimal.valueOf(value).round(THREE_DIGITS).toPlainString() + " " + units[unit];
    }

    public static String hex(long value) {
        return "0x" + Long.toHexString(value);
    }

    /** The numbers with commas between, and runs of three or more as ranges. */
    public static String list(List<? extends Number> numbers) {
        StringJoiner text = new StringJoiner(", ");
        int from = 0;
        while (from < numbers.size()) {
            int to = from;
            while (to + 1 < numbers.size()
                    && numbers.get(to + 1).longValue() == numbers.get(to).longValue() + 1) {
                to++;
            }
            boolean range = to - from >= 2;
            text.add(numbers.get(from) + (range ? "-" + numbers.get(to) : ""));
            from = range ? to + 1 : from + 1;
        }
        return text.toString();
    }

    /** The text with everything that could steer a terminal or reorder a line spelled out. */
    public static String printable(String text) {
        StringBuilder out = new StringBuilder();
        text.codePoints().forEach(point -> {
            switch (Character.getType(point)) {
                case Character.CONTROL, Character.FORMAT, Character.LINE_SEPARATOR, Character.PARAGRAPH_SEPARATOR ->
                    out.append(String.format("\\u%04x", point));
                default -> out.appendCodePoint(point);
            }
        });
        return out.toString();
    }
}
