package io.jrxe.learn.text;

import io.jrxe.learn.story.Moment;
import io.jrxe.learn.story.Story;
import io.jrxe.script.recording.Step;
import io.jrxe.text.Words;
import io.jrxe.text.html.Ladder;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.PacketText;
import java.util.List;

/** A story's ladder in ASCII, with its narration between the rows. */
final class TextLadder {
    private static final int MARGIN = 14;
    private static final int LANE = Screen.WIDTH - MARGIN - 3;
    private static final int MOST_MOMENTS = 400;

    private final Screen screen;
    private final Story story;
    private boolean headed;

    private TextLadder(Screen screen, Story story) {
        this.screen = screen;
        this.story = story;
    }

    /** With {@code why}, each moment is followed by what the state machines did in it. */
    static void draw(Screen screen, Story story, boolean why) {
        TextLadder ladder = new TextLadder(screen, story);
        List<Moment> moments = story.moments();
        for (Moment moment : moments.subList(0, Math.min(MOST_MOMENTS, moments.size()))) {
            moment.rows().forEach(ladder::draw);
            if (why && (!moment.deeds().isEmpty() || moment.step().packet().isPresent())) {
                ladder.explain(moment);
            }
        }
        if (moments.size() > MOST_MOMENTS) {
            ladder.draw(new Ladder.Remark(Words.count(moments.size() - MOST_MOMENTS, "more step") + " not shown"));
        }
        screen.gap();
    }

    private void draw(Ladder.Row row) {
        if (row instanceof Ladder.Prose prose) {
            screen.paragraph((prose.alarming() ? "FAILED. " : "") + prose.text());
        } else if (row instanceof Ladder.Arrow arrow) {
            arrow(arrow);
        } else if (row instanceof Ladder.Note note) {
            String margin = note.margin();
            for (String line : Screen.wrap(note.text(), LANE - 3)) {
                String gap = " ".repeat(LANE - line.length() - 1);
                rung(margin, '|', note.atLeft() ? " " + line + gap : gap + line + " ");
                margin = "";
            }
        } else if (row instanceof Ladder.Remark remark) {
            String text = " ".repeat((LANE - remark.text().length()) / 2) + remark.text();
            rung("", ':', text + " ".repeat(LANE - text.length()));
        }
    }

    private void arrow(Ladder.Arrow arrow) {
        String head = arrow.rightward() ? (arrow.lost() ? "X lost " : ">") : (arrow.lost() ? " lost X" : "<");
        String text = arrow.label() + (arrow.style() == Ladder.Style.RESEND ? " (again)" : "");
        List<String> lines = Screen.wrap(text, LANE - head.length() - 5);
        String label = " " + lines.get(0) + " ";
        String shaft = "-".repeat(LANE - head.length() - label.length() - 2);
        rung(arrow.margin(), '|', arrow.rightward() ? "--" + label + shaft + head : head + shaft + label + "--");
        lines.stream().skip(1).forEach(rest -> draw(new Ladder.Note(arrow.rightward(), rest, "", Ladder.Tone.INNER)));
    }

    private void explain(Moment moment) {
        screen.gap().indented(2, moment.title());
        if (moment.step().kind() == Step.Kind.SENT) {
            moment.step()
                    .packet()
                    .filter(Datagram::isWellFormed)
                    .ifPresent(packet -> screen.indented(4, PacketText.full(packet.view())));
        }
        for (Moment.Deed deed : moment.deeds()) {
            screen.indented(4, deed.actor() + ": " + deed.what());
            if (!deed.why().isEmpty()) {
                screen.indented(8, deed.why());
            }
        }
        screen.gap();
    }

    private void rung(String margin, char rail, String lane) {
        if (!headed) {
            headed = true;
            String gap =
                    " ".repeat(LANE + 2 - story.left().length() - story.right().length());
            screen.line(inMargin("time in us") + story.left() + gap + story.right());
        }
        screen.line(inMargin(margin) + rail + lane + rail);
    }

    /** After a long wait the nanoseconds make way. */
    private static String inMargin(String text) {
        String fitting = text.length() > MARGIN ? text.substring(0, text.indexOf('.')) : text;
        return " ".repeat(MARGIN - fitting.length()) + fitting + " ";
    }
}
