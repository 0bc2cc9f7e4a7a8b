package io.jrxe.cli.script;

import io.jrxe.cli.output.OverwriteGuard;
import io.jrxe.cli.support.CommandException;
import io.jrxe.cli.support.ExitStatus;
import io.jrxe.cli.support.JsonLine;
import io.jrxe.learn.course.Change;
import io.jrxe.learn.course.Course;
import io.jrxe.learn.course.Lesson;
import io.jrxe.learn.course.NarratedRun;
import io.jrxe.learn.page.LessonPage;
import io.jrxe.learn.text.LessonText;
import io.jrxe.script.Conformance;
import io.jrxe.script.Script;
import io.jrxe.script.recording.Check;
import io.jrxe.script.syntax.SyntaxException;
import io.jrxe.text.Spelling;
import io.jrxe.text.Words;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code jrxe learn}. */
@Command(
        name = "learn",
        header = "Learn InfiniBand transport from lessons that run on the engine.",
        description = "Without a lesson, lists them. A changed lesson runs to its end and shows what differs.%n",
        sortOptions = false,
        abbreviateSynopsis = true,
        footer = {
            "%nExamples:",
            "  jrxe learn ird-ord",
            "  jrxe learn ird-ord --set server.ird=3 --html changed.html",
            "  jrxe learn loss --export my.rxe; jrxe learn my.rxe",
            "  jrxe learn --all --html course"
        })
public final class LearnCommand implements Callable<Integer> {
    @Parameters(paramLabel = "LESSON", arity = "0..1", description = "A lesson's name or number, or a script's file.")
    @Nullable
    String name;

    @Option(names = "--all", order = 0, description = "Every lesson. --html and --export then name a folder.")
    boolean all;

    @Option(names = "--answer", order = 1, description = "Reveal the answer to the lesson's question, and run it.")
    boolean answer;

    @Option(names = "--why", order = 2, description = "Print every step of the state machines, with its reason.")
    boolean why;

    @Mixin
    final ChangeFlags flags = new ChangeFlags();

    @Option(names = "--html", paramLabel = "OUT", order = 7, description = "Write an offline page to step through.")
    @Nullable
    Path html;

    @Option(
            names = "--export",
            paramLabel = "OUT",
            order = 8,
            description = "Write the script, to edit it, and run nothing.")
    @Nullable
    Path export;

    @Option(names = "--pcap", paramLabel = "FILE", order = 9, description = "Write every packet as it left its sender.")
    @Nullable
    Path pcap;

    @Option(names = "--json", order = 10, description = "Print a JSON line for each lesson.")
    boolean json;

    @Mixin
    final OverwriteGuard guard = new OverwriteGuard();

    @Spec
    @SuppressWarnings("NullAway.Init") // picocli sets it
    CommandSpec spec;

    @Override
    public Integer call() throws IOException {
        refuseMisfits();
        guard.check("--html", html);
        try {
            if (name != null) {
                Optional<Lesson> lesson = Course.find(name);
                return lesson.isPresent() ? run(lesson.get()) : runFile(name);
            }
            return all ? runAll(Course.lessons()) : list(Course.lessons());
        } catch (SyntaxException e) {
            throw CommandException.usage(String.valueOf(e.getMessage()));
        }
    }

    private void refuseMisfits() {
        boolean changed = !flags.change().isNone();
        if (all && name != null) {
            throw CommandException.usage("name a lesson or give --all, not both");
        }
        if (name == null && (changed || answer || pcap != null)) {
            throw CommandException.usage("--answer, --pcap and changes need one lesson; jrxe learn lists them");
        }
        if (name == null && !all && (why || html != null || export != null)) {
            throw CommandException.usage("name a lesson, or give --all");
        }
        if (export != null && (changed || pcap != null)) {
            throw CommandException.usage(
                    "--export writes the script as it stands and runs nothing; make the change in the file");
        }
        if (Stream.of(json, why, html != null, export != null)
                        .filter(given -> given)
                        .count()
                > 1) {
            throw CommandException.usage("give only one of --json, --why, --html and --export");
        }
    }

