package io.jrxe.engine.core.memory;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Memory in one heap or direct buffer. */
public final class BufferMemory implements Memory {
    private final ByteBuffer bytes;
    private final ByteOrder order;

    /** Takes the buffer's remaining bytes and its present order. */
    public BufferMemory(ByteBuffer buffer) {
        this.bytes = buffer.slice();
        this.order = buffer.order();
    }

    @Override
    public long length() {
        return bytes.capacity();
    }

    @Override
    public ByteOrder order() {
        return order;
    }

    @Override
    public boolean read(long offset, ByteBuffer target, int targetOffset, int length) {
        target.put(targetOffset, bytes, (int) offset, length);
        return true;
    }

    @Override
    public boolean write(long offset, ByteBuffer source, int sourceOffset, int length) {
        bytes.put((int) offset, source, sourceOffset, length);
        return true;
    }
}
