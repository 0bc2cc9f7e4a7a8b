package io.jrxe.engine.core;

import io.jrxe.verbs.Counter;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;

/** One device's counters. */
@SuppressWarnings("EnumOrdinal") // ordinals index a private array only
public final class Counters {
    private final long[] values = new long[Counter.values().length];

    public void increment(Counter counter) {
        values[counter.ordinal()]++;
    }

    public long get(Counter counter) {
        return values[counter.ordinal()];
    }

    public Map<Counter, Long> snapshot() {
        Map<Counter, Long> all = new EnumMap<>(Counter.class);
        for (Counter counter : Counter.values()) {
            all.put(counter, get(counter));
        }
        return Collections.unmodifiableMap(all);
    }
}
