package io.jrxe.uverbs.memory;

import io.jrxe.engine.core.memory.Memory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;

/**
 * The address space of one process. A system call costs as much as copying a packet, so messages are read ahead and
 * written behind, between the engine's calls of {@link Memory#flush}.
 */
public final class ProcessMemory implements AutoCloseable {
    /** Hears of accesses that fail. */
    public interface Listener {
        void onUnmapped(long address);

        /** The process has exited, or has run another program. */
        void onGone();
    }

    private static final int PAGE = 4096;
    private static final int MOST_PER_CALL = 64 << 10;
    private static final int CACHE_LINE = 64;

    private final FileChannel file;
    private final Listener listener;
    private final ByteBuffer ahead = ByteBuffer.allocateDirect(MOST_PER_CALL).limit(0);
    private final ByteBuffer behind = ByteBuffer.allocateDirect(MOST_PER_CALL);
    private long aheadAddress;
    private long behindAddress;

    /** The file is {@code /proc/PID/mem}. Permission is checked now, and never again. */
    public ProcessMemory(Path path, Listener listener) throws IOException {
        this.file = FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE);
        this.listener = listener;
    }

    public Memory range(long start, long length) {
        return new ProcessRange(this, start, length);
    }

    /** Reads a few bytes that are in no region. If any is unmapped the result is empty, and the listener hears nothing. */
    public Optional<ByteBuffer> peek(long address, int length) {
        ByteBuffer bytes = ByteBuffer.allocate(length);
        try {
            return address >= 0 && file.read(bytes, address) == length ? Optional.of(bytes.flip()) : Optional.empty();
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    /** Finishes writes and forgets reads. */
    public void flush() {
        finishWrites();
        ahead.limit(0);
    }

    @Override
    public void close() {
        try {
            file.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The caller will want {@code expected} bytes from this address on, and wants the first {@code length} now. */
    boolean read(long address, ByteBuffer target, int targetOffset, int length, long expected) {
        for (int done = 0; done < length; ) {
            long from = address + done;
            if ((from < aheadAddress || from >= aheadAddress + ahead.limit())
                    && !fill(from, Math.max(length, expected) - done)) {
                return false;
            }
            int start = (int) (from - aheadAddress);
            int count = Math.min(length - done, ahead.limit() - start);
            target.put(targetOffset + done, ahead, start, count);
            done += count;
        }
        return true;
    }

    void write(long address, ByteBuffer source, int sourceOffset, int length) {
        if (overlaps(address, length, aheadAddress, ahead.limit())) {
            ahead.limit(0);
        }
        for (int done = 0; done < length; ) {
            if (address + done != behindAddress + behind.position() || !behind.hasRemaining()) {
                finishWrites();
                behindAddress = address + done;
            }
            int count = Math.min(length - done, behind.remaining());
            behind.put(behind.position(), source, sourceOffset + done, count).position(behind.position() + count);
            done += count;
        }
    }

    private boolean fill(long address, long wanted) {
        int length = (int) Math.min(wanted, MOST_PER_CALL);
        if (overlaps(address, length, behindAddress, behind.position())) {
            finishWrites();
        }
        aheadAddress = address;
        try {
            if (file.read(ahead.clear().limit(length), address) <= 0) {
                listener.onGone();
            }
        } catch (IOException e) {
            listener.onUnmapped(address);
        }
        return ahead.flip().hasRemaining();
    }

    /** Programs poll a message's last byte, and one copy may store its bytes in any order. So the last word goes last. */
    private void finishWrites() {
        int length = behind.position();
        if (length > 0) {
            int lastWord =
                    length <= CACHE_LINE ? 0 : (int) (((behindAddress + length - 1) & -Long.BYTES) - behindAddress);
            writeOut(0, lastWord);
            writeOut(lastWord, length);
            behind.clear();
        }
    }

    /** Hardware would write to an unmapped page too, as it is pinned, and nobody could look. So that is no failure. */
    private void writeOut(int from, int to) {
        behind.limit(to).position(from);
        while (behind.hasRemaining()) {
            long address = behindAddress + behind.position();
            try {
                if (file.write(behind, address) == 0) {
                    listener.onGone();
                    return;
                }
            } catch (IOException e) {
                listener.onUnmapped(address);
                behind.position((int) Math.min(to, (address | (PAGE - 1)) + 1 - behindAddress));
            }
        }
    }

    private static boolean overlaps(long first, long firstLength, long second, long secondLength) {
        return first < second + secondLength && second < first + firstLength;
    }
}
