package io.jrxe.verbs;

import java.time.Duration;
import java.util.Optional;

/**
 * Where finished work is reported. Polling an empty queue also drives the device, which in virtual time moves the clock
 * to at most one next deadline.
 *
 * <p>After an overrun the queue still gives the completions it holds, and then fails with {@code EOVERFLOW}. Closing it
 * fails with {@code EBUSY} while a QP uses it.
 */
public interface CompletionQueue extends AutoCloseable {
    int capacity();

    /** {@code ibv_resize_cq}. The new capacity must hold the completions that are in the queue. */
    void resize(int capacity);

    /** {@code ibv_poll_cq}: the oldest completion, if there is one. */
    Optional<WorkCompletion> poll();

    /**
     * Waits for the next completion, whatever its status.
     *
     * @param timeout in the fabric's time
     * @throws VerbsException {@code ETIMEDOUT}, saying what the queue's QPs are waiting for
     */
    WorkCompletion await(Duration timeout);

    /** A new cursor, for polling without allocation. */
    CompletionCursor cursor();

    /**
     * {@code ibv_req_notify_cq}: asks for one event on the queue's channel when the next completion is added. Those
     * already there raise none, so poll once more after this call.
     *
     * @param solicitedOnly count only failures, and receives of messages sent as {@linkplain SendWr#solicited solicited}
     */
    void requestNotify(boolean solicitedOnly);

    @Override
    void close();
}
