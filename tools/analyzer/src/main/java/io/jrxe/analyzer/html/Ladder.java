package io.jrxe.analyzer.html;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** A ladder diagram in SVG: two ends, and time running down between them. */
public final class Ladder {
    private static final int WIDTH = 900;
    private static final int LEFT = 210;
    private static final int RIGHT = 730;
    private static final int MIDDLE = (LEFT + RIGHT) / 2;
    private static final int ROW_HEIGHT = 28;

    public sealed interface Row {}

    /** Words across the ladder, for a silence or for packets left out. */
    public record Remark(String text) implements Row {}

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

    public static Html render(String leftName, String rightName, List<Row> rows) {
        int height = ROW_HEIGHT * rows.size() + 10;
        Html svg = new Html()
                .add(
                        "<div class=\"ladder\"><div class=\"ends\"><span>{}</span><span>{}</span></div>",
                        leftName,
                        rightName)
                .add("<svg viewBox=\"0 0 {} {}\" role=\"group\" aria-label=\"Ladder diagram\">", WIDTH, height)
                .add("<path class=\"rail\" d=\"M{} 0V{}M{} 0V{}\"/>\n", LEFT, height, RIGHT, height);
        int top = 0;
        for (Row row : rows) {
            if (row instanceof Arrow arrow) {
                draw(svg, arrow, top);
            } else if (row instanceof Remark remark) {
                svg.add("<text class=\"remark\" x=\"{}\" y=\"{}\">{}</text>\n", MIDDLE, top + 19, remark.text);
            }
            top += ROW_HEIGHT;
        }
        return svg.add("</svg></div>");
    }

    public static Html legend() {
        Html legend = new Html().add("<p class=\"legend\">");
        for (Style style : Style.values()) {
            String name = style.name().toLowerCase(Locale.ROOT);
            legend.add("<span class=\"{}\">{}</span>", name, style == Style.NAK ? "NAK" : name);
        }
        return legend.add("<span class=\"cross\">lost</span></p>");
    }

    private static void draw(Html svg, Arrow arrow, int top) {
        int from = arrow.rightward ? LEFT : RIGHT;
        int sign = arrow.rightward ? 1 : -1;
        int to = arrow.lost ? MIDDLE + sign * 170 : LEFT + RIGHT - from;
        svg.add(
                        "<g id=\"{}\" class=\"arrow {}{}\" tabindex=\"0\" transform=\"translate(0 {})\">",
                        arrow.id,
                        arrow.style.name().toLowerCase(Locale.ROOT),
                        arrow.lost ? " lost" : "",
                        top)
                .add(
                        "<rect width=\"{}\" height=\"{}\"/><path class=\"shaft\" d=\"M{} 21H{}\"/>",
                        WIDTH,
                        ROW_HEIGHT,
                        from,
                        to);
        if (arrow.lost) {
            svg.add("<path class=\"cross\" d=\"M{} 15l12 12m0 -12l-12 12\"/>", to - 6);
        } else {
            svg.add("<path class=\"head\" d=\"M{} 21l{} -4v8z\"/>", to, -9 * sign);
        }
        svg.add(
                "<text class=\"label\" x=\"{}\" y=\"16\">{}</text><text class=\"margin\" x=\"{}\" y=\"24\">{}</text>",
                MIDDLE,
                arrow.label,
                LEFT - 10,
                arrow.margin);
        if (!arrow.note.isEmpty()) {
            svg.add("<text class=\"aside\" x=\"{}\" y=\"24\">{}</text>", RIGHT + 10, arrow.note);
        }

        svg.add(
                "<desc>{}</desc></g>\n",
                arrow.fields.entrySet().stream()
                        .map(field -> field.getKey() + "=" + field.getValue().replace('|', '/'))
                        .collect(Collectors.joining("|")));
    }
}
