package io.jrxe.wire.capture;

import java.io.IOException;

/** A file is no capture, or stops being one. */
public final class CaptureException extends IOException {
    private static final long serialVersionUID = 1L;

    private final boolean cutShort;

    private CaptureException(String message, boolean cutShort) {
        super(message);
        this.cutShort = cutShort;
    }

    static CaptureException malformed(String message) {
        return new CaptureException(message, false);
    }

    static CaptureException cutShort() {
        return new CaptureException("the file ends in the middle of a record", true);
    }

    /** Whether the file merely ends early, as when its writer was killed. Everything read before is sound. */
    public boolean isCutShort() {
        return cutShort;
    }
}
