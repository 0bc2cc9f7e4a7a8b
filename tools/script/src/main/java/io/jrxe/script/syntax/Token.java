package io.jrxe.script.syntax;

import io.jrxe.text.Spelling;
import java.util.Collection;
import java.util.Locale;

/** A word and its place. Line 0 is for a word from outside the script. */
public record Token(String source, int line, int column, String text) {
    private static final int LONGEST_QUOTE = 40;

    /** The form in which words are compared. */
    public String word() {
        return text.toLowerCase(Locale.ROOT);
    }

    Token part(int from, int to) {
        return new Token(source, line, column + from, text.substring(from, to));
    }

    Token from(int index) {
        return part(index, text.length());
    }

    /** The place where a missing word would stand. */
    Token after() {
        return new Token(source, line, column + text.length() + 1, "");
    }

    String quoted() {
        return "'" + (text.length() > LONGEST_QUOTE ? text.substring(0, LONGEST_QUOTE) + "..." : text) + "'";
    }

    SyntaxException error(String problem) {
        return new SyntaxException(source, line, column, problem);
    }

    /** An error that offers the likely word. */
    SyntaxException isNot(String what, Collection<String> choices) {
        return error(quoted() + " is not " + what + Spelling.hint(text, choices));
    }
}
