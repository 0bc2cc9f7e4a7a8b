package io.jrxe.analyzer.decode;

import io.jrxe.analyzer.input.Capture;
import io.jrxe.analyzer.input.Frames;
import io.jrxe.text.Words;
import io.jrxe.wire.capture.CapturedFrame;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One pass over a capture, as the events that a selection admits. */
public final class Decoder implements Events, Closeable {
    private static final int PROGRESS_INTERVAL_MASK = (1 << 14) - 1;

    /** A stream that shows nothing but unknown link types for this long will not improve. */
    private static final int UNSUPPORTED_PATIENCE = 100_000;

    /** Decoding in batches keeps the JIT from compiling the whole decoder into each later stage, which took seconds. */
    private static final int BATCH_SIZE = 1024;

    private final String name;
    private final Frames frames;
    private final Selection selection;
    private final Consumer<CaptureCounts> progress;
    private final CaptureCounts tally = new CaptureCounts();
    private final Deque<Event> ready = new ArrayDeque<>();
    private final Dissector dissector;
    private final PacketDecoder transport;
    private final int batchSize;
    private boolean ended;

    /** The progress listener hears of every 16,384th frame. */
    public Decoder(Capture capture, Selection selection, Consumer<CaptureCounts> progress) throws IOException {
        this.name = capture.name();
        this.frames = capture.open();
        this.selection = selection;
        this.progress = progress;
        // A pipe or an interface may make the next frame wait, and its reader should not wait with it.
        batchSize = capture.isRepeatable() ? BATCH_SIZE : 1;
        Consumer<Event> sink = event -> {
            if (selection.admits(event)) {
                ready.add(event);
            }
        };
        dissector = new Dissector(selection.ports(), tally, sink);
        transport = new PacketDecoder(tally, sink);
    }

    @Override
    public @Nullable Event next() throws IOException {
        if (ready.isEmpty() && !ended) {
            readBatch();
        }
        return ready.poll();
    }

    private void readBatch() throws IOException {
        while (ready.size() < batchSize && !ended) {
            CapturedFrame frame = frames.next();
            if (tally.unsupportedFrames == tally.frames && tally.frames >= (frame == null ? 1 : UNSUPPORTED_PATIENCE)) {
                throw new IOException(
                        name + ": " + tally.unsupportedText()
                                + "; jrxe reads Ethernet, Linux cooked, raw IP, ERF, InfiniBand and the others in docs/reference/analyzer.md");
            }
            if (frame == null) {
                ended = true;
            } else {
                dissect(frame);
            }
        }
    }

    private void dissect(CapturedFrame frame) {
        if (tally.frames++ == 0) {
            tally.firstEpochNanos = frame.epochNanos();
        }
        long nanos = frame.epochNanos() - tally.firstEpochNanos;
        tally.latestNanos = Math.max(tally.latestNanos, nanos);
        tally.bytes += frame.length();
        Cursor cursor = new Cursor(frame, nanos);
        dissector.walk(cursor, frame.linkType());
        if (cursor.envelope != null) {
            transport.accept(cursor, cursor.envelope);
        }
        if ((tally.frames & PROGRESS_INTERVAL_MASK) == 0) {
            progress.accept(tally);
        }
    }

    public CaptureCounts tally() {
        return tally;
    }

    /** Whether the file or the selection ends before the traffic did. */
    public boolean cutShort() {
        return frames.cutShort() || tally.latestNanos > selection.toNanos();
    }

    /** Why the rest of the capture could not be read, if it could not. */
    public @Nullable String damage() {
        return frames.damage();
    }

    public List<String> warnings() {
        List<String> warnings = new ArrayList<>(frames.warnings());
        warnings.addAll(tally.warnings());
        if (tally.roceFrames == 0) {
            warnings.add(name + " has no RoCE packets among " + Words.count(tally.frames, "frame") + ". "
                    + tally.other.explanation());
        }
        return warnings;
    }

    @Override
    public void close() throws IOException {
        frames.close();
    }
}
