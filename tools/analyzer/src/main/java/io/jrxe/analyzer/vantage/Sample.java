package io.jrxe.analyzer.vantage;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;

/** A fair sample of well-mixed keys that fits a bound. A key that is in it has been in it since it was first seen. */
final class Sample<V> {
    private static final int CAPACITY = 8_192;

    private final Map<Long, V> entries = new LinkedHashMap<>();
    private long mask;

    boolean takes(long key) {
        return (key >>> 32 & mask) == 0;
    }

    V entry(long key, Function<Long, V> maker) {
        V entry = entries.computeIfAbsent(key, maker);
        if (entries.size() > CAPACITY) {
            mask = mask << 2 | 3;
            entries.keySet().removeIf(each -> !takes(each));
        }
        return entry;
    }

    /** In the order of their first sightings. */
    Collection<V> values() {
        return entries.values();
    }

    boolean isComplete() {
        return mask == 0;
    }
}
