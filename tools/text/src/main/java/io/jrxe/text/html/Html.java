package io.jrxe.text.html;

import io.jrxe.text.Words;

/** Builds markup in which every value is escaped, so that only the literals of the calling code can be tags. */
public final class Html {
    private final StringBuilder out = new StringBuilder();

    /** Appends a template, with each {@code {}} replaced by the next value as text. */
    public Html add(String template, Object... values) {
        int from = 0;
        for (Object value : values) {
            int at = template.indexOf("{}", from);
            out.append(template, from, at);
            escape(String.valueOf(value));
            from = at + 2;
        }
        out.append(template, from, template.length());
        return this;
    }

    public Html add(Html markup) {
        out.append(markup.out);
        return this;
    }

    private void escape(String text) {
        for (char c : Words.printable(text).toCharArray()) {
            switch (c) {
                case '&' -> out.append("&amp;");
                case '<' -> out.append("&lt;");
                case '>' -> out.append("&gt;");
                case '"' -> out.append("&quot;");
                case '\'' -> out.append("&#39;");
                default -> out.append(c);
            }
        }
    }

    @Override
    public String toString() {
        return out.toString();
    }
}
