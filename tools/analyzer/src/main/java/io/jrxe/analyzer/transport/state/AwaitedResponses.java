package io.jrxe.analyzer.transport.state;

import java.util.HashSet;
import java.util.Set;

/** READs and atomics that a later response has passed, while the requester still waits for their own. */
public final class AwaitedResponses {
    private Set<Request> awaited = Set.of();

    /** When the latest of them was passed or asked for again. */
    private long sinceNanos;

    public void add(Request request, long nanos) {
        if (awaited.isEmpty()) {
            awaited = new HashSet<>();
        }
        awaited.add(request);
        sinceNanos = nanos;
    }

    public void remove(Request request) {
        if (!awaited.isEmpty()) {
            awaited.remove(request);
        }
    }

    /** A requester that gets new work done without asking again is not waiting: only the capture missed a response. */
    public void onAnswered(Request later) {
        if (later.packet.nanos() > sinceNanos) {
            awaited = Set.of();
        }
    }

    public int size() {
        return awaited.size();
    }
}
