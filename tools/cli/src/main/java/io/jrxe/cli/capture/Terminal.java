package io.jrxe.cli.capture;

import io.jrxe.analyzer.decode.CaptureCounts;
import io.jrxe.cli.support.CommandException;
import io.jrxe.text.Words;
import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine.Model.CommandSpec;

/** A capture command's dealings with its user: output that may be a closed pipe, warnings and progress. */
final class Terminal {
    private static final long PROGRESS_INTERVAL_NANOS = 500_000_000;

    private final CommandSpec spec;

    /** Not {@code System.out}, which hides whether a write failed, and why. */
    private final Writer out = new BufferedWriter(
            new OutputStreamWriter(new FileOutputStream(FileDescriptor.out), StandardCharsets.UTF_8), 65_536);

    private long lastProgressNanos = System.nanoTime();
    private boolean progressShown;
    private final boolean interactive = isTerminal(2);

    /** A command's work, which returns its exit status. */
    interface Work {
        int run() throws IOException;
    }

    /** Writes to standard output. */
    interface Printing {
        void to(Writer out) throws IOException;
    }

    Terminal(CommandSpec spec) {
        this.spec = spec;
    }

    int run(Work work) {
        try {
            return work.run();
        } catch (IOException e) {
            clearProgress();
            throw CommandException.usage(Words.printable(String.valueOf(e.getMessage())));
        } catch (OutOfMemoryError e) {
            clearProgress();
            throw CommandException.usage(
                    "out of memory with a heap of " + (Runtime.getRuntime().maxMemory() >> 20)
                            + " MiB: allow more, as with JRXE_JAVA_OPTS=-Xmx2g, or narrow the capture with --address");
        }
    }

    /** Returns false if nobody reads the output any more. */
    boolean print(Printing printing) throws IOException {
        try {
            printing.to(out);
            return true;
        } catch (IOException e) {
            if (String.valueOf(e.getMessage()).toLowerCase(Locale.ROOT).contains("pipe")) {
                return false;
            }
            throw new IOException("cannot write the output: " + e.getMessage(), e);
        }
    }

    Writer out() {
        return out;
    }

    void say(String line) {
        clearProgress();
        spec.commandLine().getErr().println(spec.qualifiedName() + ": " + Words.printable(line));
    }

    void warn(List<String> warnings) {
        warnings.forEach(warning -> say("warning: " + warning));
    }

    void progress(CaptureCounts tally) {
        if (System.nanoTime() - lastProgressNanos > PROGRESS_INTERVAL_NANOS && interactive) {
            lastProgressNanos = System.nanoTime();
            progressShown = true;
            spec.commandLine()
                    .getErr()
                    .append("\r" + tally.frames() + " frames, " + tally.bytes() / 1_000_000 + " MB read\033[K")
                    .flush();
        }
    }

    void clearProgress() {
        if (progressShown) {
            spec.commandLine().getErr().append("\r\033[K").flush();
            progressShown = false;
        }
    }

    static boolean outputIsTerminal() {
        return isTerminal(1);
    }

    /** Java's console speaks only for standard input and output together, either of which may be a pipe here. */
    @SuppressWarnings("SystemConsoleNull") // the fallback where there is no /proc
    private static boolean isTerminal(int descriptor) {
        try {
            String device = Files.readSymbolicLink(Path.of("/proc/self/fd/" + descriptor))
                    .toString();
            return device.startsWith("/dev/pts/") || device.startsWith("/dev/tty");
        } catch (IOException | UnsupportedOperationException e) {
            return System.console() != null;
        }
    }
}
