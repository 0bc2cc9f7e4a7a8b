package io.jrxe.cli.capture;

import io.jrxe.analyzer.Analysis;
import io.jrxe.analyzer.compare.Comparison;
import io.jrxe.analyzer.decode.Selection;
import io.jrxe.analyzer.finding.Finding;
import io.jrxe.analyzer.finding.Severity;
import io.jrxe.analyzer.html.ReportPage;
import io.jrxe.analyzer.input.Capture;
import io.jrxe.analyzer.input.FileSeries;
import io.jrxe.analyzer.input.Spool;
import io.jrxe.analyzer.output.Annotation;
import io.jrxe.analyzer.output.Extract;
import io.jrxe.analyzer.output.JsonReport;
import io.jrxe.analyzer.output.TextReport;
import io.jrxe.analyzer.replay.Replays;
import io.jrxe.analyzer.summary.Report;
import io.jrxe.cli.output.OverwriteGuard;
import io.jrxe.cli.support.CommandException;
import io.jrxe.cli.support.ExitStatus;
import io.jrxe.cli.support.StopSignal;
import io.jrxe.text.Words;
import java.io.IOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code jrxe analyze}. */
@Command(
        name = "analyze",
        header = "Say what went wrong in a RoCE capture, and why.",
        description = "Exits with 1 if an application saw a failure.",
        sortOptions = false)
public final class AnalyzeCommand implements Callable<Integer> {
    @Parameters(
            paramLabel = "FILE",
            description =
                    "pcap, pcapng or a hex dump, compressed or not; - is standard input. Several files are one rotated series.")
    private List<Path> files = new ArrayList<>();

    @Option(
            names = "--other-end",
            paramLabel = "FILE",
            description =
                    "The same traffic captured at the other end, to tell where each packet was lost. Repeat it for a series.")
    private List<Path> otherEnd = new ArrayList<>();

    @Option(names = "--messages", description = "List every message, not only the totals.")
    private boolean messages;

    @Option(
            names = "--html",
            paramLabel = "OUT",
            description = "Also write a self-contained page with ladder diagrams.")
    private @Nullable Path html;

    @Option(
            names = "--extract",
            paramLabel = "OUT",
            description = "Also write the frames of one finding as a small pcap.")
    private @Nullable Path extract;

    @Option(
            names = "--to-script",
            paramLabel = "OUT",
            description = "Also write a script that replays one finding on the engine.")
    private @Nullable Path toScript;

    @Option(
            names = "--annotate",
            paramLabel = "OUT",
            description = "Also write the capture as pcapng, with each finding as a comment on its frames.")
    private @Nullable Path annotate;

    @Option(names = "--compare", paramLabel = "GOOD", description = "Say how this capture differs from a good one.")
    private @Nullable Path compare;

    @Option(
            names = "--finding",
            paramLabel = "N",
            description = "With --extract or --to-script: which finding. Default: 1, the gravest.")
    private @Nullable Integer finding;

    @Mixin
    private final SourceOptions options = new SourceOptions();

    @Mixin
    private final OverwriteGuard guard = new OverwriteGuard();

    @Spec
    private @Nullable CommandSpec spec;

    private final List<Spool> spools = new ArrayList<>();

    public AnalyzeCommand() {}

    @Override
    public Integer call() {
        Terminal terminal = new Terminal(Objects.requireNonNull(spec));
        return terminal.run(() -> {
            try {
                return analyze(terminal);
            } finally {
                for (Spool spool : spools) {
                    spool.close();
                }
            }
        });
    }

    private int analyze(Terminal terminal) throws IOException {
        Selection selection = options.selection();
        checkOutputs();
        Capture capture = options.capture(files, terminal);
        if (!capture.isRepeatable() && options.device == null) {
            // The same Ctrl-C usually ends the pipe's writer, and so the input.
            StopSignal.heed();
        }
        boolean severalPasses = !outputs().isEmpty() || !otherEnd.isEmpty();
        Analysis analysis = new Analysis(
                severalPasses ? repeatable(capture) : capture,
                otherEnd.isEmpty() ? null : repeatable(new FileSeries(otherEnd)),
                selection,
                messages,
                terminal::progress);
        Report good = compare == null ? null : analyzeGood(compare, selection, terminal);
        Report report = analysis.run();
        Comparison comparison = good == null ? null : Comparison.of(report, good);
        terminal.clearProgress();
        if (terminal.print(out -> write(report, comparison, out))) {
            terminal.warn(report.warnings());
        }
        if (html != null) {
            writeText(html, ReportPage.render(analysis, report));
            terminal.say("wrote " + html);
        }
        if (annotate != null) {
            int commented = Annotation.write(analysis.capture(), report.findings(), annotate);
            terminal.say("wrote " + annotate + ", with comments on " + Words.count(commented, "frame"));
        }
        if (extract != null) {
            terminal.say(extract(analysis, report, extract));
        }
        if (toScript != null) {
            FindingScript script = FindingScript.of(analysis, report, chosen(report, "convert"));
            writeText(toScript, script.text());
            terminal.say("wrote finding " + script.id() + " to " + toScript + ", which passes on the engine");
        }
        if (report.damage() != null) {
            throw new IOException(report.damage());
        }
        return report.count(Severity.ERROR) > 0 ? ExitStatus.FAILURE : ExitStatus.FINE;
    }

