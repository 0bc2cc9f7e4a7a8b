package io.jrxe.analyzer.input;

import java.io.IOException;

/** Frames that can be read from the start, and perhaps more than once. */
public interface Capture {
    String name();

    Frames open() throws IOException;

    /** Whether {@link #open} works a second time. A {@link Spool} makes it so. */
    boolean isRepeatable();
}
