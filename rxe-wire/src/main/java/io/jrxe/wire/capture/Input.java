package io.jrxe.wire.capture;

import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ReadableByteChannel;
import java.util.zip.ZipException;

/** A window that slides over a stream, so that records are parsed where the channel put them. */
final class Input {
    /** Room for the longest frame together with its record header and options. */
    static final int CAPACITY = CaptureReader.MAX_FRAME_LENGTH + 65_536;

    /** Small enough for the bytes to be in the processor's cache still when they are checked. */
    private static final int READ_LENGTH = 256 * 1024;

    private final ReadableByteChannel channel;
    private final ByteBuffer filling = ByteBuffer.allocateDirect(CAPACITY);
    private final ByteBuffer bytes = filling.duplicate();
    private boolean littleEndian;
    private int start;
    private int end;

    Input(ReadableByteChannel channel) {
        this.channel = channel;
    }

    /** Brings this many bytes into the window, unless the stream ends first. */
    boolean has(int count) throws IOException {
        return end - start >= count || refill(count);
    }

    void require(int count) throws IOException {
        if (!has(count)) {
            throw CaptureException.cutShort();
        }
    }

    private boolean refill(int count) throws IOException {
        filling.limit(end).position(start);
        filling.compact().limit(Math.max(count, READ_LENGTH));
        start = 0;
        try {
            while (filling.position() < count) {
                if (channel.read(filling) < 0) {
                    return false;
                }
            }
            return true;
        } catch (EOFException e) {
            throw CaptureException.cutShort();
        } catch (ZipException e) {
            throw CaptureException.malformed("the compressed data is damaged: " + e.getMessage());
        } finally {
            end = filling.position();
        }
    }

    void skip(long count) throws IOException {
        long left = count;
        while (left > end - start) {
            left -= end - start;
            start = end;
            require(1);
        }
        start += (int) left;
    }

    void littleEndian(boolean value) {
        littleEndian = value;
    }

    int unsigned8(int index) {
        return bytes.get(start + index) & 0xFF;
    }

    int unsigned16(int index) {
        char value = bytes.getChar(start + index);
        return littleEndian ? Character.reverseBytes(value) : value;
    }

    int signed32(int index) {
        int value = bytes.getInt(start + index);
        return littleEndian ? Integer.reverseBytes(value) : value;
    }

    long unsigned32(int index) {
        return Integer.toUnsignedLong(signed32(index));
    }

    long signed64(int index) {
        long value = bytes.getLong(start + index);
        return littleEndian ? Long.reverseBytes(value) : value;
    }

    ByteBuffer buffer() {
        return bytes;
    }

    int offset() {
        return start;
    }

    /** Whatever has been read and not yet skipped, followed by the rest of the stream. */
    InputStream remainder() {
        byte[] head = new byte[end - start];
        bytes.get(start, head);
        return new SequenceInputStream(new ByteArrayInputStream(head), Channels.newInputStream(channel)) {
            // GZIPInputStream looks for a further member only while this says that there is more.
            @Override
            public int available() {
                return 1;
            }
        };
    }
}