    private void write(Report report, @Nullable Comparison comparison, Writer out) throws IOException {
        if (options.json) {
            JsonReport.write(report, messages, comparison, out);
        } else {
            TextReport.write(report, comparison, out);
        }
    }

    /** Its hosts, QPs and times are its own, so only the ports carry over. */
    private static Report analyzeGood(Path file, Selection selection, Terminal terminal) throws IOException {
        Selection all = new Selection(selection.ports(), Set.of(), Set.of(), Long.MIN_VALUE, Long.MAX_VALUE);
        Report good = new Analysis(FileSeries.of(file), null, all, false, terminal::progress).run();
        if (good.damage() != null || good.roceFrames() == 0) {
            throw new IOException(
                    good.damage() != null ? good.damage() : file + " has no RoCE packets to compare with");
        }
        terminal.warn(
                good.warnings().stream().map(warning -> "--compare: " + warning).toList());
        return good;
    }

    private List<Path> outputs() {
        return Stream.of(html, extract, annotate, toScript)
                .filter(Objects::nonNull)
                .toList();
    }

    /** A mistake should show before a long analysis, and must not cost a capture. */
    private void checkOutputs() throws IOException {
        if (finding != null && extract == null && toScript == null) {
            throw CommandException.usage("--finding needs --extract or --to-script");
        }
        List<Path> taken = new ArrayList<>(files);
        taken.addAll(otherEnd);
        Stream.ofNullable(compare).forEach(taken::add);
        for (Path output : outputs()) {
            Path folder = output.toAbsolutePath().getParent();
            if (folder == null || !Files.isDirectory(folder) || Files.isDirectory(output)) {
                throw new IOException("cannot write " + output + ": "
                        + (Files.isDirectory(output) ? "it is a directory" : "no such directory"));
            }
            for (Path other : taken) {
                if (output.toAbsolutePath()
                                .normalize()
                                .equals(other.toAbsolutePath().normalize())
                        || (Files.exists(output) && Files.exists(other) && Files.isSameFile(output, other))) {
                    throw new IOException("will not overwrite " + output + ", which this command also uses");
                }
            }
            taken.add(output);
        }
        guard.check("--html", html);
        guard.check("--extract", extract, Extract::wrote);
        guard.check("--annotate", annotate, Annotation::wrote);
        guard.check("--to-script", toScript, head -> new String(head, StandardCharsets.UTF_8).contains(Replays.MARK));
    }

    private Capture repeatable(Capture capture) throws IOException {
        if (capture.isRepeatable()) {
            return capture;
        }
        Spool spool = new Spool(capture);
        spools.add(spool);
        return spool;
    }

    private static void writeText(Path file, String text) throws IOException {
        try {
            Files.write(file, text.getBytes(StandardCharsets.UTF_8));
        } catch (IOException e) {
            throw FileSeries.explain(file, e);
        }
    }

    private int chosen(Report report, String verb) {
        int id = Objects.requireNonNullElse(finding, 1);
        if (id < 1 || id > report.findings().size()) {
            throw CommandException.usage("cannot " + verb + " finding " + id + ": the capture has "
                    + Words.count(report.findings().size(), "finding"));
        }
        return id;
    }

    private String extract(Analysis analysis, Report report, Path file) throws IOException {
        int id = chosen(report, "extract");
        Finding chosen = report.findings().get(id - 1);
        boolean here = !chosen.frames().isEmpty();
        List<Long> frames = here ? chosen.frames() : chosen.otherEndFrames();
        int written =
                Extract.write(here ? analysis.capture() : Objects.requireNonNull(analysis.otherEnd()), frames, file);
        return "wrote " + Words.count(written, "frame") + " of finding " + id + " to " + file
                + (written < frames.size()
                        ? ", leaving out " + (frames.size() - written) + " of another link type"
                        : "");
    }
}
