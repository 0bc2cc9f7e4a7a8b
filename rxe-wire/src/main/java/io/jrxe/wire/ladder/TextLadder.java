package io.jrxe.wire.ladder;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;

/**
 * Draws the rows of a ladder in ASCII. Each of the two or more hosts has a rail, and a lane lies between two rails.
 *
 * @param marginWidth the columns at whose right end a margin stands
 * @param gap the columns between those and the first rail
 */
public record TextLadder(List<String> hosts, int marginWidth, int gap, int laneWidth, Fitter fitter) {
    /** Two dashes, a space on each side of the label, and at least one dash more. */
    private static final int AROUND_LABEL = 5;

    /** One space at the note's own rail and two at the other, so that it shows which rail is its own. */
    private static final int AROUND_NOTE = 3;

    /** Wraps or cuts a text, and makes it safe for a terminal. */
    public interface Fitter {
        /** At least one line, and none wider than this. */
        List<String> fit(String text, int width);
    }

    /** A time as it stands in a margin. */
    public static String microseconds(long nanos) {
        return BigDecimal.valueOf(nanos, 3).toPlainString();
    }

    /** The line with the hosts' names. The caption stands above the margins. */
    public String heading(String caption) {
        StringBuilder names = rails(' ');
        for (int host = 0; host < hosts.size(); host++) {
            String name = fitter.fit(hosts.get(host), laneWidth / 2).get(0);
            put(names, isLast(host) ? names.length() - name.length() : rail(host), name);
        }
        return line(caption, names);
    }

    public List<String> lines(Row row) {
        if (row instanceof Row.Arrow arrow) {
            return arrow(arrow);
        }
        if (row instanceof Row.Note note) {
            return note(note.host(), fitter.fit(note.text(), laneWidth - AROUND_NOTE), note.margin());
        }
        if (row instanceof Row.Prose prose) {
            return fitter.fit((prose.alarming() ? "FAILED. " : "") + prose.text(), marginWidth + gap + width());
        }
        return fitter.fit(((Row.Remark) row).text(), width() - 2).stream()
                .map(text -> line("", put(rails(':'), (width() - text.length()) / 2, text)))
                .toList();
    }

    /** An arrow passes over the rails between its ends. What does not fit on it goes below, at its sender. */
    private List<String> arrow(Row.Arrow arrow) {
        int start = rail(Math.min(arrow.from(), arrow.to())) + 1;
        int length = rail(Math.max(arrow.from(), arrow.to())) - start;
        String head = arrow.isRightward() ? (arrow.lost() ? "X lost " : ">") : (arrow.lost() ? " lost X" : "<");
        String text = arrow.label() + (arrow.style() == Row.Style.RESEND ? " (again)" : "");
        List<String> parts = fitter.fit(text, length - head.length() - AROUND_LABEL);
        String label = " " + parts.get(0) + " ";
        String shaft = "-".repeat(length - head.length() - label.length() - 2);
        String drawn = arrow.isRightward() ? "--" + label + shaft + head : head + shaft + label + "--";
        List<String> lines = new ArrayList<>(List.of(line(arrow.margin(), put(rails('|'), start, drawn))));
        for (String rest : parts.subList(1, parts.size())) {
            lines.addAll(note(arrow.from(), fitter.fit(rest, laneWidth - AROUND_NOTE), ""));
        }
        return lines;
    }

    /** A note stands to the right of its rail, unless that is the last one. */
    private List<String> note(int host, List<String> parts, String margin) {
        List<String> lines = new ArrayList<>();
        for (String part : parts) {
            int start = isLast(host) ? rail(host) - 1 - part.length() : rail(host) + 2;
            lines.add(line(lines.isEmpty() ? margin : "", put(rails('|'), start, part)));
        }
        return lines;
    }

    private String line(String margin, StringBuilder ladder) {
        return " ".repeat(Math.max(0, marginWidth - margin.length())) + margin + " ".repeat(gap) + ladder;
    }

    private StringBuilder rails(char rail) {
        return new StringBuilder((rail + " ".repeat(laneWidth)).repeat(hosts.size() - 1)).append(rail);
    }

    private static StringBuilder put(StringBuilder ladder, int column, String text) {
        return ladder.replace(column, column + text.length(), text);
    }

    private int rail(int host) {
        return host * (laneWidth + 1);
    }

    private int width() {
        return rail(hosts.size() - 1) + 1;
    }

    private boolean isLast(int host) {
        return host == hosts.size() - 1;
    }
}
