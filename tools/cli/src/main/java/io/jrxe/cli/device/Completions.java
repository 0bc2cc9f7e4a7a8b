package io.jrxe.cli.device;

import io.jrxe.cli.support.CommandException;
import io.jrxe.cli.support.StopSignal;
import io.jrxe.verbs.CompletionChannel;
import io.jrxe.verbs.CompletionCursor;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.WorkCompletion;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Waits on a completion queue without allocating, until a signal comes or the device has been idle for too long. */
public final class Completions {
    private static final Duration SLICE = Duration.ofMillis(100);

    private final Device device;
    private final CompletionQueue queue;
    private final @Nullable CompletionChannel channel;
    private final CompletionCursor cursor;
    private final Duration patience;

    /** Makes a queue. With {@code events} it sleeps on a completion channel, and otherwise it polls. */
    public Completions(Device device, int capacity, boolean events, Duration patience) {
        this.device = device;
        this.channel = events ? device.createCompletionChannel() : null;
        this.queue = channel != null ? device.createCq(capacity, channel) : device.createCq(capacity);
        this.cursor = queue.cursor();
        this.patience = patience;
    }

    public CompletionQueue queue() {
        return queue;
    }

    /** The next completion, which is a success. It is valid until the next call. */
    public WorkCompletion next() {
        return requireSuccess(nextOfAnyStatus());
    }

    /** The same, but null if none comes within the time. */
    public @Nullable WorkCompletion next(Duration time) {
        return cursor.next(time) ? requireSuccess(cursor) : null;
    }

    /** The same, but null if none is there. */
    public @Nullable WorkCompletion poll() {
        return cursor.next() ? requireSuccess(cursor) : null;
    }

    /** The same, but null if the device stays idle for too long. */
    public @Nullable WorkCompletion nextUnlessIdle() {
        return awaitUnlessIdle() ? requireSuccess(cursor) : null;
    }

    public WorkCompletion nextOfAnyStatus() {
        return awaitUnlessIdle() ? cursor : lastChance();
    }

    public static WorkCompletion requireSuccess(WorkCompletion completion) {
        if (!completion.isSuccess()) {
            throw CommandException.failure(
                    completion.opcode() + " failed with " + completion.status() + ": " + completion.explanation());
        }
        return completion;
    }

    private boolean awaitUnlessIdle() {
        long progress = -1;
        Duration idle = Duration.ZERO;
        while (true) {
            StopSignal.check();
            if (waitOneSlice()) {
                return true;
            }
            // A long message is progress, and endless RNR NAKs are not.
            long before = progress;
            progress = device.counter(Counter.RCVD_PKTS) - device.counter(Counter.RCVD_RNR_ERR);
            idle = progress > before + 1 ? Duration.ZERO : idle.plus(SLICE);
            if (idle.compareTo(patience) >= 0) {
                return false;
            }
        }
    }

    private boolean waitOneSlice() {
        if (channel == null) {
            return cursor.next(SLICE);
        }
        queue.requestNotify(false);
        while (!cursor.next()) {
            if (channel.getCqEvent(SLICE).isEmpty()) {
                return false;
            }
            queue.requestNotify(false);
        }
        return true;
    }

    /** Only {@code await} says what the QPs are waiting for. */
    private WorkCompletion lastChance() {
        try {
            return queue.await(SLICE);
        } catch (VerbsException e) {
            throw CommandException.failure(
                    "gave up after " + patience.toSeconds() + " s without progress; " + e.getMessage());
        }
    }
}
