package io.jrxe.bench;

import io.jrxe.bench.probe.Testbed;
import io.jrxe.bench.report.Measurements;
import io.jrxe.bench.report.Table;
import io.jrxe.bench.report.Target;
import io.jrxe.bench.worker.MeasuringTimes;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code tools/dev/bench/compare}. */
@Command(
        name = "compare",
        sortOptions = false,
        description = "Measures jrxe, bare baselines and other transports in turn, and prints a Markdown table.",
        footer = {
            "%nExit status: 0 if every chosen target is met, 1 if not, 2 for bad usage.%n",
            "  compare write --rounds 1 --jfr profiles",
            "  compare jmh Icrc -prof gc      (the microbenchmarks, with JMH's options)"
        })
public final class Compare implements Callable<Integer> {
    @Spec
    @SuppressWarnings("NullAway.Init") // picocli sets it
    CommandSpec spec;

    @Parameters(paramLabel = "ROW", description = "What to measure (default: everything).")
    List<String> rows = new ArrayList<>();

    @Option(names = "--list", description = "Name the rows.")
    boolean list;

    @Option(names = "--seconds", description = "How long each program is measured (default: 2).")
    double seconds = 2;

    @Option(names = "--warmup", paramLabel = "<seconds>", description = "How long it runs before that (default: 6).")
    double warmUp = 6;

    @Option(names = "--rounds", description = "In each, every program runs once (default: 3).")
    int rounds = 3;

    @Option(names = "--jfr", paramLabel = "<folder>", description = "Record the last round there. It slows jrxe.")
    @Nullable
    Path recordings;

    @Option(names = "--java-option", paramLabel = "<option>", description = "For every measured JVM. Repeatable.")
    List<String> javaOptions = new ArrayList<>();

    @Option(
            names = "--jrxe",
            paramLabel = "<file>",
            description = "The launcher, or a jar to run untuned (default: this checkout's).")
    String jrxe = System.getProperty("jrxe.command", "jrxe");

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Compare()).execute(arguments));
    }

    @Override
    public Integer call() {
        List<Target> lines = chosenLines();
        PrintWriter out = spec.commandLine().getOut();
        if (list) {
            lines.stream()
                    .map(line ->
                            String.format("%-18s %s", line.row(), line.subject().label()))
                    .distinct()
                    .forEach(out::println);
            return 0;
        }
        require(seconds >= 0.01 && seconds <= 3600, "--seconds must be from 0.01 to 3600");
        require(warmUp >= 0 && warmUp <= 3600, "--warmup must be from 0 to 3600");
        require(rounds > 0, "--rounds must be at least 1");
        Testbed lab = new Testbed(new MeasuringTimes(warmUp, seconds), jrxe, javaOptions, recordingFolder());
        String machine = Machine.describe();
        PrintWriter err = spec.commandLine().getErr();
        Table table = new Table(lines, Measurements.collect(lines, rounds, lab::measure, err::println));
        out.println(table.toMarkdown());
        out.println("Rounds: " + rounds + ", each with " + warmUp + " s of warm-up and " + seconds + " s measured"
                + (javaOptions.isEmpty() ? "" : ", with `" + String.join(" ", javaOptions) + "`")
                + (recordings == null ? "." : ", under JFR."));
        out.println(machine);
        return table.isAllMet() ? 0 : 1;
    }

    private List<Target> chosenLines() {
        List<Target> all = Targets.all();
        List<String> names = all.stream().map(Target::row).distinct().toList();
        rows.forEach(row -> require(names.contains(row), "'" + row + "' is not one of " + names));
        return all.stream()
                .filter(line -> rows.isEmpty() || rows.contains(line.row()))
                .toList();
    }

    private @Nullable Path recordingFolder() {
        if (recordings == null) {
            return null;
        }
        Path folder = recordings.toAbsolutePath();
        require(!folder.toString().matches(".*[\\s,].*"), "the JVM cannot record to a path with a space or comma");
        try {
            return Files.createDirectories(folder);
        } catch (IOException e) {
            throw new ParameterException(spec.commandLine(), "cannot make the folder " + folder + ": " + e, e);
        }
    }

    private void require(boolean condition, String complaint) {
        if (!condition) {
            throw new ParameterException(spec.commandLine(), complaint);
        }
    }
}
