package io.jrxe.analyzer.stream;

import io.jrxe.analyzer.decode.Event;
import io.jrxe.analyzer.decode.Events;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Draws events on a second thread, because reading a file and checking its ICRCs take as long as the analysis. The
 * source is its owner's again once its last event has passed, or this is closed. It must never wait for input.
 */
public final class ReadAhead implements Events, AutoCloseable {
    private static final int BATCH_SIZE = 1024;
    private static final int BATCHES_AHEAD = 4;

    private final Events source;
    private final ExecutorService reader = Executors.newSingleThreadExecutor(ReadAhead::newThread);
    private final Queue<Future<Queue<Event>>> coming = new ArrayDeque<>();
    private Queue<Event> batch = new ArrayDeque<>();
    private boolean started;
    private boolean ended;

    /** Set until a batch comes out full, so that the source is left alone after its end or a failure. */
    private boolean exhausted;

    public ReadAhead(Events source) {
        this.source = source;
    }

    private static Thread newThread(Runnable work) {
        Thread thread = new Thread(work, "jrxe-reader");
        thread.setDaemon(true);
        // Only a full heap ends it between batches, and the analysis reports that itself.
        thread.setUncaughtExceptionHandler((ended, error) -> {});
        return thread;
    }

    @Override
    public @Nullable Event next() throws IOException {
        if (batch.isEmpty() && !ended) {
            // A small capture needs no thread.
            batch = started ? await() : read();
            started = true;
            ended = batch.size() < BATCH_SIZE;
            while (!ended && coming.size() < BATCHES_AHEAD) {
                coming.add(reader.submit(this::read));
            }
        }
        return batch.poll();
    }

    private Queue<Event> read() throws IOException {
        Queue<Event> events = new ArrayDeque<>(BATCH_SIZE);
        if (!exhausted) {
            exhausted = true;
            for (Event event = source.next(); event != null; event = source.next()) {
                events.add(event);
                if (events.size() == BATCH_SIZE) {
                    exhausted = false;
                    break;
                }
            }
        }
        return events;
    }

    private Queue<Event> await() throws IOException {
        try {
            return coming.remove().get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        } catch (ExecutionException e) {
            if (e.getCause() instanceof IOException failure) {
                throw failure;
            }
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw new IllegalStateException(e.getCause());
        }
    }

    @Override
    public void close() {
        reader.shutdown();
        try {
            reader.awaitTermination(1, TimeUnit.MINUTES);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
