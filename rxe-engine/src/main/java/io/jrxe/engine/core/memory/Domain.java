package io.jrxe.engine.core.memory;

import io.jrxe.verbs.Access;
import org.jspecify.annotations.Nullable;

/** A protection domain: the only way from a key to memory. */
public final class Domain {
    private final KeyTable keys;

    public Domain(KeyTable keys) {
        this.keys = keys;
    }

    /**
     * The region that grants this access, or null; {@link #whyNot} then has the reason.
     *
     * @param right null for a local read, which every region allows
     */
    public @Nullable Region find(int key, long address, long length, @Nullable Access right) {
        Region region = keys.get(key);
        boolean granted = region != null
                && region.domain() == this
                && (right == null || region.access().contains(right))
                && region.contains(address, length);
        return granted ? region : null;
    }

    /** The end of a sentence whose subject is the access, such as "ends 256 B past region rkey 0x2a07". */
    public String whyNot(int key, long address, long length, @Nullable Access right) {
        String name = (right == null || right == Access.LOCAL_WRITE ? "lkey 0x" : "rkey 0x") + Integer.toHexString(key);
        Region region = keys.get(key);
        if (region == null) {
            return "uses " + name
                    + (keys.wasRevokedRecently(key) ? ", whose region was deregistered" : ", which names no region");
        }
        if (region.domain() != this) {
            return "uses " + name + ", whose region is in another protection domain than the QP";
        }
        if (right != null && !region.access().contains(right)) {
            return "needs " + right + ", which is not granted by region " + name;
        }
        if (Long.compareUnsigned(address, region.address()) < 0) {
            return "starts " + Long.toUnsignedString(region.address() - address) + " B before region " + name;
        }
        if (!region.contains(address, length)) {
            long excess = address - region.address() - region.memory().length() + length;
            return "ends " + Long.toUnsignedString(excess) + " B past region " + name;
        }
        return "cannot reach the memory behind region " + name;
    }
}
