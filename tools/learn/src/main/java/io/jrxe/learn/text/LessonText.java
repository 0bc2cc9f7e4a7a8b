package io.jrxe.learn.text;

import io.jrxe.learn.course.Course;
import io.jrxe.learn.course.Lesson;
import io.jrxe.learn.course.NarratedRun;
import io.jrxe.learn.story.Narration;
import io.jrxe.script.syntax.ParsedScript;
import java.util.List;

/** What {@code jrxe learn} prints. {@code why} adds every step of the state machines. */
public final class LessonText {
    private static final int MOST_LISTED = 12;

    private LessonText() {}

    public static String contents(List<Lesson> lessons) {
        Screen screen = new Screen().paragraph("Each lesson is a script that runs on the engine while you watch.");
        lessons.forEach(
                lesson -> screen.line(String.format("%4d  %-14s%s", lesson.number(), lesson.name(), lesson.title())));
        return screen.gap()
                .line("Start here:    jrxe learn " + lessons.get(0).name())
                .line("In a browser:  jrxe learn --all --html course")
                .toString();
    }

    public static String lesson(Lesson lesson, NarratedRun narrated, boolean why) {
        Screen screen = new Screen().heading("Lesson " + lesson.number() + ": " + lesson.title(), '=');
        if (!narrated.change().isNone()) {
            return changed(screen, narrated, why);
        }
        screen.paragraphs(lesson.introduction()).paragraph("Watch for " + lesson.watchFor());
        StoryText.draw(screen, narrated.story(), why);
        screen.paragraphs(lesson.summary()).paragraphs(narrated.verdict());
        screen.heading("Something to change", '-')
                .indented(0, lesson.suggestion())
                .gap()
                .command(lesson.suggestedCommand());
        screen.heading("A question", '-')
                .indented(0, lesson.question())
                .gap()
                .indented(4, "jrxe learn " + lesson.name() + " --answer");
        Course.neighbour(lesson, 1).ifPresent(next -> screen.paragraph("Next: jrxe learn " + next));
        return screen.toString();
    }

    /** The trial is one of the lesson's answer. */
    public static String answer(Lesson lesson, NarratedRun narrated, boolean why) {
        return told(
                new Screen()
                        .heading("The question", '-')
                        .indented(0, lesson.question())
                        .heading("The answer", '-'),
                narrated,
                why);
    }

    /** Any script, with its comments as they stand. */
    public static String script(NarratedRun narrated, boolean why) {
        String title = narrated.recording().program().title();
        return told(new Screen().heading(title.isEmpty() ? narrated.recording().source() : title, '='), narrated, why);
    }

    private static String told(Screen screen, NarratedRun narrated, boolean why) {
        if (!narrated.change().isNone()) {
            return changed(screen, narrated, why);
        }
        ParsedScript program = narrated.recording().program();
        screen.paragraphs(Narration.paragraphs(program.introduction()));
        StoryText.draw(screen, narrated.story(), why);
        return screen.paragraphs(Narration.paragraphs(program.conclusion()))
                .paragraphs(narrated.verdict())
                .toString();
    }

    private static String changed(Screen screen, NarratedRun narrated, boolean why) {
        screen.paragraph("Changed by " + narrated.change().flags())
                .paragraph("The narration is left out, since it may no longer be true. A " + NarratedRun.MARK
                        + " marks what does not happen without the change.");
        StoryText.draw(screen, narrated.story(), why);
        screen.heading("What differs", '-');
        list(screen, "New:", narrated.fresh());
        list(screen, "No longer:", narrated.gone());
        return screen.paragraphs(narrated.verdict()).toString();
    }

    private static void list(Screen screen, String heading, List<String> happenings) {
        screen.line(heading + (happenings.isEmpty() ? " nothing" : ""));
        happenings.stream().limit(MOST_LISTED).forEach(screen::item);
        if (happenings.size() > MOST_LISTED) {
            screen.indented(4, "and " + (happenings.size() - MOST_LISTED) + " more");
        }
    }
}
