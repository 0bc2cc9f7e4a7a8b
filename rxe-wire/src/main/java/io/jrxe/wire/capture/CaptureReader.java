package io.jrxe.wire.capture;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.ReadableByteChannel;
import java.nio.file.Path;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/**
 * Reads pcap and pcapng, plain or gzipped, from a stream of any length in constant memory. The content tells the
 * format. Not thread-safe.
 */
public final class CaptureReader implements Closeable {
    /** The longest frame accepted: four times what tcpdump keeps. */
    public static final int MAX_FRAME_LENGTH = 1 << 20;

    private static final int GZIP_MAGIC = 0x1F8B;

    private final ReadableByteChannel channel;
    private final Records records;

    /**
     * Reads the file header, and takes over closing the channel, which must be a blocking one.
     *
     * @throws CaptureException if the content is no capture
     */
    public CaptureReader(ReadableByteChannel channel) throws IOException {
        this.channel = channel;
        try {
            records = recognise(unzipped(new Input(channel)));
        } catch (IOException e) {
            channel.close();
            throw e;
        }
    }

    public static CaptureReader open(Path file) throws IOException {
        return new CaptureReader(FileChannel.open(file));
    }

    private static Input unzipped(Input input) throws IOException {
        if (!input.has(2) || input.unsigned16(0) != GZIP_MAGIC) {
            return input;
        }
        try {
            return new Input(Channels.newChannel(new GZIPInputStream(input.remainder(), 65_536) {
                // Channels would otherwise read on, and lose what it holds if the data is cut short.
                @Override
                public int available() {
                    return 0;
                }
            }));
        } catch (EOFException | ZipException e) {
            throw CaptureException.malformed("not a capture: its gzip header is damaged");
        }
    }

    private static Records recognise(Input input) throws IOException {
        if (!input.has(1)) {
            throw CaptureException.malformed("not a capture: it is empty");
        }
        int magic = input.has(4) ? input.signed32(0) : 0;
        if (magic == PcapngRecords.SECTION_HEADER_BLOCK) {
            return new PcapngRecords(input);
        }
        if (PcapRecords.startsWith(magic)) {
            return new PcapRecords(input);
        }
        throw CaptureException.malformed("not a capture: the content is neither pcap nor pcapng");
    }

    /**
     * The next frame, whose bytes last until the next call, or null at the end.
     *
     * @throws CaptureException if the file is cut short or damaged
     */
    public @Nullable CapturedFrame next() throws IOException {
        return records.next();
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
