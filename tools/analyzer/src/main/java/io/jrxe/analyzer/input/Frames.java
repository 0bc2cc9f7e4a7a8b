package io.jrxe.analyzer.input;

import io.jrxe.wire.capture.CapturedFrame;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One pass over a capture. */
public interface Frames extends Closeable {
    /** The next frame, whose bytes last until the next call, or null at the end. */
    @Nullable
    CapturedFrame next() throws IOException;

    /** What the reader should know about the frames so far, such as a file that was cut short. */
    List<String> warnings();

    /** Whether the capture is known to end before the traffic did. */
    boolean cutShort();

    /** Why the rest could not be read, if it could not. The frames before are sound. */
    default @Nullable String damage() {
        return null;
    }
}
