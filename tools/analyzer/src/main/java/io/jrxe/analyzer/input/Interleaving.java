package io.jrxe.analyzer.input;

import io.jrxe.wire.capture.CapturedFrame;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Files that overlap in time, read as one in the order of time. Each is opened only when its first frame is due. */
final class Interleaving implements Frames {
    /** Gives each file that overlaps another interfaces of its own, since it was captured somewhere else. */
    private static final int INTERFACES_PER_FILE = 1 << 16;

    private static final int MAX_OPEN = 64;

    /** A file, and the time of its first frame. */
    record Part(Capture capture, long startNanos) {}

    private record Head(Frames frames, CapturedFrame frame, int place) {}

    private final Deque<Part> unopened;
    private final Queue<Head> heads = new PriorityQueue<>(
            Comparator.<Head>comparingLong(head -> head.frame.epochNanos()).thenComparingInt(Head::place));
    private final List<String> warnings = new ArrayList<>();
    private @Nullable Head current;
    private int places;
    private boolean cutShort;
    private @Nullable String damage;

    /** The parts come in the order of their starts. */
    Interleaving(List<Part> parts) {
        unopened = new ArrayDeque<>(parts);
    }

    @Override
    public @Nullable CapturedFrame next() throws IOException {
        if (current != null) {
            advance(current.frames, current.place);
        }
        while (damage == null
                && !unopened.isEmpty()
                && heads.size() < MAX_OPEN
                && (heads.isEmpty()
                        || unopened.getFirst().startNanos
                                < heads.element().frame.epochNanos())) {
            Part part = unopened.removeFirst();
            advance(part.capture.open(), heads.isEmpty() ? places : ++places);
        }
        current = damage == null ? heads.poll() : null;
        if (current == null) {
            return null;
        }
        CapturedFrame frame = current.frame;
        return current.place == 0
                ? frame
                : new CapturedFrame(
                        frame.epochNanos(),
                        frame.linkType(),
                        frame.interfaceId() + current.place * INTERFACES_PER_FILE,
                        frame.buffer(),
                        frame.offset(),
                        frame.length(),
                        frame.originalLength());
    }

    private void advance(Frames frames, int place) throws IOException {
        CapturedFrame frame = frames.next();
        if (frame != null) {
            heads.add(new Head(frames, frame, place));
            return;
        }
        warnings.addAll(frames.warnings());
        cutShort = frames.cutShort();
        damage = frames.damage();
        frames.close();
    }

    @Override
    public List<String> warnings() {
        List<String> all = new ArrayList<>(warnings);
        if (places > 0) {
            all.add(
                    "the files overlap in time, so they are no rotated series: their frames were merged and numbered by time");
        }
        return all;
    }

    @Override
    public boolean cutShort() {
        return cutShort;
    }

    @Override
    public @Nullable String damage() {
        return damage;
    }

    @Override
    public void close() throws IOException {
        if (current != null) {
            current.frames.close();
        }
        for (Head head : heads) {
            head.frames.close();
        }
    }
}
