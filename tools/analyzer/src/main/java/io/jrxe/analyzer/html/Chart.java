package io.jrxe.analyzer.html;

import io.jrxe.text.Words;
import io.jrxe.text.html.Html;
import io.jrxe.wire.Psn;
import io.jrxe.wire.ladder.Row;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.function.LongFunction;

/** A small SVG chart of series against time. */
final class Chart {
    private static final int LEFT = 70;
    private static final int RIGHT = 430;
    private static final int TOP = 12;
    private static final int BOTTOM = 150;

    private final LongSummaryStatistics times = new LongSummaryStatistics();
    private final LongSummaryStatistics values = new LongSummaryStatistics();
    private final Html svg = new Html();

    private Chart(Collection<Series> all) {
        for (Series series : all) {
            for (int i = 0; i < series.size(); i++) {
                times.accept(series.time(i));
                values.accept(series.value(i));
            }
        }
    }

    /** Sequence numbers as dots, in the colours of the ladder's styles. */
    static Html ofPsns(String title, Map<Row.Style, Series> byStyle) {
        Chart chart = new Chart(byStyle.values());
        byStyle.forEach((style, series) -> {
            StringBuilder path = new StringBuilder();
            for (int i = 0; i < series.size(); i++) {
                path.append('M')
                        .append(chart.x(series.time(i)))
                        .append(' ')
                        .append(chart.y(series.value(i)))
                        .append("h0");
            }
            chart.svg.add("<path class=\"dots {}\" d=\"{}\"/>", style.name().toLowerCase(Locale.ROOT), path);
        });
        return chart.finish(title, Psn::of);
    }

    /** A count as steps, and its limit unless that is negative. */
    static Html ofCount(String title, Series series, int limit) {
        Chart chart = new Chart(List.of(series));
        chart.values.accept(0);
        chart.values.accept(Math.max(0, limit));
        StringBuilder path = new StringBuilder("M" + LEFT + " " + BOTTOM);
        for (int i = 0; i < series.size(); i++) {
            path.append('H').append(chart.x(series.time(i))).append('V').append(chart.y(series.value(i)));
        }
        chart.svg.add("<path class=\"steps\" d=\"{}\"/>", path);
        if (limit >= 0) {
            chart.svg.add("<path class=\"limit\" d=\"M{} {}H{}\"/>", LEFT, chart.y(limit), RIGHT);
        }
        return chart.finish(title + (limit >= 0 ? " (dashed: negotiated)" : ""), value -> value);
    }

    private Html finish(String title, LongFunction<Object> label) {
        return new Html()
                .add(
                        "<figure class=\"chart\"><figcaption>{}</figcaption><svg viewBox=\"0 0 440 175\" role=\"img\" aria-label=\"{}\">",
                        title,
                        title)
                .add("<path class=\"axis\" d=\"M{} {}V{}H{}\"/>", LEFT - 5, TOP, BOTTOM + 5, RIGHT)
                .add(
                        "<text x=\"{}\" y=\"{}\" text-anchor=\"end\">{}</text>",
                        LEFT - 9,
                        TOP + 4,
                        label.apply(values.getMax()))
                .add(
                        "<text x=\"{}\" y=\"{}\" text-anchor=\"end\">{}</text>",
                        LEFT - 9,
                        BOTTOM + 4,
                        label.apply(values.getMin()))
                .add("<text x=\"{}\" y=\"170\">{}</text>", LEFT - 5, Words.time(times.getMin()))
                .add(
                        "<text x=\"{}\" y=\"170\" text-anchor=\"end\">+{}</text>",
                        RIGHT,
                        Words.time(times.getMax() - times.getMin()))
                .add(svg)
                .add("</svg></figure>");
    }

    private long x(long nanos) {
        return LEFT + scale(nanos, times, RIGHT - LEFT);
    }

    private long y(long value) {
        return BOTTOM - scale(value, values, BOTTOM - TOP);
    }

    private static long scale(long value, LongSummaryStatistics range, int length) {
        return Math.round(
                (double) (value - range.getMin()) / (double) Math.max(1, range.getMax() - range.getMin()) * length);
    }
}
