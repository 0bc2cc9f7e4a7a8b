package io.jrxe.analyzer.transport.state;

import org.jspecify.annotations.Nullable;

/** The latest requests of one QP, in sequence order. Indices count from the oldest. */
public final class RequestLog {
    private Request[] ring = new Request[4];
    private int head;
    private int size;

    public int size() {
        return size;
    }

    public Request get(int index) {
        return ring[(head + index) & (ring.length - 1)];
    }

    public @Nullable Request last() {
        return size == 0 ? null : get(size - 1);
    }

    /** The index of the first request that ends after this sequence number, or the size. */
    public int indexAt(long sequence) {
        // Most questions are about recent requests, so the search widens from the newest.
        int high = size;
        int low = size - 1;
        for (int step = 2; low > 0 && get(low).end > sequence; step *= 2) {
            high = low;
            low -= step;
        }
        low = Math.max(low, 0);
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (get(middle).end > sequence) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }

    /** The request that uses this sequence number, if it was seen and is remembered. */
    public @Nullable Request covering(long sequence) {
        Request request = atOrAfter(sequence);
        return request != null && request.sequence <= sequence ? request : null;
    }

    public @Nullable Request atOrAfter(long sequence) {
        int index = indexAt(sequence);
        return index < size ? get(index) : null;
    }

    void insert(Request request) {
        if (size == ring.length) {
            Request[] larger = new Request[2 * size];
            for (int i = 0; i < size; i++) {
                larger[i] = get(i);
            }
            ring = larger;
            head = 0;
        }
        if (size > 1 && request.sequence < get(size / 2).sequence) {
            insertNearOldest(request);
            return;
        }
        int index = size++;
        for (; index > 0 && get(index - 1).sequence > request.sequence; index--) {
            ring[(head + index) & (ring.length - 1)] = get(index - 1);
        }
        ring[(head + index) & (ring.length - 1)] = request;
    }

    private void insertNearOldest(Request request) {
        head = (head - 1) & (ring.length - 1);
        size++;
        int index = 0;
        for (; get(index + 1).sequence <= request.sequence; index++) {
            ring[(head + index) & (ring.length - 1)] = get(index + 1);
        }
        ring[(head + index) & (ring.length - 1)] = request;
    }

    @SuppressWarnings("NullAway") // slots outside the size are never read
    public Request removeFirst() {
        Request request = ring[head];
        ring[head] = null;
        head = (head + 1) & (ring.length - 1);
        size--;
        return request;
    }
}
