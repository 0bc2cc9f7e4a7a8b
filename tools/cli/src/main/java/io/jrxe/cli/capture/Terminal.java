package io.jrxe.cli.capture;

import io.jrxe.analyzer.decode.Tally;
import io.jrxe.analyzer.text.Words;
import io.jrxe.cli.support.CommandException;
import io.jrxe.cli.support.ExitStatus;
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
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine.Model.CommandSpec;

/** A capture command's dealings with its user: output that may be a closed pipe, warnings, progress and Ctrl-C. */
final class Terminal {
    private static final long PROGRESS_INTERVAL_NANOS = 500_000_000;

    /** How long Ctrl-C waits for the results so far. */
    private static final long GRACE_SECONDS = 30;

    private final CommandSpec spec;

    /** Not {@code System.out}, which hides whether a write failed, and why. */
    private final Writer out = new BufferedWriter(
            new OutputStreamWriter(new FileOutputStream(FileDescriptor.out), StandardCharsets.UTF_8), 65_536);

    private final CountDownLatch done = new CountDownLatch(1);
    private volatile boolean interrupted;
    private volatile int status = ExitStatus.USAGE;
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
            status = work.run();
            return status;
        } catch (IOException e) {
            clearProgress();
            throw CommandException.usage(Words.printable(String.valueOf(e.getMessage())));
        } finally {
            done.countDown();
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

    void progress(Tally tally) {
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

    /**
     * Makes Ctrl-C end the input rather than the command, which then reports what it has.
     *
     * @param live false for a pipe, whose writer the same Ctrl-C usually ends, and which is not waited for long
     */
    void finishOnInterrupt(boolean live) {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            boolean running = done.getCount() > 0;
            interrupted = true;
            try {
                if (running && done.await(live ? GRACE_SECONDS : 2, TimeUnit.SECONDS)) {
                    Runtime.getRuntime().halt(status);
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }));
    }

    boolean isInterrupted() {
        return interrupted;
    }
}