    private int list(List<Lesson> lessons) {
        if (json) {
            lessons.forEach(lesson -> print(describe(lesson) + "\n"));
        } else {
            print(LessonText.contents(lessons));
        }
        return ExitStatus.FINE;
    }

    private int runAll(List<Lesson> lessons) throws IOException {
        if (export != null) {
            ScriptFiles.export(lessons.stream().map(Lesson::script).toList(), export, guard);
            return wrote(export);
        }
        if (html != null) {
            OutputFiles.writeFolder(html, LessonPage.site(lessons), guard);
            return wrote(html.resolve(LessonPage.INDEX));
        }
        int status = ExitStatus.FINE;
        for (Lesson lesson : lessons) {
            print(json || lesson.number() == 1 ? "" : "\n\n");
            status = Math.max(status, run(lesson));
        }
        return status;
    }

    private int run(Lesson lesson) throws IOException {
        Script script = answer ? lesson.answer() : lesson.script();
        if (export != null) {
            guard.checkScript(export, script.text());
            OutputFiles.store(export, script.text());
            return wrote(export);
        }
        NarratedRun narrated = attempt(script);
        if (html != null) {
            OutputFiles.write(
                    html, answer ? LessonPage.script(script.text(), narrated) : LessonPage.lesson(lesson, narrated));
            wrote(html);
        } else if (json) {
            print(withOutcome(describe(lesson), narrated) + "\n");
        } else {
            print(answer ? LessonText.answer(lesson, narrated, why) : LessonText.lesson(lesson, narrated, why));
        }
        return status(narrated);
    }

    private int runFile(String file) throws IOException {
        if (!file.equals("-") && !file.endsWith(Conformance.EXTENSION) && !new File(file).isFile()) {
            throw CommandException.usage(
                    "there is no lesson or file '" + file + "'" + Spelling.hint(file, Course.NAMES));
        }
        if (answer || export != null) {
            throw CommandException.usage("--answer and --export are for the lessons that jrxe learn lists");
        }
        Script script = ScriptFiles.read(List.of(file)).get(0);
        OutputFiles.refuseOverwriting(html, script);
        NarratedRun narrated = attempt(script);
        if (html != null) {
            OutputFiles.write(html, LessonPage.script(script.text(), narrated));
            wrote(html);
        } else if (json) {
            print(withOutcome(
                            new JsonLine()
                                    .put("name", file)
                                    .put("title", script.program().title()),
                            narrated) + "\n");
        } else {
            print(LessonText.script(narrated, why));
        }
        return status(narrated);
    }

    private NarratedRun attempt(Script script) {
        Captures captures = new Captures(pcap, List.of(script), guard);
        NarratedRun narrated = NarratedRun.of(script, flags.change());
        captures.write(narrated.recording());
        return narrated;
    }

    /** A change is meant to break expectations. It has failed only if the nodes could not even be set up. */
    private static int status(NarratedRun narrated) {
        Change change = narrated.change();
        boolean fine = narrated.recording().passed()
                || (!change.isNone() && !narrated.story().moments().isEmpty());
        return fine ? ExitStatus.FINE : ExitStatus.FAILURE;
    }

    private static JsonLine describe(Lesson lesson) {
        return new JsonLine()
                .put("name", lesson.name())
                .put("number", lesson.number())
                .put("title", lesson.title())
                .put("watch_for", lesson.watchFor())
                .put("change", lesson.suggestedCommand())
                .put("question", lesson.question());
    }

    private static JsonLine withOutcome(JsonLine line, NarratedRun narrated) {
        return line.put("passed", narrated.recording().passed())
                .put("met", narrated.recording().count(Check.Outcome.MET))
                .put("broken", narrated.recording().count(Check.Outcome.FAILED))
                .put("packets", narrated.recording().packets().size());
    }

    private void print(String text) {
        spec.commandLine().getOut().append(text).flush();
    }

    private int wrote(Path file) {
        spec.commandLine().getErr().println("wrote " + Words.printable(file.toString()));
        return ExitStatus.FINE;
    }
}
