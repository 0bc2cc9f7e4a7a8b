package io.jrxe.analyzer.compare;

import io.jrxe.analyzer.summary.Report;
import java.util.List;
import java.util.function.DoubleFunction;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One thing that two captures can differ in: a setting, which must be equal, or a measure, which may vary a little. */
record Topic(String name, Function<Report, @Nullable Reading> reader) {
    /** Two runs of one workload seldom differ by this much. */
    private static final double NOTABLE_RATIO = 1.5;

    private static final int MAX_LISTED = 8;

    /** A setting has its values, and a measure has its amount. */
    record Reading(String text, List<?> values, double amount) {}

    /** The values that the capture's connections have, of which there are none if it does not show the setting. */
    static <T extends Comparable<T>> Topic setting(String name, Function<Report, Stream<T>> values) {
        return new Topic(name, report -> {
            List<T> distinct = values.apply(report).distinct().sorted().toList();
            String text =
                    distinct.stream().limit(MAX_LISTED).map(String::valueOf).collect(Collectors.joining(", "));
            return distinct.isEmpty()
                    ? null
                    : new Reading(distinct.size() > MAX_LISTED ? text + ", ..." : text, distinct, 0);
        });
    }

    /** The amount is NaN if the capture does not show it. */
    static Topic measure(String name, ToDoubleFunction<Report> amount, DoubleFunction<String> text) {
        return new Topic(name, report -> {
            double value = amount.applyAsDouble(report);
            return Double.isNaN(value) ? null : new Reading(text.apply(value), List.of(), value);
        });
    }

    @Nullable
    Reading read(Report report) {
        return reader.apply(report);
    }

    boolean differs(Reading one, Reading other) {
        return !one.values.equals(other.values)
                || Math.max(one.amount, other.amount) > NOTABLE_RATIO * Math.min(one.amount, other.amount);
    }
}
