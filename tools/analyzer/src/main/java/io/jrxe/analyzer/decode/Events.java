package io.jrxe.analyzer.decode;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A sequence of events. */
public interface Events {
    /** The next event, or null at the end. */
    @Nullable
    Event next() throws IOException;
}
