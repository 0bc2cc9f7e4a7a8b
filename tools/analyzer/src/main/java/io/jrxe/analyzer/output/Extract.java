package io.jrxe.analyzer.output;

import io.jrxe.analyzer.input.Capture;
import io.jrxe.analyzer.input.FileSeries;
import io.jrxe.analyzer.input.Frames;
import io.jrxe.wire.capture.CaptureFormat;
import io.jrxe.wire.capture.CaptureWriter;
import io.jrxe.wire.capture.CapturedFrame;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Copies chosen frames of a capture, unchanged, into a small one. */
public final class Extract {
    private Extract() {}

    /**
     * Writes pcap, or pcapng if the name says so. One file has one link type, which the first frame decides.
     *
     * @param numbers in ascending order
     * @return how many frames were written
     */
    public static int write(Capture capture, List<Long> numbers, Path file) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        int written = 0;
        try (Frames frames = capture.open()) {
            CaptureWriter writer = null;
            int linkType = -1;
            long number = 0;
            for (long wanted : numbers) {
                CapturedFrame frame = null;
                for (; number < wanted; number++) {
                    frame = frames.next();
                }
                if (frame == null) {
                    throw new IOException(capture.name() + " changed while it was being read");
                }
                if (writer == null) {
                    linkType = frame.linkType();
                    writer = new CaptureWriter(bytes, CaptureFormat.forFileName(file.toString()), linkType);
                }
                if (frame.linkType() == linkType) {
                    writer.write(frame.epochNanos(), frame.bytes(), frame.originalLength());
                    written++;
                }
            }
        }
        try {
            Files.write(file, bytes.toByteArray());
        } catch (IOException e) {
            throw FileSeries.explain(file, e);
        }
        return written;
    }
}
