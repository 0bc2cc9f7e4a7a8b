package io.jrxe.verbs;

import java.util.List;
import java.util.Objects;
import java.util.Set;

/**
 * {@code ibv_mw_bind_info}: the part of a region that a window is to open. The region needs {@link Access#MW_BIND}, and
 * {@link Access#LOCAL_WRITE} if peers may change it, but none of the remote rights.
 */
public record WindowBinding(MemoryRegion region, long offset, long length, Set<Access> access) {
    public WindowBinding {
        Objects.requireNonNull(region, "region");
        access = Set.copyOf(access);
        if (length < 0) {
            throw new VerbsException(Errno.EINVAL, "window length " + length + " is negative");
        }
    }

    public static WindowBinding of(MemoryRegion region, long offset, long length, Access... access) {
        return new WindowBinding(region, offset, length, Set.copyOf(List.of(access)));
    }

    /** The address by which peers name the window's first byte. */
    public long address() {
        return access.contains(Access.ZERO_BASED) ? 0 : region.address() + offset;
    }
}
