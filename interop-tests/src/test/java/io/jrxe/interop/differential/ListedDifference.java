package io.jrxe.interop.differential;

import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A row of the docs' table of differences. In each cell, a star stands for any text. */
record ListedDifference(String observation, String profile, String linux, String jrxe) {
    private static final int CELLS = 5;

    /** A row that holds for both profiles counts as two. */
    static List<ListedDifference> allIn(String page) {
        return page.lines()
                .filter(line -> line.startsWith("| `"))
                .flatMap(line -> {
                    List<String> cells = cellsOf(line);
                    List<String> profiles =
                            cells.get(1).equals("both") ? List.of("linux", "strict") : List.of(cells.get(1));
                    return profiles.stream()
                            .map(profile -> new ListedDifference(cells.get(0), profile, cells.get(2), cells.get(3)));
                })
                .toList();
    }

    boolean covers(Difference difference) {
        return profile.equals(difference.profile())
                && matches(observation, difference.observation())
                && matches(linux, difference.linux())
                && matches(jrxe, difference.jrxe());
    }

    private static List<String> cellsOf(String line) {
        List<String> cells = Arrays.stream(line.substring(1).strip().split("(?<!\\\\)\\|"))
                .map(cell -> cell.replace("\\|", "|").replace("`", "").strip())
                .toList();
        if (cells.size() != CELLS || cells.contains("")) {
            throw new AssertionError("a row needs an observation, a profile, two values and a reason: " + line);
        }
        return cells;
    }

    private static boolean matches(String cell, String text) {
        return text.matches(
                Arrays.stream(cell.split("\\*", -1)).map(Pattern::quote).collect(Collectors.joining(".*")));
    }
}
