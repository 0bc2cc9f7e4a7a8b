package io.jrxe.bench.probe;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** A running program. It never outlives us, and its output goes to a file, so that nothing here competes with it. */
final class ChildProcess implements AutoCloseable {
    private static final Duration GRACE = Duration.ofSeconds(3);

    private final String name;
    private final Duration patience;
    private final Path output;
    private final Process process;
    private final Thread stopOnExit = new Thread(this::stop);

    ChildProcess(Invocation launch, Duration patience) {
        this.name = String.valueOf(Path.of(launch.words().get(0)).getFileName());
        this.patience = patience;
        try {
            output = Files.createTempFile("jrxe-bench", ".txt");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        ProcessBuilder builder =
                new ProcessBuilder(launch.words()).redirectErrorStream(true).redirectOutput(output.toFile());
        builder.environment().putAll(launch.environment());
        try {
            process = builder.start();
        } catch (IOException e) {
            deleteOutput();
            throw new NotMeasured(name + " is not installed, or cannot be run");
        }
        Runtime.getRuntime().addShutdownHook(stopOnExit);
    }

    /** Waits for a successful end, and returns all that it printed. */
    String finish() {
        if (!endsWithin(patience)) {
            throw new NotMeasured(name + " did not end within " + patience.toSeconds() + " s");
        }
        if (process.exitValue() != 0) {
            throw ended();
        }
        return output();
    }

    void awaitReady(BooleanSupplier ready) {
        long start = System.nanoTime();
        while (!ready.getAsBoolean()) {
            if (endsWithin(Duration.ofMillis(20))) {
                throw ended();
            }
            if (System.nanoTime() - start > patience.toNanos()) {
                throw new NotMeasured(name + " was not ready within " + patience.toSeconds() + " s");
            }
        }
    }

    String output() {
        try {
            return new String(Files.readAllBytes(output), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        stop();
        try {
            Runtime.getRuntime().removeShutdownHook(stopOnExit);
        } catch (IllegalStateException e) {
            // We are being interrupted, and the hook has the same job.
        }
    }

    private NotMeasured ended() {
        return new NotMeasured(
                name + " ended with status " + process.exitValue() + ": " + ProgramOutputs.summary(output()));
    }

    private void stop() {
        List<ProcessHandle> descendants =
                process.isAlive() ? process.descendants().toList() : List.of();
        process.destroy();
        if (!endsWithin(GRACE)) {
            process.destroyForcibly();
        }
        descendants.forEach(ProcessHandle::destroyForcibly);
        deleteOutput();
    }

    private boolean endsWithin(Duration time) {
        try {
            return process.waitFor(time.toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("interrupted", e);
        }
    }

    private void deleteOutput() {
        output.toFile().delete();
    }
}
