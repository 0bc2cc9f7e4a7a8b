package io.jrxe.text.html;

import java.util.Arrays;
import java.util.Locale;

/** Values against time, with axes, a legend, values under the pointer and zoom. It needs {@link Page#renderWithCharts}. */
public final class TimeChart {
    public enum Unit {
        COUNT,
        /** The values go on counting where the sequence number wraps, and are shown wrapped. */
        PSN,
        BYTES,
        BITS_PER_SECOND,
        PERCENT
    }

    public enum Shape {
        LINE,
        STEPS,
        DOTS,
        /** Dashed, in the colour of trouble. */
        LIMIT
    }

    private final String title;
    private final Unit unit;
    private final Html lines = new Html();
    private int height = 210;
    private long shadedNanos;

    public TimeChart(String title, Unit unit) {
        this.title = title;
        this.unit = unit;
    }

    public TimeChart height(int pixels) {
        height = pixels;
        return this;
    }

    /** Shades the time from zero on, as for a warm-up. */
    public TimeChart shadeUntil(long nanos) {
        shadedNanos = nanos;
        return this;
    }

    /**
     * Adds a line, whose times need be neither in order nor those of the other lines.
     *
     * @param key by which the page's script can emphasise it. If it is also a colour of the page, such as "resend", the
     *     line has that colour
     */
    public TimeChart add(String name, String key, Shape shape, long[] nanos, long[] values) {
        lines.add(
                "<template data-name=\"{}\" data-line=\"{}\" data-shape=\"{}\" data-nanos=\"{}\" data-values=\"{}\"></template>",
                name,
                key,
                lower(shape),
                array(nanos),
                array(values));
        return this;
    }

    public Html render() {
        return new Html()
                .add(
                        "<figure class=\"chart\" data-unit=\"{}\" data-height=\"{}\" data-shaded=\"{}\"><figcaption>{}</figcaption>",
                        lower(unit),
                        height,
                        shadedNanos,
                        title)
                .add(lines)
                .add("</figure>");
    }

    private static String array(long[] numbers) {
        return Arrays.toString(numbers).replace(" ", "");
    }

    private static String lower(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }
}
