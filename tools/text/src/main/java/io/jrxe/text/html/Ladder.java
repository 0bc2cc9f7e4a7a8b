package io.jrxe.text.html;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** A ladder diagram: two ends, and time running down between them. Its text wraps, so it fits any width. */
public final class Ladder {
    public sealed interface Row {}

    /** Words across the ladder, for a silence or for packets left out. */
    public record Remark(String text) implements Row {}

    /** A paragraph that interrupts the ladder. */
    public record Prose(String text, boolean alarming) implements Row {}

    /** Something that happened at one end. */
    public record Note(boolean atLeft, String text, String margin, Tone tone) implements Row {}

    public enum Tone {
        /** What a program asked for. */
        CALL,
        /** What a program was told. */
        RESULT,
        TROUBLE,
        /** What went on inside a device. */
        INNER
    }

    /**
     * One packet.
     *
     * @param id unique on the page
     * @param margin stands to the left, such as a time
     * @param note stands to the right
     * @param lost whether the arrow stops half way
     * @param fields shown when the arrow is clicked
     */
    public record Arrow(
            String id,
            boolean rightward,
            String label,
            String margin,
            String note,
            Style style,
            boolean lost,
            Map<String, String> fields)
            implements Row {}

    public enum Style {
        REQUEST,
        RESPONSE,
        RESEND,
        NAK,
        CONTROL,
        /** A packet that was not seen, and must have existed. */
        INFERRED
    }

    private Ladder() {}

    /** Each row becomes one element of the class "row". */
    public static Html render(String leftName, String rightName, List<Row> rows) {
        Html html = new Html()
                .add("<div class=\"ladder\" role=\"group\" aria-label=\"Ladder diagram\">")
                .add("<div class=\"ends\"><span>{}</span><span>{}</span></div>\n", leftName, rightName);
        for (Row row : rows) {
            if (row instanceof Arrow arrow) {
                draw(html, arrow, arrow.rightward ? rightName : leftName);
            } else if (row instanceof Note note) {
                html.add(
                                "<div class=\"row note {} {}\"><span class=\"margin\">{}</span>",
                                lower(note.tone),
                                note.atLeft ? "left" : "right",
                                note.margin)
                        .add(
                                "<span class=\"lane\"><span class=\"unseen\">at {}: </span><span class=\"text\">{}</span></span></div>\n",
                                note.atLeft ? leftName : rightName,
                                note.text);
            } else if (row instanceof Remark remark) {
                html.add("<div class=\"row\"><span class=\"lane remark\">{}</span></div>\n", remark.text);
            } else if (row instanceof Prose prose) {
                html.add("<p class=\"row prose{}\">{}</p>\n", prose.alarming ? " alarming" : "", prose.text);
            }
        }
        return html.add("</div>");
    }

    public static Html legend() {
        return legend(List.of(Style.values()));
    }

    public static Html legend(List<Style> styles) {
        Html legend = new Html().add("<p class=\"legend\">");
        for (Style style : styles) {
            legend.add("<span class=\"{}\">{}</span> ", lower(style), style == Style.NAK ? "NAK" : lower(style));
        }
        return legend.add("<span class=\"cross\">lost</span></p>");
    }

    private static void draw(Html html, Arrow arrow, String receiver) {
        html.add(
                "<div id=\"{}\" class=\"row arrow {} {}{}\"",
                arrow.id,
                lower(arrow.style),
                arrow.rightward ? "rightward" : "leftward",
                arrow.lost ? " lost" : "");
        if (!arrow.fields.isEmpty()) {
            html.add(
                    " tabindex=\"0\" data-fields=\"{}\"",
                    arrow.fields.entrySet().stream()
                            .map(field ->
                                    field.getKey() + "=" + field.getValue().replace('|', '/'))
                            .collect(Collectors.joining("|")));
        }
        html.add(
                        "><span class=\"margin\">{}</span><span class=\"lane\"><span class=\"unseen\">{}to {}: </span>",
                        arrow.margin,
                        arrow.lost ? "lost on its way " : "",
                        receiver)
                .add("<span class=\"label\">{}</span><span class=\"shaft\"></span></span>", arrow.label);
        if (!arrow.note.isEmpty()) {
            html.add("<span class=\"aside\">{}</span>", arrow.note);
        }
        html.add("</div>\n");
    }

    private static String lower(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }
}
