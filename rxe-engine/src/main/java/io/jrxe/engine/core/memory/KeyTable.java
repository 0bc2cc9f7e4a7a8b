package io.jrxe.engine.core.memory;

import io.jrxe.verbs.Access;
import java.util.ArrayDeque;
import java.util.Set;
import java.util.function.IntSupplier;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** A device's regions by key. A key is a 24-bit index above an 8-bit tag. */
public final class KeyTable {
    private static final int REMEMBERED_KEYS = 64;

    private final Int2ObjectHashMap<Region> byIndex = new Int2ObjectHashMap<>();
    private final ArrayDeque<Integer> recentlyRevoked = new ArrayDeque<>();
    private final IntSupplier candidates;

    /** Keys are drawn from {@code candidates} until one has a free index. */
    public KeyTable(IntSupplier candidates) {
        this.candidates = candidates;
    }

    public Region register(Domain domain, long address, Set<Access> access, Memory memory) {
        int key = candidates.getAsInt();
        while (byIndex.containsKey(key >>> 8)) {
            key = candidates.getAsInt();
        }
        Region region = new Region(key, domain, address, access, memory);
        byIndex.put(key >>> 8, region);
        return region;
    }

    public void deregister(Region region) {
        byIndex.remove(region.key() >>> 8);
        if (recentlyRevoked.size() == REMEMBERED_KEYS) {
            recentlyRevoked.removeFirst();
        }
        recentlyRevoked.addLast(region.key());
    }

    public int size() {
        return byIndex.size();
    }

    @Nullable
    Region get(int key) {
        Region region = byIndex.get(key >>> 8);
        return region != null && region.key() == key ? region : null;
    }

    boolean wasRevokedRecently(int key) {
        return recentlyRevoked.contains(key);
    }
}
