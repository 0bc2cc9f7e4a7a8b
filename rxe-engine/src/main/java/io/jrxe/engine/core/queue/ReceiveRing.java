package io.jrxe.engine.core.queue;

import io.jrxe.verbs.RecvWr;
import java.util.stream.Stream;

/** Receives that are posted from Java. */
public final class ReceiveRing implements ReceiveQueue {
    private Ring<ReceiveWqe> posted;

    public ReceiveRing(int capacity) {
        posted = new Ring<>(capacity, ReceiveWqe::new);
    }

    /** There must be room. */
    public void post(RecvWr request) {
        posted.add().set(request.wrId(), request.sges());
    }

    public int capacity() {
        return posted.capacity();
    }

    /** The posted receives must fit. */
    public void resize(int capacity) {
        posted = posted.rebuilt(capacity, wqe -> true);
    }

    public Stream<ReceiveWqe> stream() {
        return posted.stream();
    }

    @Override
    public int available() {
        return posted.size();
    }

    @Override
    public boolean take(ReceiveWqe target) {
        if (posted.isEmpty()) {
            return false;
        }
        ReceiveWqe oldest = posted.remove();
        target.set(oldest.wrId, oldest.memory.entries());
        return true;
    }

    @Override
    public void clear() {
        while (!posted.isEmpty()) {
            posted.remove();
        }
    }
}
