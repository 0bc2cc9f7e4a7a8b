package io.jrxe.bench.report;

import io.jrxe.bench.worker.Sample;
import java.math.BigDecimal;
import java.math.MathContext;

/** How a figure is shown. */
public enum Unit {
    GIGABITS(" Gbit/s", 1),
    MILLIONS_A_SECOND(" M/s", 1e-6),
    NANOSECONDS(" ns", 1),
    MICROSECONDS(" us", 1),
    MILLISECONDS(" ms", 1),
    BYTES(" B", 1),
    KIBIBYTES(" KiB", 1 / 1024.0),
    MEBIBYTES(" MiB", 1.0 / (1 << 20)),
    PERCENT("%", 100),
    TIMES(" x", 1);

    private static final MathContext THREE_DIGITS = new MathContext(3);

    private final String symbol;
    private final double scale;

    Unit(String symbol, double scale) {
        this.symbol = symbol;
        this.scale = scale;
    }

    String show(double value) {
        return digits(value) + symbol;
    }

    /** The median, and the range if there is one. */
    String show(Sample sample) {
        String lowest = digits(sample.lowest());
        String highest = digits(sample.highest());
        return show(sample.median()) + (lowest.equals(highest) ? "" : " (" + lowest + " to " + highest + ")");
    }

    private String digits(double value) {
        return threeDigits(value * scale);
    }

    static String threeDigits(double value) {
        return BigDecimal.valueOf(value)
                .round(THREE_DIGITS)
                .stripTrailingZeros()
                .toPlainString();
    }
}
