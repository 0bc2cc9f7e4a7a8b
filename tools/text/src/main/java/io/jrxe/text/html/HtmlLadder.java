package io.jrxe.text.html;

import io.jrxe.wire.ladder.Row;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Draws a ladder of two or more hosts on a page. Its text wraps, so it fits any width. */
public final class HtmlLadder {
    private final List<String> hosts;
    private final int lanes;
    private final Html html = new Html();

    private HtmlLadder(List<String> hosts) {
        this.hosts = hosts;
        lanes = hosts.size() - 1;
    }

    /** Each row becomes one element of the class "row". */
    public static Html render(List<String> hosts, List<Row> rows) {
        HtmlLadder ladder = new HtmlLadder(hosts);
        ladder.begin();
        rows.forEach(ladder::draw);
        return ladder.html.add("</div>");
    }

    public static Html legend(List<Row.Style> styles) {
        Html legend = new Html().add("<p class=\"legend\">");
        for (Row.Style style : styles) {
            legend.add("<span class=\"{}\">{}</span> ", lower(style), style == Row.Style.NAK ? "NAK" : lower(style));
        }
        return legend.add("<span class=\"cross\">lost</span></p>");
    }

    private void begin() {
        html.add("<div class=\"ladder\" style=\"--lanes:{}\" role=\"group\" aria-label=\"Ladder diagram\">", lanes);
        html.add("<div class=\"ends\">");
        hosts.forEach(host -> html.add("<span>{}</span>", host));
        html.add("</div>\n");
    }

    private void draw(Row row) {
        if (row instanceof Row.Arrow arrow) {
            arrow(arrow);
        } else if (row instanceof Row.Note note) {
            note(note);
        } else if (row instanceof Row.Remark remark) {
            html.add("<div class=\"row\"><span class=\"lane remark\">{}</span></div>\n", remark.text());
        } else if (row instanceof Row.Prose prose) {
            html.add("<p class=\"row prose{}\">{}</p>\n", prose.alarming() ? " alarming" : "", prose.text());
        }
    }

    /** A note stands to the right of its host's rail, unless that is the last one. */
    private void note(Row.Note note) {
        int lane = Math.min(note.host(), lanes - 1);
        html.add("<div class=\"row note {} {}\">", lower(note.tone()), lane == note.host() ? "left" : "right");
        beginLane(note, lane, lane + 1, "at " + hosts.get(note.host()));
        html.add("<span class=\"text\">{}</span></span></div>\n", note.text());
    }

    private void arrow(Row.Arrow arrow) {
        html.add(
                "<div id=\"{}\" class=\"row arrow {} {}{}\"",
                arrow.id(),
                lower(arrow.style()),
                arrow.isRightward() ? "rightward" : "leftward",
                arrow.lost() ? " lost" : "");
        if (!arrow.fields().isEmpty()) {
            html.add(
                    " tabindex=\"0\" data-fields=\"{}\"",
                    arrow.fields().entrySet().stream()
                            .map(field ->
                                    field.getKey() + "=" + field.getValue().replace('|', '/'))
                            .collect(Collectors.joining("|")));
        }
        html.add(">");
        String way = (lanes > 1 ? "from " + hosts.get(arrow.from()) + " " : "") + "to " + hosts.get(arrow.to());
        beginLane(
                arrow,
                Math.min(arrow.from(), arrow.to()),
                Math.max(arrow.from(), arrow.to()),
                (arrow.lost() ? "lost on its way " : "") + way);
        html.add("<span class=\"label\">{}</span><span class=\"shaft\"></span></span>", arrow.label());
        if (!arrow.aside().isEmpty()) {
            html.add("<span class=\"aside\">{}</span>", arrow.aside());
        }
        html.add("</div>\n");
    }

    /** What follows lies between two hosts' rails. A screen reader hears the place in words. */
    private void beginLane(Row row, int leftHost, int rightHost, String place) {
        html.add("<span class=\"margin\">{}</span><span class=\"lane\"", row.margin());
        if (rightHost - leftHost < lanes) {
            html.add(" style=\"--before:{};--after:{}\"", leftHost, lanes - rightHost);
        }
        html.add("><span class=\"unseen\">{}: </span>", place);
    }

    private static String lower(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }
}
