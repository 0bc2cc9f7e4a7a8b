package io.jrxe.script.syntax;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One line, cut into words and a comment. */
record SourceLine(List<Token> tokens, String text, @Nullable String comment) {
    static SourceLine read(String source, int number, String text) {
        List<Token> tokens = new ArrayList<>();
        Token whole = new Token(source, number, 1, text);
        int at = 0;
        while (at < text.length() && text.charAt(at) != '#') {
            if (isSpace(text.charAt(at))) {
                at++;
                continue;
            }
            // A title is prose, so it may hold a # or a lone quote. Before an arrow, the word is a sender's name.
            boolean prose = tokens.size() == 1 && tokens.get(0).word().equals("title") && arrowLength(text, at) == 0;
            int end = prose ? text.length() : endOfWord(whole, at);
            tokens.add(whole.part(at, end));
            at = end;
        }
        String comment = at == text.length() ? null : text.substring(at + 1).replace('\t', ' ');
        return new SourceLine(
                tokens,
                tokens.stream().map(token -> token.text().strip()).collect(Collectors.joining(" ")),
                comment == null ? null : comment.replaceFirst("^ ", "").stripTrailing());
    }

    static boolean isArrow(Token token) {
        return token.text().equals(">") || token.text().equals("->");
    }

    private static int endOfWord(Token line, int start) {
        String text = line.text();
        if (arrowLength(text, start) > 0) {
            return start + arrowLength(text, start);
        }
        int at = start;
        while (at < text.length()
                && !isSpace(text.charAt(at))
                && text.charAt(at) != '#'
                && arrowLength(text, at) == 0) {
            at = text.charAt(at) == '"' ? endOfString(line, at) : at + 1;
        }
        return at;
    }

    private static int endOfString(Token line, int quote) {
        String text = line.text();
        int at = quote + 1;
        while (at < text.length() && text.charAt(at) != '"') {
            at += text.charAt(at) == '\\' ? 2 : 1;
        }
        if (at >= text.length()) {
            throw line.from(quote).error("this quote is never closed");
        }
        return at + 1;
    }

    private static int arrowLength(String text, int at) {
        return text.charAt(at) == '>' ? 1 : text.startsWith("->", at) ? 2 : 0;
    }

    /** Text pasted from a web page has spaces that do not break, and joined files have marks in the middle. */
    private static boolean isSpace(char c) {
        return Character.isWhitespace(c) || Character.isSpaceChar(c) || c == '\ufeff' || c == '\u200b';
    }
}
