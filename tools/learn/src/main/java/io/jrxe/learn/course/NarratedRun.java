package io.jrxe.learn.course;

import io.jrxe.learn.story.Story;
import io.jrxe.script.Script;
import io.jrxe.script.recording.Check;
import io.jrxe.script.recording.Recording;
import io.jrxe.text.Words;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * One run of a script for a reader. It goes on past broken expectations, and until nothing more happens.
 *
 * @param gone what happens without the change and not with it
 * @param fresh the reverse; the story marks these rows
 */
public record NarratedRun(Change change, Story story, List<String> gone, List<String> fresh) {
    public static final String MARK = "*";

    private static final Duration SETTLING = Duration.ofSeconds(100);

    /** A change can make a QP retry for ever, and nobody reads more than this. */
    private static final int MAX_STEPS = 2000;

    public static NarratedRun of(Script script) {
        return of(record(script, Change.NONE));
    }

    /** Of a run that has been made already. */
    public static NarratedRun of(Recording recording) {
        return new NarratedRun(Change.NONE, Story.of(recording), List.of(), List.of());
    }

    /** The comments describe the script as it stands, so a changed run is told without them. */
    public static NarratedRun of(Script script, Change change) {
        if (change.isNone()) {
            return of(script);
        }
        Story changed = Story.withoutNarration(record(script, change));
        Story original = Story.withoutNarration(record(script, Change.NONE));
        List<String> unmatched = new ArrayList<>(original.happenings());
        Story marked = changed.mapRows(row -> {
            boolean isNew = changed.happening(row)
                    .filter(happening -> !unmatched.remove(happening))
                    .isPresent();
            return isNew ? row.withMargin(MARK + " " + row.margin()) : row;
        });
        return new NarratedRun(change, marked, onlyIn(original, changed), onlyIn(changed, original));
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

    private static List<String> onlyIn(Story story, Story other) {
        List<String> happenings = new ArrayList<>(story.happeningsWithoutPictures());
        other.happeningsWithoutPictures().forEach(happenings::remove);
        return happenings;
    }

    private static Recording record(Script script, Change change) {
        return script.run(change.options().keepGoing().settle(SETTLING).maxSteps(MAX_STEPS));
    }
}
