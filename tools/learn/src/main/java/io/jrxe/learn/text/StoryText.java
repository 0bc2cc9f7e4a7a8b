package io.jrxe.learn.text;

import io.jrxe.learn.story.Moment;
import io.jrxe.learn.story.Story;
import io.jrxe.script.recording.Step;
import io.jrxe.text.Words;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.PacketText;
import io.jrxe.wire.ladder.Row;
import io.jrxe.wire.ladder.TextLadder;
import java.util.List;

/** A story's ladder in ASCII, with its narration between the rows. */
final class StoryText {
    private static final int MARGIN = 14;
    private static final int LANE = Screen.WIDTH - MARGIN - 3;
    private static final int NARROWEST_LANE = 28;
    private static final int MOST_MOMENTS = 400;

    private final Screen screen;
    private final TextLadder ladder;
    private boolean headed;

    private StoryText(Screen screen, Story story) {
        this.screen = screen;
        this.ladder = new TextLadder(
                story.hosts(),
                MARGIN,
                1,
                Math.max(NARROWEST_LANE, (LANE + 1) / (story.hosts().size() - 1) - 1),
                Screen::wrap);
    }

    /** With {@code why}, each moment is followed by what the state machines did in it. */
    static void draw(Screen screen, Story story, boolean why) {
        StoryText text = new StoryText(screen, story);
        List<Moment> moments = story.moments();
        for (Moment moment : moments.subList(0, Math.min(MOST_MOMENTS, moments.size()))) {
            moment.rows().forEach(text::draw);
            if (why && (!moment.deeds().isEmpty() || moment.step().packet().isPresent())) {
                text.explain(moment);
            }
        }
        if (moments.size() > MOST_MOMENTS) {
            text.draw(new Row.Remark(Words.count(moments.size() - MOST_MOMENTS, "more step") + " not shown"));
        }
        screen.gap();
    }

    private void draw(Row row) {
        if (row instanceof Row.Prose) {
            screen.gap().lines(ladder.lines(row)).gap();
            return;
        }
        if (!headed) {
            headed = true;
            screen.line(ladder.heading("time in us"));
        }
        // After a long wait the nanoseconds make way.
        String margin = row.margin();
        screen.lines(ladder.lines(
                margin.length() > MARGIN ? row.withMargin(margin.substring(0, margin.indexOf('.'))) : row));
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
}
