package io.jrxe.script.run;

import io.jrxe.verbs.FastRegion;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.MemoryWindow;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Named memory: a region, a window, or what a side without a device is taken to have. */
final class NamedMemory {
    long address;
    int key;

    /** Empty if the script cannot reach them. */
    ByteBuffer bytes = ByteBuffer.allocate(0);

    @Nullable
    MemoryRegion region;

    @Nullable
    FastRegion fastRegion;

    @Nullable
    MemoryWindow window;

    NamedMemory(long address, int key) {
        this.address = address;
        this.key = key;
    }

    static NamedMemory of(MemoryRegion region, ByteBuffer bytes) {
        NamedMemory area = new NamedMemory(region.address(), region.rkey());
        area.region = region;
        area.bytes = bytes;
        return area;
    }

    MemoryRegion region() {
        return Objects.requireNonNull(region);
    }

    /** The tag for its next binding or registration. */
    int nextTag() {
        return (key + 1) & 0xFF;
    }

    boolean holds(long offset, long length) {
        return offset >= 0 && offset <= bytes.capacity() - length;
    }

    /** Words are little-endian, as on most hosts. */
    ByteBuffer slice(long offset, int length) {
        if (!holds(offset, length)) {
            throw new Mismatch(
                    "a place inside the " + bytes.capacity() + " B of this memory", length + " B at offset " + offset);
        }
        return bytes.slice((int) offset, length).order(ByteOrder.LITTLE_ENDIAN);
    }
}
