package io.jrxe.analyzer.rpc;

import java.util.ArrayDeque;
import java.util.Deque;

/** Bounds what all connections together remember of their calls. */
public final class CallHistory {
    /** Calls and their segments. */
    private static final int CAPACITY = 100_000;

    private final Deque<Call> calls = new ArrayDeque<>();
    private int size;

    void add(Call call) {
        calls.add(call);
        size += weight(call);
        while (size > CAPACITY) {
            Call oldest = calls.remove();
            size -= weight(oldest);
            oldest.caller.forget(oldest);
        }
    }

    private static int weight(Call call) {
        return 1 + call.header.segments().size();
    }
}
