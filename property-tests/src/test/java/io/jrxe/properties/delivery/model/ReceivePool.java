package io.jrxe.properties.delivery.model;

import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/** A receive queue, shared or not, as a plain queue with a limit. */
public final class ReceivePool {
    public final ArrayDeque<Receive> waiting = new ArrayDeque<>();
    public int capacity;
    public int limit;
    public int limitEvents;

    /** The QPs that have taken a receive from it. */
    public final Set<Receiver> takers = new HashSet<>();

    public ReceivePool(int capacity) {
        this.capacity = capacity;
    }

    Optional<Receive> take(Receiver taker) {
        if (waiting.isEmpty()) {
            return Optional.empty();
        }
        takers.add(taker);
        if (waiting.size() - 1 < limit) {
            limit = 0;
            limitEvents++;
        }
        return Optional.of(waiting.removeFirst());
    }
}
