package io.jrxe.wire.capture;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The part of reading that depends on the file format. */
interface Records {
    long NANOS_PER_SECOND = 1_000_000_000;

    @Nullable
    CapturedFrame next() throws IOException;

    /** Refuses a length that only damage explains, before anything is read or allocated for it. */
    static int checkFrameLength(long length) throws CaptureException {
        if (length > CaptureReader.MAX_FRAME_LENGTH) {
            throw CaptureException.malformed("a record claims " + length + " bytes and the limit is "
                    + CaptureReader.MAX_FRAME_LENGTH + ": the file is damaged");
        }
        return (int) length;
    }

    /** Some writers leave the original length 0. */
    static int originalLength(long stated, int kept) {
        return (int) Math.max(kept, Math.min(stated, Integer.MAX_VALUE));
    }
}
