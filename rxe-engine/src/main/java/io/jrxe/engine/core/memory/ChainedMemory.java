package io.jrxe.engine.core.memory;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;

/** Several pieces of memory, end to end. */
public final class ChainedMemory implements Memory {
    private final Memory[] pieces;

    /** Where each piece starts, and then the total length. */
    private final long[] starts;

    private final ByteOrder order;

    /** There must be at least one piece. */
    public ChainedMemory(List<Memory> pieces) {
        this.order = pieces.get(0).order();
        this.pieces = pieces.stream().filter(piece -> piece.length() > 0).toArray(Memory[]::new);
        this.starts = new long[this.pieces.length + 1];
        for (int i = 0; i < this.pieces.length; i++) {
            starts[i + 1] = starts[i] + this.pieces[i].length();
        }
    }

    public List<Memory> pieces() {
        return List.of(pieces);
    }

    @Override
    public long length() {
        return starts[pieces.length];
    }

    @Override
    public ByteOrder order() {
        return order;
    }

    @Override
    public boolean read(long offset, ByteBuffer target, int targetOffset, int length) {
        return copy(offset, target, targetOffset, length, false);
    }

    @Override
    public boolean write(long offset, ByteBuffer source, int sourceOffset, int length) {
        return copy(offset, source, sourceOffset, length, true);
    }

    @Override
    public boolean flush() {
        boolean flushed = true;
        for (Memory piece : pieces) {
            flushed &= piece.flush();
        }
        return flushed;
    }

    private boolean copy(long offset, ByteBuffer buffer, int bufferOffset, int length, boolean write) {
        int found = Arrays.binarySearch(starts, offset);
        for (int i = found >= 0 ? found : -found - 2; length > 0; i++) {
            long within = offset - starts[i];
            int count = (int) Math.min(length, pieces[i].length() - within);
            if (!(write
                    ? pieces[i].write(within, buffer, bufferOffset, count)
                    : pieces[i].read(within, buffer, bufferOffset, count))) {
                return false;
            }
            offset += count;
            bufferOffset += count;
            length -= count;
        }
        return true;
    }
}
