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
import java.util.Arrays;
import java.util.List;

/** Copies chosen frames of a capture, unchanged, into a small one. */
public final class Extract {
    private static final String APPLICATION = "jrxe analyze --extract";

    /** pcap has no place for the writer's name but a reserved word of its header, which readers ignore. */
    private static final byte[] PCAP_MARK = {'j', 'r', 'x', 'e'};

    private static final int PCAP_MARK_OFFSET = 12;

    private Extract() {}

    /** Whether a file that starts so is an extract. */
    public static boolean wrote(byte[] head) {
        return holds(head, 0, PcapngWriter.header(APPLICATION)) || holds(head, PCAP_MARK_OFFSET, PCAP_MARK);
    }

    static boolean holds(byte[] head, int offset, byte[] part) {
        return head.length >= offset + part.length
                && Arrays.equals(head, offset, offset + part.length, part, 0, part.length);
    }

    /**
     * Writes pcap, or pcapng if the name says so. A pcap file has one link type, which the first frame decides.
     *
     * @param numbers in ascending order
     * @return how many frames were written
     */
    public static int write(Capture capture, List<Long> numbers, Path file) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        PcapngWriter pcapng = CaptureFormat.forFileName(file.toString()) == CaptureFormat.PCAPNG
                ? new PcapngWriter(bytes, APPLICATION)
                : null;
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
                if (pcapng != null) {
                    pcapng.write(frame, List.of());
                    written++;
                    continue;
                }
                if (writer == null) {
                    linkType = frame.linkType();
                    writer = new CaptureWriter(bytes, CaptureFormat.PCAP, linkType);
                }
                if (frame.linkType() == linkType) {
                    writer.write(frame.epochNanos(), frame.bytes(), frame.originalLength());
                    written++;
                }
            }
        }
        byte[] content = bytes.toByteArray();
        if (pcapng == null && written > 0) {
            System.arraycopy(PCAP_MARK, 0, content, PCAP_MARK_OFFSET, PCAP_MARK.length);
        }
        try {
            Files.write(file, content);
        } catch (IOException e) {
            throw FileSeries.explain(file, e);
        }
        return written;
    }
}
