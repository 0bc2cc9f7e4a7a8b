package io.jrxe.bench.worker;

import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A program's figures, in the form of {@code jrxe perf --json}. */
public final class ResultLine {
    private static final String START = "{\"event\":\"result\"";
    private static final Pattern NUMBER = Pattern.compile("\"(\\w+)\":(-?\\d[\\d.]*(?:[eE][-+]?\\d+)?)[,}]");

    private ResultLine() {}

    public static void print(Map<String, Double> figures) {
        System.out.println(format(figures));
    }

    static String format(Map<String, Double> figures) {
        return figures.entrySet().stream()
                .map(figure -> ",\"" + figure.getKey() + "\":" + figure.getValue())
                .collect(Collectors.joining("", START, "}"));
    }

    /** The numbers of the result lines in this output. The JVM may have printed other lines. */
    public static Map<String, Double> parse(String output) {
        Map<String, Double> figures = new HashMap<>();
        output.lines().filter(line -> line.startsWith(START)).forEach(line -> {
            for (Matcher field = NUMBER.matcher(line); field.find(); ) {
                figures.put(field.group(1), Double.valueOf(field.group(2)));
            }
        });
        return figures;
    }
}
