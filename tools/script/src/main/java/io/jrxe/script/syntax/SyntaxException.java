package io.jrxe.script.syntax;

import io.jrxe.text.Words;

/** A script that cannot be read. The message is one line, and starts with the place. */
public final class SyntaxException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final String source;
    private final int line;
    private final int column;
    private final String problem;

    SyntaxException(String source, int line, int column, String problem) {
        super(Words.printable(source + (line == 0 ? "" : ":" + line + ":" + column) + ": " + problem));
        this.source = source;
        this.line = line;
        this.column = column;
        this.problem = Words.printable(problem);
    }

    public String source() {
        return source;
    }

    /** From 1, or 0 if the fault is not in a line of the script. */
    public int line() {
        return line;
    }

    /** From 1, in characters. */
    public int column() {
        return column;
    }

    public String problem() {
        return problem;
    }
}
