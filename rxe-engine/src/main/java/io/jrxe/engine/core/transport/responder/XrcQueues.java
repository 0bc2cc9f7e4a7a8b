package io.jrxe.engine.core.transport.responder;

import io.jrxe.engine.core.memory.Domain;
import io.jrxe.engine.core.queue.CompletionSink;
import io.jrxe.engine.core.queue.ReceiveQueue;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** A device's XRC SRQs by number. An XRC domain is any object: all that counts is whether an SRQ and a target have the same. */
public final class XrcQueues {
    private static final int FIRST_NUMBER = 100;
    private static final int LAST_NUMBER = 0xFF_FFFF;

    private record Entry(Object xrcDomain, Destination destination) {}

    private final Int2ObjectHashMap<Entry> byNumber = new Int2ObjectHashMap<>();
    private int latestNumber = FIRST_NUMBER - 1;

    public Destination add(Object xrcDomain, Domain domain, ReceiveQueue receives, CompletionSink completions) {
        // As with QPs, numbers are not reused until they wrap, so a late packet finds no heir.
        do {
            latestNumber = latestNumber == LAST_NUMBER ? FIRST_NUMBER : latestNumber + 1;
        } while (byNumber.containsKey(latestNumber));
        Destination queue = new Destination(domain, receives, completions, latestNumber);
        byNumber.put(latestNumber, new Entry(xrcDomain, queue));
        return queue;
    }

    public void remove(Destination queue) {
        queue.destroyed = true;
        byNumber.remove(queue.srqNumber);
    }

    @Nullable
    Destination find(int number, Object xrcDomain) {
        Entry entry = byNumber.get(number);
        return entry != null && entry.xrcDomain == xrcDomain ? entry.destination : null;
    }

    boolean contains(int number) {
        return byNumber.containsKey(number);
    }

    public boolean anyCompletesIn(Object xrcDomain, CompletionSink queue) {
        return byNumber.values().stream()
                .anyMatch(entry -> entry.xrcDomain == xrcDomain && entry.destination.completions == queue);
    }
}
