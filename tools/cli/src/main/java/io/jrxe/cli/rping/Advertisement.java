package io.jrxe.cli.rping;

import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.RemoteAddress;
import java.nio.ByteBuffer;

/** What every SEND carries: a buffer's address, key and length, big-endian. The server's are all zero, and mean "go on". */
record Advertisement(RemoteAddress buffer, long length) {
    static final int BYTES = 16;
    static final Advertisement GO_ON = new Advertisement(new RemoteAddress(0, 0), 0);

    static Advertisement of(MemoryRegion region) {
        return new Advertisement(region.remote(), region.length());
    }

    static Advertisement read(ByteBuffer bytes) {
        return new Advertisement(
                new RemoteAddress(bytes.getLong(0), bytes.getInt(8)), Integer.toUnsignedLong(bytes.getInt(12)));
    }

    void writeTo(ByteBuffer bytes) {
        bytes.putLong(0, buffer.address()).putInt(8, buffer.rkey()).putInt(12, (int) length);
    }
}
