package io.jrxe.verbs;

import java.util.Set;

/**
 * Registered memory. Closing it revokes its keys at once, even in the middle of a message, but fails with {@code EBUSY}
 * while a window is bound to it.
 */
public interface MemoryRegion extends AutoCloseable {
    /** The address of the first byte, as work requests and peers name it. */
    long address();

    long length();

    int lkey();

    int rkey();

    Set<Access> access();

    /** The whole region, for a local work request. */
    default Sge sge() {
        return sge(0, length());
    }

    /** A part of the region. As on hardware, the range is checked when the device uses it. */
    default Sge sge(long offset, long length) {
        return new Sge(address() + offset, length, lkey());
    }

    /** The start of the region, for a peer's work request. */
    default RemoteAddress remote() {
        return new RemoteAddress(address(), rkey());
    }

    @Override
    void close();
}
