package io.jrxe.engine.provider;

import java.util.ArrayDeque;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Unread events, oldest first. Destroying an object withdraws its events, without a search through the others.
 *
 * @param <E> an event
 */
public final class EventQueue<E> {
    private record Entry<E>(@Nullable Object subject, E event) {}

    private final Map<Long, Entry<E>> byNumber = new LinkedHashMap<>();
    private final IdentityHashMap<@Nullable Object, ArrayDeque<Long>> numbersBySubject = new IdentityHashMap<>();
    private long nextNumber;

    public int size() {
        return byNumber.size();
    }

    public boolean isEmpty() {
        return byNumber.isEmpty();
    }

    /** An event about the device or its port has no subject. */
    public void add(@Nullable Object subject, E event) {
        Long number = nextNumber++;
        byNumber.put(number, new Entry<>(subject, event));
        numbersBySubject.computeIfAbsent(subject, first -> new ArrayDeque<>(1)).addLast(number);
    }

    public E removeOldest() {
        Entry<E> oldest = byNumber.values().iterator().next();
        ArrayDeque<Long> numbers = Objects.requireNonNull(numbersBySubject.get(oldest.subject));
        byNumber.remove(numbers.removeFirst());
        if (numbers.isEmpty()) {
            numbersBySubject.remove(oldest.subject);
        }
        return oldest.event;
    }

    public void withdraw(Object subject) {
        ArrayDeque<Long> numbers = numbersBySubject.remove(subject);
        if (numbers != null) {
            numbers.forEach(byNumber::remove);
        }
    }
}
