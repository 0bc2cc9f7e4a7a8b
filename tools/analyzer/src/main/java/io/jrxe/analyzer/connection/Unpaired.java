package io.jrxe.analyzer.connection;

import io.jrxe.analyzer.stream.Route;
import io.jrxe.wire.Psn;
import io.jrxe.wire.Service;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** The half connections that wait for their other half, by their hosts and by the PSNs that they have used. */
final class Unpaired {
    /** So few are simply all tried. */
    private static final int FEW = 64;

    private static final int PSNS_PER_BLOCK = 16;
    private static final int MAX_BLOCKS_EACH = 256;
    private static final int MAX_BLOCKS = 4 * ConnectionTable.MAX_FOLLOWED;

    /** Where to look. The block is -1 for all PSNs. */
    private record Shelf(Route hosts, Service service, int block) {
        @Override
        public boolean equals(Object other) {
            return other instanceof Shelf shelf
                    && block == shelf.block
                    && service == shelf.service
                    && hosts.equals(shelf.hosts);
        }

        @Override
        public int hashCode() {
            return hosts.hashCode() * 0x9E37 + block;
        }
    }

    private final Map<Shelf, Set<Connection>> shelves = new HashMap<>();
    private final Map<Connection, Deque<Integer>> blocksOf = new HashMap<>();
    private int blocks;

    void add(Connection half) {
        blocksOf.computeIfAbsent(half, unused -> new ArrayDeque<>(2));
        put(half, -1);
    }

    void noteRequest(Connection half, int psn) {
        Deque<Integer> used = blocksOf.get(half);
        int block = psn / PSNS_PER_BLOCK;
        if (used == null || (!used.isEmpty() && used.getLast() == block) || !put(half, block)) {
            return;
        }
        used.add(block);
        blocks++;
        while (used.size() > (blocks > MAX_BLOCKS ? 2 : MAX_BLOCKS_EACH)) {
            take(half, used.removeFirst());
            blocks--;
        }
    }

    void remove(Connection half) {
        Deque<Integer> used = blocksOf.remove(half);
        if (used != null) {
            take(half, -1);
            used.forEach(block -> take(half, block));
            blocks -= used.size();
        }
    }

    /** Oldest first. */
    Set<Connection> between(Route hosts, Service service) {
        return shelves.getOrDefault(new Shelf(hosts, service, -1), Set.of());
    }

    /** Offers those that may have used a PSN within reach of this one, the nearest first, until the visitor has enough. */
    void visitNear(Route hosts, Service service, int psn, int reach, Predicate<Connection> wantsMore) {
        Set<Connection> all = between(hosts, service);
        if (all.size() <= FEW) {
            visit(all, wantsMore);
            return;
        }
        for (int step = 0; step <= 2 * reach / PSNS_PER_BLOCK; step++) {
            int offset = (step % 2 == 0 ? step : -step - 1) / 2 * PSNS_PER_BLOCK;
            Shelf shelf = new Shelf(hosts, service, ((psn + offset) & Psn.MASK) / PSNS_PER_BLOCK);
            if (!visit(shelves.getOrDefault(shelf, Set.of()), wantsMore)) {
                return;
            }
        }
    }

    private static boolean visit(Set<Connection> halves, Predicate<Connection> wantsMore) {
        for (Connection half : halves) {
            if (!wantsMore.test(half)) {
                return false;
            }
        }
        return true;
    }

    private boolean put(Connection half, int block) {
        return shelves.computeIfAbsent(shelf(half, block), unused -> new LinkedHashSet<>(2))
                .add(half);
    }

    private void take(Connection half, int block) {
        shelves.computeIfPresent(shelf(half, block), (unused, set) -> set.remove(half) && set.isEmpty() ? null : set);
    }

    private static Shelf shelf(Connection half, int block) {
        return new Shelf(half.forward.route().hosts(), half.service, block);
    }
}
