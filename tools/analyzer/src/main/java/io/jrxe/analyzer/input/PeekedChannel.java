package io.jrxe.analyzer.input;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ReadableByteChannel;
import java.util.Arrays;

/** A channel whose first bytes can be looked at before they are read, even from a pipe. */
final class PeekedChannel implements ReadableByteChannel {
    private final ReadableByteChannel channel;
    private byte[] head = new byte[0];
    private int replayed;
    private boolean ended;

    PeekedChannel(ReadableByteChannel channel) {
        this.channel = channel;
    }

    /** The first bytes, or all if there are fewer. */
    byte[] peek(int count) throws IOException {
        if (head.length < count) {
            byte[] longer = Arrays.copyOf(head, count);
            ByteBuffer filling = ByteBuffer.wrap(longer).position(head.length);
            while (filling.hasRemaining() && !ended) {
                ended = channel.read(filling) < 0;
            }
            head = Arrays.copyOf(longer, filling.position());
        }
        return Arrays.copyOf(head, Math.min(count, head.length));
    }

    /** Whether a reader has asked for more than there is. */
    boolean isExhausted() {
        return ended && replayed == head.length;
    }

    @Override
    public int read(ByteBuffer target) throws IOException {
        if (replayed < head.length) {
            int count = Math.min(target.remaining(), head.length - replayed);
            target.put(head, replayed, count);
            replayed += count;
            return count;
        }
        int count = ended ? -1 : channel.read(target);
        ended = count < 0;
        return count;
    }

    @Override
    public boolean isOpen() {
        return channel.isOpen();
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
