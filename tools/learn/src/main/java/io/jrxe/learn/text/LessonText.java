package io.jrxe.learn.text;

import io.jrxe.learn.course.Course;
import io.jrxe.learn.course.Lesson;
import io.jrxe.learn.course.Trial;
import io.jrxe.learn.story.Narration;
import io.jrxe.script.syntax.Program;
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

    public static String lesson(Lesson lesson, Trial trial, boolean why) {
        Screen screen = new Screen().heading("Lesson " + lesson.number() + ": " + lesson.title(), '=');
        if (!trial.change().isNone()) {
            return changed(screen, trial, why);
        }
        screen.paragraphs(lesson.introduction()).paragraph("Watch for " + lesson.watchFor());
        StoryText.draw(screen, trial.story(), why);
        screen.paragraphs(lesson.summary()).paragraphs(trial.verdict());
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
    public static String answer(Lesson lesson, Trial trial, boolean why) {
        return told(
                new Screen()
                        .heading("The question", '-')
                        .indented(0, lesson.question())
                        .heading("The answer", '-'),
                trial,
                why);
    }

    /** Any script, with its comments as they stand. */
    public static String script(Trial trial, boolean why) {
        String title = trial.recording().program().title();
        return told(new Screen().heading(title.isEmpty() ? trial.recording().source() : title, '='), trial, why);
    }

    private static String told(Screen screen, Trial trial, boolean why) {
        if (!trial.change().isNone()) {
            return changed(screen, trial, why);
        }
        Program program = trial.recording().program();
        screen.paragraphs(Narration.paragraphs(program.introduction()));
        StoryText.draw(screen, trial.story(), why);
        return screen.paragraphs(Narration.paragraphs(program.conclusion()))
                .paragraphs(trial.verdict())
                .toString();
    }

    private static String changed(Screen screen, Trial trial, boolean why) {
        screen.paragraph("Changed by " + trial.change().flags())
                .paragraph("The narration is left out, since it may no longer be true. A " + Trial.MARK
                        + " marks what does not happen without the change.");
        StoryText.draw(screen, trial.story(), why);
        screen.heading("What differs", '-');
        list(screen, "New:", trial.fresh());
        list(screen, "No longer:", trial.gone());
        return screen.paragraphs(trial.verdict()).toString();
    }

    private static void list(Screen screen, String heading, List<String> happenings) {
        screen.line(heading + (happenings.isEmpty() ? " nothing" : ""));
        happenings.stream().limit(MOST_LISTED).forEach(screen::item);
        if (happenings.size() > MOST_LISTED) {
            screen.indented(4, "and " + (happenings.size() - MOST_LISTED) + " more");
        }
    }
}
