package io.jrxe.engine.core.transport.config;

import io.jrxe.verbs.Limit;
import io.jrxe.wire.Operation;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a device gives up to be like a real adapter.
 *
 * @param limits the adapter's own, by which a refusal can name it
 * @param readSges {@code max_sge_rd}
 */
public record Imitation(String adapter, Map<Limit, Long> limits, long readSges, Set<Feature> lacking) {
    public static final Imitation NONE = new Imitation("", Map.of(), Long.MAX_VALUE, Set.of());

    /** Null if the device has the feature. */
    public @Nullable String whyNot(Feature feature) {
        return lacking.contains(feature) ? "the device has no " + feature.phrase + origin() : null;
    }

    /** Null if the device can send and execute the operation. */
    public @Nullable String whyNot(Operation operation) {
        if (operation.isAtomic()) {
            return whyNot(Feature.ATOMICS);
        }
        if (operation == Operation.FLUSH) {
            return whyNot(Feature.FLUSH);
        }
        return operation == Operation.ATOMIC_WRITE ? whyNot(Feature.ATOMIC_WRITE) : null;
    }

    /** Ends a sentence about something that the adapter is the reason for. */
    public String origin() {
        return " (like " + adapter + ")";
    }
}
