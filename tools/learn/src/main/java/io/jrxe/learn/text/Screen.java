package io.jrxe.learn.text;

import io.jrxe.text.Words;
import java.util.ArrayList;
import java.util.List;

/** Lines that fit a terminal of 80 columns, and cannot steer it. */
final class Screen {
    /** Some terminals wrap a line that fills the last column. */
    static final int WIDTH = 79;

    private final StringBuilder out = new StringBuilder();
    private boolean afterGap = true;

    /** Breaks at spaces, and inside a word only if that is longer than a line. */
    static List<String> wrap(String text, int width) {
        List<String> lines = new ArrayList<>();
        String plain = Words.printable(text).strip();
        int start = 0;
        while (plain.length() - start > width) {
            int end = start + plain.substring(start, start + width + 1).lastIndexOf(' ');
            if (end <= start) {
                end = start + width - (Character.isLowSurrogate(plain.charAt(start + width)) ? 1 : 0);
            }
            lines.add(plain.substring(start, end).stripTrailing());
            start = end;
            while (plain.charAt(start) == ' ') {
                start++;
            }
        }
        lines.add(plain.substring(start));
        return lines;
    }

    /** The caller has made sure that it fits. */
    Screen line(String text) {
        out.append(text.stripTrailing()).append('\n');
        afterGap = false;
        return this;
    }

    Screen lines(List<String> lines) {
        lines.forEach(this::line);
        return this;
    }

    Screen gap() {
        out.append(afterGap ? "" : "\n");
        afterGap = true;
        return this;
    }

    Screen indented(int indent, String text) {
        wrap(text, WIDTH - indent).forEach(line -> line(" ".repeat(indent) + line));
        return this;
    }

    /** One that is too long goes on at each flag, so that it can still be pasted into a shell. */
    Screen command(String text) {
        String indent = " ".repeat(4);
        boolean fits = indent.length() + text.length() <= WIDTH;
        return line(indent + (fits ? text : text.replace(" --", " \\\n" + indent + indent + "--")));
    }

    Screen item(String text) {
        List<String> lines = wrap(text, WIDTH - 4);
        line("  - " + lines.get(0));
        lines.stream().skip(1).forEach(rest -> line("    " + rest));
        return this;
    }

    Screen paragraph(String text) {
        return gap().indented(0, text).gap();
    }

    Screen paragraphs(List<String> texts) {
        texts.forEach(this::paragraph);
        return this;
    }

    Screen heading(String text, char rule) {
        int width = Math.min(WIDTH, Words.printable(text).length());
        return gap().indented(0, text).line(String.valueOf(rule).repeat(width));
    }

    @Override
    public String toString() {
        return out.toString().stripTrailing() + "\n";
    }
}
