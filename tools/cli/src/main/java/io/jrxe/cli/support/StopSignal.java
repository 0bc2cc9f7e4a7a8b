package io.jrxe.cli.support;

import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Turns SIGINT and SIGTERM into a request to stop, so that a command can close its files and choose its status. */
public final class StopSignal {
    private static final Duration USUAL_GRACE = Duration.ofSeconds(5);

    private static final CompletableFuture<Integer> EXIT_STATUS = new CompletableFuture<>();
    private static final Set<Thread> RAISED_ON = ConcurrentHashMap.newKeySet();
    private static volatile Duration grace = USUAL_GRACE;
    private static volatile boolean heeded;
    private static volatile boolean raised;

    private StopSignal() {}

    /** Runs the process's one command. */
    public static void runAndExit(Supplier<Integer> command) {
        Runtime.getRuntime().addShutdownHook(new Thread(StopSignal::onShutdown, "jrxe-stop"));
        int status = ExitStatus.FAILURE;
        try {
            status = command.get();
        } finally {
            heeded = false;
            EXIT_STATUS.complete(status);
        }
        System.exit(status);
    }

    /** Promises to ask {@link #isRaised} often. A command that does not is ended by a signal at once. */
    public static void heed() {
        heed(USUAL_GRACE);
    }

    /** The same, for a command that needs more or less time than usual to finish after a signal. */
    public static void heed(Duration timeToFinish) {
        grace = timeToFinish;
        heeded = true;
    }

    /** Stands in for a signal to a command that runs on a thread of another program. */
    public static void raiseOn(Thread thread) {
        RAISED_ON.add(thread);
    }

    public static boolean isRaised() {
        return raised || RAISED_ON.contains(Thread.currentThread());
    }

    /** Ends a command that a signal has cut short. */
    public static void check() {
        if (isRaised()) {
            throw CommandException.failure("stopped by a signal");
        }
    }

    private static void onShutdown() {
        if (heeded) {
            raised = true;
            // Only halt() can replace the status of 128 + signal once the JVM is shutting down.
            Runtime.getRuntime()
                    .halt(EXIT_STATUS
                            .completeOnTimeout(ExitStatus.FAILURE, grace.toMillis(), TimeUnit.MILLISECONDS)
                            .join());
        }
    }
}
