package io.jrxe.interop.run;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A command in a console block of the manual, and the output that is shown beneath it. */
record ShownCommand(String command, String output) {
    /** A command goes on after a backslash, and on lines that begin with the shell's second prompt. */
    private static final Pattern ENTRY =
            Pattern.compile("(?m)^\\$ ((?:.*\\\\\\n)*.*\\n(?:> .*\\n)*)((?:(?!\\$ ).*\\n)*)");

    static List<ShownCommand> in(String block) {
        if (!block.startsWith("$ ")) {
            throw new AssertionError("a console block must begin with a command: " + block);
        }
        return ENTRY.matcher(block)
                .results()
                .map(entry ->
                        new ShownCommand(entry.group(1).replace("\n> ", "\n").strip(), entry.group(2)))
                .toList();
    }

    /** Three dots stand for any text within a line, or for any lines if they stand alone. A tab is shown as a space. */
    boolean fits(String actual) {
        String pattern = output.lines().map(ShownCommand::pattern).collect(Collectors.joining());
        String lines = actual.lines()
                .map(line -> line.replace('\t', ' ').stripTrailing() + "\n")
                .collect(Collectors.joining());
        return lines.matches(pattern);
    }

    private static String pattern(String line) {
        return line.equals("...")
                ? "(?s:.*?)(?<![^\\n])"
                : Stream.of(line.split("\\.{3}", -1)).map(Pattern::quote).collect(Collectors.joining(".*", "", "\\n"));
    }
}
