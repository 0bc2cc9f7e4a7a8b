package io.jrxe.uverbs.run;

import io.jrxe.uverbs.daemon.Procfs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The user's program, with the shim preloaded. */
public final class Program {
    private static final List<String> FORWARDED_SIGNALS = List.of("INT", "TERM", "HUP", "USR1");

    private Program() {}

    /** Runs it on this process's streams, and returns its status: for a signal, 128 and the signal's number. */
    @SuppressWarnings("try") // the handlers are only held
    public static int run(List<String> command, RunLink link) {
        ProcessBuilder builder = new ProcessBuilder().inheritIO();
        prepare(builder.environment(), link.directory(), link.id());
        CompletableFuture<Process> started = new CompletableFuture<>();
        try (Escort escort = new Escort();
                Signals handlers = new Signals(FORWARDED_SIGNALS, name -> forward(name, escort, started.join()))) {
            Process process = builder.command(RawWords.restore(command)).start();
            escort.follow(process);
            started.complete(process);
            link.onDaemonLost(process::destroy);
            return process.onExit().join().exitValue();
        } catch (IOException e) {
            Throwable reason = Objects.requireNonNullElse(e.getCause(), e);
            throw new CannotRun("cannot start " + command.get(0) + ": " + reason.getMessage());
        }
    }

    /** Keeps the user's own preloads, ahead of the shim, but not the shim of a run around this one. */
    static void prepare(Map<String, String> environment, Path directory, long runId) {
        Stream<String> others = Stream.of(
                        environment.getOrDefault("LD_PRELOAD", "").split("[ :]", -1))
                .filter(library -> !library.isEmpty() && !library.endsWith("/" + Shim.FILE_NAME));
        environment.put(
                "LD_PRELOAD",
                Stream.concat(others, Stream.of(RunDirectory.shimIn(directory).toString()))
                        .collect(Collectors.joining(":")));
        environment.put("SYSFS_PATH", directory.resolve("sys").toString());
        environment.put("JRXE_RUN", Long.toString(runId));
        environment.put("JRXE_PID", Long.toString(ProcessHandle.current().pid()));
        environment.putIfAbsent(
                "JRXE_CORES", Integer.toString(Runtime.getRuntime().availableProcessors()));
        // AddressSanitizer refuses to start unless it is the first library. The user's own options come later, and win.
        environment.merge("ASAN_OPTIONS", "verify_asan_link_order=0", (theirs, ours) -> ours + ":" + theirs);
    }

    private static void forward(String signal, Escort escort, Process process) {
        // A terminal signals the whole foreground group, and a second Ctrl-C means something else to many programs.
        if (process.isAlive() && !(signal.equals("INT") && Procfs.isInForeground())) {
            escort.signal(signal, process);
        }
    }
}
