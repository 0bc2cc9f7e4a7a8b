package io.jrxe.engine.core;

import java.util.Arrays;

/** A fabric's time and its pending timers, in an indexed heap. The owner moves the time; nothing here reads a clock. */
public final class Timeline {
    public static final long NEVER = Long.MAX_VALUE;

    private Timer[] heap = new Timer[16];
    private int size;
    private long now;
    private long starts;

    /** Nanoseconds since the fabric began. */
    public long now() {
        return now;
    }

    public long nextDeadline() {
        return size == 0 ? NEVER : heap[0].deadline;
    }

    public Timer newTimer(Runnable onExpiry) {
        return new Timer(onExpiry);
    }

    /** A place in the order of timers with equal deadlines, for one that will be started later. */
    public long ticket() {
        return starts++;
    }

    /** Moves the time forward without firing anything. */
    public void advanceTo(long time) {
        now = Math.max(now, time);
    }

    /** Fires the earliest timer if it is due by {@code limit}, moving the time up to its deadline first. */
    public boolean fireNext(long limit) {
        if (size == 0 || heap[0].deadline > limit) {
            return false;
        }
        Timer timer = heap[0];
        advanceTo(timer.deadline);
        timer.stop();
        timer.onExpiry.run();
        return true;
    }

    /** Moves a timer from this place in the heap to where it belongs. */
    private void settle(Timer timer, int index) {
        while (index > 0 && timer.precedes(heap[(index - 1) / 2])) {
            int parent = (index - 1) / 2;
            place(heap[parent], index);
            index = parent;
        }
        for (int child = 2 * index + 1; child < size; child = 2 * index + 1) {
            if (child + 1 < size && heap[child + 1].precedes(heap[child])) {
                child++;
            }
            if (!heap[child].precedes(timer)) {
                break;
            }
            place(heap[child], index);
            index = child;
        }
        place(timer, index);
    }

    private void place(Timer timer, int index) {
        heap[index] = timer;
        timer.index = index;
    }

    /** A reusable timer. Those with equal deadlines fire in the order they were started, so runs repeat exactly. */
    public final class Timer {
        private static final int STOPPED = -1;

        private final Runnable onExpiry;
        private long deadline;
        private long order;
        private int index = STOPPED;

        private Timer(Runnable onExpiry) {
            this.onExpiry = onExpiry;
        }

        public boolean isRunning() {
            return index != STOPPED;
        }

        /** Starts the timer, or restarts it if it is running. */
        public void start(long delayNanos) {
            startAt(now + delayNanos);
        }

        public void startAt(long time) {
            startAt(time, ticket());
        }

        public void startAt(long time, long ticket) {
            deadline = time;
            order = ticket;
            if (!isRunning()) {
                if (size == heap.length) {
                    heap = Arrays.copyOf(heap, 2 * size);
                }
                index = size++;
            }
            settle(this, index);
        }

        public void stop() {
            if (!isRunning()) {
                return;
            }
            Timer last = heap[--size];
            Arrays.fill(heap, size, size + 1, null);
            if (last != this) {
                settle(last, index);
            }
            index = STOPPED;
        }

        private boolean precedes(Timer other) {
            return deadline != other.deadline ? deadline < other.deadline : order < other.order;
        }
    }
}
