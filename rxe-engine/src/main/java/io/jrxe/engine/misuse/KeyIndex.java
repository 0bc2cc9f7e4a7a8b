package io.jrxe.engine.misuse;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds unfinished work by a key that it needs, without visiting every queue.
 *
 * <p>A post only marks its queue, which costs next to nothing. A search first indexes the marked queues. Work that
 * finishes tells nobody, so what the index names is checked against the queue itself.
 *
 * @param <Q> a kind of queue
 */
final class KeyIndex<Q> {
    /** One work request's need of one key. */
    record Use(int key, Supplier<String> work) {}

    private final Function<Q, Stream<Use>> usesIn;
    private final Set<Q> marked = new LinkedHashSet<>();
    private final Map<Q, int[]> keysByQueue = new HashMap<>();
    private final Int2ObjectHashMap<Set<Q>> queuesByKey = new Int2ObjectHashMap<>();
    private @Nullable Q lastMarked;

    KeyIndex(Function<Q, Stream<Use>> usesIn) {
        this.usesIn = usesIn;
    }

    /** The queue has new work. */
    void mark(Q queue) {
        if (queue != lastMarked) {
            lastMarked = queue;
            marked.add(queue);
        }
    }

    /** The queue has no work left. */
    void forget(Q queue) {
        lastMarked = null;
        marked.remove(queue);
        unindex(queue);
    }

    /** The queues that held work with this key when they were last indexed. */
    List<Q> candidatesFor(int key) {
        marked.forEach(this::index);
        marked.clear();
        lastMarked = null;
        Set<Q> queues = queuesByKey.get(key);
        return queues == null ? List.of() : List.copyOf(queues);
    }

    /** Some work in a candidate that still needs the key, in words. */
    Optional<String> workIn(Q queue, int key) {
        Optional<Use> found = usesIn.apply(queue).filter(use -> use.key == key).findFirst();
        if (found.isEmpty()) {
            index(queue); // or it would be searched again for each of its other former keys
        }
        return found.map(use -> use.work.get());
    }

    private void index(Q queue) {
        unindex(queue);
        int[] keys = usesIn.apply(queue).mapToInt(Use::key).distinct().toArray();
        if (keys.length > 0) {
            keysByQueue.put(queue, keys);
        }
        for (int key : keys) {
            queuesByKey.computeIfAbsent(key, unused -> new LinkedHashSet<>()).add(queue);
        }
    }

    private void unindex(Q queue) {
        int[] keys = keysByQueue.remove(queue);
        for (int i = 0; keys != null && i < keys.length; i++) {
            Set<Q> queues = queuesByKey.get(keys[i]);
            queues.remove(queue);
            if (queues.isEmpty()) {
                queuesByKey.remove(keys[i]);
            }
        }
    }
}
