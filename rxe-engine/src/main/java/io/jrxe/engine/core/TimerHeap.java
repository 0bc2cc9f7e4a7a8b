package io.jrxe.engine.core;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Orders items by deadline, and then by ticket. An item keeps one slot while it is in the heap, and only numbers move. A large
 * network has thousands of timers running, and visiting each one's object on the way would miss the cache.
 */
final class TimerHeap<T> {
    private static final int CHILDREN = 4;

    /** By place in the heap. The slots beyond {@link #size} are the free ones. */
    private long[] deadlines = {};

    private long[] tickets = {};
    private int[] slots = {};

    /** By slot. */
    private int[] places = {};

    private @Nullable Object[] items = {};

    private int size;

    boolean isEmpty() {
        return size == 0;
    }

    long firstDeadline() {
        return deadlines[0];
    }

    @SuppressWarnings("unchecked") // only add stores items
    T first() {
        return (T) Objects.requireNonNull(items[slots[0]]);
    }

    /** Returns the item's slot. */
    int add(T item, long deadline, long ticket) {
        if (size == slots.length) {
            grow();
        }
        int slot = slots[size];
        items[slot] = item;
        settle(size++, slot, deadline, ticket);
        return slot;
    }

    void move(int slot, long deadline, long ticket) {
        settle(places[slot], slot, deadline, ticket);
    }

    void remove(int slot) {
        items[slot] = null;
        int last = --size;
        if (slots[last] != slot) {
            settle(places[slot], slots[last], deadlines[last], tickets[last]);
            slots[last] = slot;
        }
    }

    /** Moves an entry from this place to where it belongs. */
    private void settle(int place, int slot, long deadline, long ticket) {
        while (place > 0 && !precedes((place - 1) / CHILDREN, deadline, ticket)) {
            place = fill(place, (place - 1) / CHILDREN);
        }
        while (CHILDREN * place + 1 < size) {
            int earliest = CHILDREN * place + 1;
            int end = Math.min(size, earliest + CHILDREN);
            for (int child = earliest + 1; child < end; child++) {
                if (precedes(child, deadlines[earliest], tickets[earliest])) {
                    earliest = child;
                }
            }
            if (!precedes(earliest, deadline, ticket)) {
                break;
            }
            place = fill(place, earliest);
        }
        put(place, slot, deadline, ticket);
    }

    private boolean precedes(int place, long deadline, long ticket) {
        return deadlines[place] != deadline ? deadlines[place] < deadline : tickets[place] < ticket;
    }

    /** Returns the place that is now empty. */
    private int fill(int hole, int from) {
        put(hole, slots[from], deadlines[from], tickets[from]);
        return from;
    }

    private void put(int place, int slot, long deadline, long ticket) {
        deadlines[place] = deadline;
        tickets[place] = ticket;
        slots[place] = slot;
        places[slot] = place;
    }

    private void grow() {
        int capacity = Math.max(16, 2 * size);
        deadlines = Arrays.copyOf(deadlines, capacity);
        tickets = Arrays.copyOf(tickets, capacity);
        slots = Arrays.copyOf(slots, capacity);
        places = Arrays.copyOf(places, capacity);
        items = Arrays.copyOf(items, capacity);
        for (int slot = size; slot < capacity; slot++) {
            slots[slot] = slot;
        }
    }
}
