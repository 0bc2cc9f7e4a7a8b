package io.jrxe.analyzer.input;

import io.jrxe.wire.capture.CaptureException;
import io.jrxe.wire.capture.CaptureReader;
import io.jrxe.wire.capture.CapturedFrame;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.ReadableByteChannel;
import java.nio.file.Path;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The frames of one file, in whichever form its content shows: pcap, pcapng or a hex dump, compressed or not. */
public final class CaptureFile implements Closeable {
    /** pcap with two time resolutions in two byte orders, and pcapng. */
    private static final Set<Integer> MAGIC_NUMBERS =
            Set.of(0xA1B2_C3D4, 0xD4C3_B2A1, 0xA1B2_3C4D, 0x4D3C_B2A1, 0x0A0D_0D0A);

    /** What the longest signature of a compressed file takes. */
    private static final int HEAD_LENGTH = 12;

    /** A text with a NUL this early is no text. */
    private static final int TEXT_SAMPLE_LENGTH = 512;

    private interface Source {
        @Nullable
        CapturedFrame next() throws IOException;
    }

    private final ReadableByteChannel channel;
    private final Source source;
    private @Nullable HexDump dump;

    /** Takes over closing the channel. */
    CaptureFile(ReadableByteChannel file) throws IOException {
        PeekedChannel content = new PeekedChannel(file);
        try {
            if (!isBinaryCapture(content)) {
                ReadableByteChannel expanded = Decompression.of(content.peek(HEAD_LENGTH), content);
                content = expanded == null ? content : new PeekedChannel(expanded);
            }
            if (isBinaryCapture(content) || content.peek(1).length == 0) {
                source = new CaptureReader(content)::next;
            } else {
                requireText(content.peek(TEXT_SAMPLE_LENGTH));
                dump = HexDump.read(Channels.newInputStream(content));
                source = dump::next;
            }
        } catch (IOException e) {
            content.close();
            throw e;
        }
        channel = content;
    }

    /** Whether a regular file holds packets in a form that the analyzer reads, even if it is damaged. */
    public static boolean holdsPackets(Path file) {
        try (PeekedChannel content = new PeekedChannel(FileChannel.open(file))) {
            if (isBinaryCapture(content)) {
                return true;
            }
            try (CaptureFile capture = new CaptureFile(content)) {
                return capture.next() != null;
            }
        } catch (CaptureException e) {
            return e.isCutShort();
        } catch (IOException notACapture) {
            return false;
        }
    }

    private static boolean isBinaryCapture(PeekedChannel content) throws IOException {
        byte[] head = content.peek(Integer.BYTES);
        return head.length == Integer.BYTES
                && MAGIC_NUMBERS.contains(ByteBuffer.wrap(head).getInt());
    }

    private static void requireText(byte[] sample) throws IOException {
        for (byte each : sample) {
            if (each == 0) {
                throw new IOException(
                        "not a capture: the content is neither pcap nor pcapng, nor a hex dump in ASCII or"
                                + " UTF-8. Unpack an archive first, and convert another format with editcap -F pcapng");
            }
        }
    }

    /** The next frame, whose bytes last until the next call, or null at the end. */
    @Nullable
    CapturedFrame next() throws IOException {
        return source.next();
    }

    /** Whether a frame so far came without a time. */
    boolean lacksTimes() {
        return dump != null && dump.lacksTimes();
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
