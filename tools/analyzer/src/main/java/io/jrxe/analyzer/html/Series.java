package io.jrxe.analyzer.html;

import java.util.Arrays;

/** Points against time, thinned as they come so that any number fits a chart. Each kept point is the highest of its run. */
final class Series {
    private static final int CAPACITY = 600;

    private long[] times = new long[8];
    private long[] values = new long[8];
    private int size;
    private int stride = 1;
    private int inLast;

    void add(long nanos, long value) {
        if (size > 0 && inLast < stride) {
            inLast++;
            keepHigher(size - 1, nanos, value);
            return;
        }
        if (size == CAPACITY) {
            size /= 2;
            stride *= 2;
            for (int i = 0; i < size; i++) {
                times[i] = times[2 * i];
                values[i] = values[2 * i];
                keepHigher(i, times[2 * i + 1], values[2 * i + 1]);
            }
        } else if (size == times.length) {
            times = Arrays.copyOf(times, 2 * size);
            values = Arrays.copyOf(values, 2 * size);
        }
        times[size] = nanos;
        values[size++] = value;
        inLast = 1;
    }

    private void keepHigher(int index, long nanos, long value) {
        if (value >= values[index]) {
            times[index] = nanos;
            values[index] = value;
        }
    }

    long[] times() {
        return Arrays.copyOf(times, size);
    }

    long[] values() {
        return Arrays.copyOf(values, size);
    }
}
