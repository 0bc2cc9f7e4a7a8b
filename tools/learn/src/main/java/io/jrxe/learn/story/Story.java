package io.jrxe.learn.story;

import io.jrxe.script.recording.Check;
import io.jrxe.script.recording.Recording;
import io.jrxe.text.html.Ladder;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** A run, moment by moment. It has no moments if the declarations could not be carried out. */
public record Story(Recording recording, List<Moment> moments) {
    public static Story of(Recording recording) {
        return new Story(recording, new Teller(recording, true).tell());
    }

    public static Story withoutNarration(Recording recording) {
        return new Story(recording, new Teller(recording, false).tell());
    }

    /** A failed line in words. */
    public static String describe(Check failed) {
        int line = failed.statement().line();
        return (line > 0 ? "Line " + line + ", \"" : "\"") + failed.statement().text() + "\": expected "
                + failed.expected() + "; found " + failed.actual() + ".";
    }

    public String left() {
        return recording.sides().get(0);
    }

    public String right() {
        return recording.sides().get(1);
    }

    public List<Ladder.Row> rows() {
        return moments.stream().flatMap(moment -> moment.rows().stream()).toList();
    }

    /** A packet or a note in words, without its time. Other rows are not happenings. */
    public Optional<String> happening(Ladder.Row row) {
        if (row instanceof Ladder.Arrow arrow) {
            return Optional.of((arrow.rightward() ? left() + " > " + right() : right() + " > " + left()) + " "
                    + arrow.label() + (arrow.lost() ? " lost" : ""));
        }
        return row instanceof Ladder.Note note
                ? Optional.of((note.atLeft() ? left() : right()) + ": " + note.text())
                : Optional.empty();
    }

    public List<String> happenings() {
        return rows().stream().flatMap(row -> happening(row).stream()).toList();
    }

    /** Replaces the rows one by one, from the top. */
    public Story mapRows(UnaryOperator<Ladder.Row> mapper) {
        return new Story(
                recording,
                moments.stream()
                        .map(old -> new Moment(
                                old.step(),
                                old.title(),
                                old.rows().stream().map(mapper).toList(),
                                old.deeds(),
                                old.arrival()))
                        .toList());
    }
}
