package io.jrxe.uverbs.device;

import io.jrxe.verbs.Gid;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** A device's GIDs by index. Immutable. An entry that has been removed leaves a gap, as in Linux. */
public final class GidTable {
    /** Linux has 1024, but each costs three files. */
    public static final int LENGTH = 16;

    private final SortedMap<Integer, Gid> entries;
    private final List<Gid> present;

    private GidTable(SortedMap<Integer, Gid> entries) {
        this.entries = entries;
        this.present = List.copyOf(entries.values());
    }

    static GidTable of(List<Gid> gids) {
        SortedMap<Integer, Gid> entries = new TreeMap<>();
        gids.forEach(gid -> entries.put(entries.size(), gid));
        return new GidTable(entries);
    }

    public Optional<Gid> at(int index) {
        return Optional.ofNullable(entries.get(index));
    }

    /** In order, without the gaps. */
    List<Gid> present() {
        return present;
    }

    /** Those in use, in order. */
    public List<Integer> indices() {
        return new ArrayList<>(entries.keySet());
    }

    Optional<Integer> indexOf(Gid gid) {
        int place = present.indexOf(gid);
        return place < 0 ? Optional.empty() : Optional.of(indices().get(place));
    }

    GidTable with(int index, Optional<Gid> gid) {
        if (index < 0 || index >= LENGTH) {
            throw new IllegalArgumentException("the GID table has the entries 0 to " + (LENGTH - 1) + ", not " + index);
        }
        SortedMap<Integer, Gid> changed = new TreeMap<>(entries);
        changed.compute(index, (same, old) -> gid.orElse(null));
        return new GidTable(changed);
    }

    /** Such as "GIDs 0 to 2". */
    String describe() {
        if (entries.isEmpty()) {
            return "no GID";
        }
        return entries.lastKey() == entries.size() - 1 ? "GIDs 0 to " + entries.lastKey() : "the GIDs " + indices();
    }
}
