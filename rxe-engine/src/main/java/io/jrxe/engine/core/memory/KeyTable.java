package io.jrxe.engine.core.memory;

import io.jrxe.verbs.Access;
import io.jrxe.verbs.MemoryWindow;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.IntSupplier;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** A device's regions and windows by key. A key is a 24-bit index above an 8-bit tag. */
public final class KeyTable {
    private static final int REMEMBERED_KEYS = 64;

    private final Int2ObjectHashMap<Region> regions = new Int2ObjectHashMap<>();
    private final Int2ObjectHashMap<Window> windows = new Int2ObjectHashMap<>();
    private final Map<Integer, Integer> windowsByRegionKey = new HashMap<>();
    private final ArrayDeque<Integer> recentlyRevoked = new ArrayDeque<>();
    private final IntSupplier candidates;

    /** Keys are drawn from {@code candidates} until one has a free index. */
    public KeyTable(IntSupplier candidates) {
        this.candidates = candidates;
    }

    public Region register(Domain domain, long address, Set<Access> access, Memory memory) {
        Region region = new Region(freeKey(), domain, address, access, memory);
        regions.put(region.key() >>> 8, region);
        return region;
    }

    public void deregister(Region region) {
        regions.remove(region.key() >>> 8);
        if (recentlyRevoked.size() == REMEMBERED_KEYS) {
            recentlyRevoked.removeFirst();
        }
        recentlyRevoked.addLast(region.key());
    }

    public Window allocate(Domain domain, MemoryWindow.Type type) {
        Window window = new Window(this, domain, type, freeKey());
        windows.put(window.key() >>> 8, window);
        return window;
    }

    public void deallocate(Window window) {
        window.unbind();
        windows.remove(window.key() >>> 8);
    }

    /** The number of regions. */
    public int size() {
        return regions.size();
    }

    public int windowCount() {
        return windows.size();
    }

    public int windowsBoundTo(Region region) {
        return windowsByRegionKey.getOrDefault(region.key(), 0);
    }

    @Nullable
    Region get(int key) {
        Region region = regions.get(key >>> 8);
        return region != null && region.key() == key ? region : null;
    }

    /** The window with this key's index, whatever its tag is now. */
    @Nullable
    Window windowAt(int key) {
        return windows.get(key >>> 8);
    }

    boolean wasRevokedRecently(int key) {
        return recentlyRevoked.contains(key);
    }

    void countWindow(Region region, int change) {
        windowsByRegionKey.merge(region.key(), change, (count, more) -> count + more == 0 ? null : count + more);
    }

    private int freeKey() {
        int key = candidates.getAsInt();
        while (regions.containsKey(key >>> 8) || windows.containsKey(key >>> 8)) {
            key = candidates.getAsInt();
        }
        return key;
    }
}
