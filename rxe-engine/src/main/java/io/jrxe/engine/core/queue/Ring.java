package io.jrxe.engine.core.queue;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** A bounded first-in, first-out queue of reusable entries, each made when first needed. Indices only ever grow. */
public final class Ring<T> {
    private final int capacity;
    private final Supplier<T> factory;
    private final List<T> entries = new ArrayList<>();
    private long head;
    private long tail;
    /** Where the oldest entry lies. Keeping it saves a division at every access. */
    private int headSlot;

    public Ring(int capacity, Supplier<T> factory) {
        this.capacity = capacity;
        this.factory = factory;
    }

    public int capacity() {
        return capacity;
    }

    public int size() {
        return (int) (tail - head);
    }

    public boolean isEmpty() {
        return head == tail;
    }

    public int room() {
        return capacity - size();
    }

    /** The index of the oldest entry, which is also the number removed so far. */
    public long head() {
        return head;
    }

    /** The index that the next entry will get. */
    public long tail() {
        return tail;
    }

    /** The index is from {@link #head} up to {@link #tail}. */
    public T get(long index) {
        int slot = headSlot + (int) (index - head);
        return entries.get(slot < capacity ? slot : slot - capacity);
    }

    /** A new last entry, for the caller to fill. There must be room. */
    public T add() {
        if (entries.size() < capacity) {
            entries.add(factory.get());
        }
        return get(tail++);
    }

    /** Removes the oldest entry, which stays valid until the next {@link #add}. */
    public T remove() {
        T oldest = get(head);
        head++;
        headSlot = headSlot + 1 < capacity ? headSlot + 1 : 0;
        return oldest;
    }

    public Stream<T> stream() {
        return LongStream.range(head, tail).mapToObj(this::get);
    }

    /** A ring to replace this one, which takes over the entries that pass the test. They must fit. */
    public Ring<T> rebuilt(int newCapacity, Predicate<T> keep) {
        Ring<T> ring = new Ring<>(newCapacity, factory);
        stream().filter(keep).forEach(ring.entries::add);
        ring.tail = ring.entries.size();
        return ring;
    }
}
