package io.jrxe.learn.course;

import io.jrxe.learn.story.Story;
import io.jrxe.script.Script;
import io.jrxe.script.recording.Check;
import io.jrxe.script.recording.Recording;
import io.jrxe.text.Words;
import io.jrxe.text.html.Ladder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * One run of a script for a reader. It goes on past broken expectations, and until nothing more happens.
 *
 * @param gone what happens without the change and not with it
 * @param fresh the reverse; the story marks these rows
 */
public record Trial(Change change, Story story, List<String> gone, List<String> fresh) {
    public static final String MARK = "*";

    private static final Duration SETTLING = Duration.ofSeconds(100);

    /** A change can make a QP retry for ever, and nobody reads more than this. */
    private static final int MAX_STEPS = 2000;

    public static Trial of(Script script) {
        return of(record(script, Change.NONE));
    }

    /** Of a run that has been made already. */
    public static Trial of(Recording recording) {
        return new Trial(Change.NONE, Story.of(recording), List.of(), List.of());
    }

    /** The comments describe the script as it stands, so a changed run is told without them. */
    public static Trial of(Script script, Change change) {
        if (change.isNone()) {
            return of(script);
        }
        Story changed = Story.withoutNarration(record(script, change));
        Story original = Story.withoutNarration(record(script, Change.NONE));
        List<String> gone = new ArrayList<>(original.happenings());
        List<String> fresh = new ArrayList<>();
        Story marked = changed.mapRows(row -> changed.happening(row)
                .filter(happening -> !gone.remove(happening))
                .map(happening -> {
                    fresh.add(happening);
                    return marked(row);
                })
                .orElse(row));
        return new Trial(change, marked, withoutRings(gone), withoutRings(fresh));
    }

    public Recording recording() {
        return story.recording();
    }

    /** How the expectations came out, in a paragraph or two. */
    public List<String> verdict() {
        Recording run = recording();
        List<Check> failed = run.checks().stream()
                .filter(check -> check.outcome() == Check.Outcome.FAILED)
                .toList();
        if (failed.isEmpty()) {
            return List.of("The engine ran this script and met its "
                    + Words.count(run.count(Check.Outcome.MET), "expectation") + ".");
        }
        List<String> verdict = new ArrayList<>();
        verdict.add((failed.size() == 1
                        ? "One line of the script did not hold. "
                        : failed.size() + " lines of the script did not hold. This is the first. ")
                + Story.describe(failed.get(0)));
        if (run.cutShort() && failed.size() > 1) {
            verdict.add(
                    "The run was cut short: " + failed.get(failed.size() - 1).actual() + ".");
        }
        return verdict;
    }

    /** One more slot changes every picture of a ring, and those would crowd the outcome out of a short list. */
    private static List<String> withoutRings(List<String> happenings) {
        return happenings.stream().filter(text -> !text.contains(" ring [")).toList();
    }

    private static Recording record(Script script, Change change) {
        return script.run(change.options().keepGoing().settle(SETTLING).maxSteps(MAX_STEPS));
    }

    private static Ladder.Row marked(Ladder.Row row) {
        if (row instanceof Ladder.Arrow arrow) {
            return new Ladder.Arrow(
                    arrow.id(),
                    arrow.rightward(),
                    arrow.label(),
                    MARK + " " + arrow.margin(),
                    arrow.note(),
                    arrow.style(),
                    arrow.lost(),
                    arrow.fields());
        }
        return row instanceof Ladder.Note note
                ? new Ladder.Note(note.atLeft(), note.text(), MARK + " " + note.margin(), note.tone())
                : row;
    }
}
