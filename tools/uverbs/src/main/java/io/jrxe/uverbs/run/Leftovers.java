package io.jrxe.uverbs.run;

import io.jrxe.uverbs.daemon.Procfs;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Ends the processes that a program has left running. They are known by the shim, which daemonising does not shed. */
public final class Leftovers {
    private static final Duration GRACE = Duration.ofSeconds(2);
    private static final int MOST_ROUNDS = 10;

    private Leftovers() {}

    /** Asks them first, and returns the names of those that there were. */
    public static List<String> end(Path directory) {
        Path shim = RunDirectory.shimIn(directory);
        List<ProcessHandle> left = Procfs.processesWith(shim);
        List<String> names = left.stream().map(Leftovers::nameOf).toList();
        for (int round = 0; round < MOST_ROUNDS && !left.isEmpty(); round++) {
            left.forEach(round == 0 ? ProcessHandle::destroy : ProcessHandle::destroyForcibly);
            awaitEnd(left, GRACE);
            left = Procfs.processesWith(shim);
        }
        return names;
    }

    static void awaitEnd(List<ProcessHandle> processes, Duration timeout) {
        long started = System.nanoTime();
        while (processes.stream().anyMatch(Leftovers::isRunning) && System.nanoTime() - started < timeout.toNanos()) {
            LockSupport.parkNanos(5_000_000);
        }
    }

    /** A zombie counts as alive, and in a container nothing may ever collect it. It has no command, though. */
    static boolean isRunning(ProcessHandle process) {
        return process.info().command().isPresent();
    }

    private static String nameOf(ProcessHandle process) {
        String command = process.info().command().orElse("process");
        return command.substring(command.lastIndexOf('/') + 1) + "[" + process.pid() + "]";
    }
}
