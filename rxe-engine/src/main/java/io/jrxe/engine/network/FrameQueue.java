package io.jrxe.engine.network;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Frames in order of arrival. They are linked to each other, so an empty queue takes no memory. */
final class FrameQueue {
    @Nullable
    Frame first;

    long bytes;

    private @Nullable Frame last;

    boolean isEmpty() {
        return first == null;
    }

    void add(Frame frame) {
        if (last == null) {
            first = frame;
        } else {
            last.next = frame;
        }
        last = frame;
        bytes += frame.size;
    }

    Frame remove() {
        Frame frame = Objects.requireNonNull(first);
        first = frame.next;
        frame.next = null;
        if (first == null) {
            last = null;
        }
        bytes -= frame.size;
        return frame;
    }
}
