package io.jrxe.script.syntax;

import java.time.Duration;

/** What one script may use. */
public final class Bounds {
    public static final int TEXT_BYTES = 1 << 20;

    /** Statements, packets and timers in one run. */
    public static final int STEPS = 20_000;

    /** The time of one run. */
    public static final Duration TIME = Duration.ofHours(1);

    /** How long an expectation waits unless it says otherwise. The connection manager gives up after 69 s. */
    public static final Duration PATIENCE = Duration.ofSeconds(100);

    /** All regions and buffers together. */
    public static final int MEMORY_BYTES = 16 << 20;

    /** Work requests in one queue, and so also the highest count. */
    public static final int QUEUE_DEPTH = 1024;

    /** An injected packet may be longer than any MTU, but must fit the link. */
    public static final int PAYLOAD_BYTES = 8192;

    /** Declared names, and also links. */
    public static final int NAMES = 128;

    /** Fault rules on one node at one time. */
    public static final int FAULTS = 32;

    private Bounds() {}
}
