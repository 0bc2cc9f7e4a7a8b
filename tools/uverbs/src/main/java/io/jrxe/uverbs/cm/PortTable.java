package io.jrxe.uverbs.cm;

import io.jrxe.verbs.Errno;
import io.jrxe.verbs.VerbsException;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;

/** Which ids hold which ports, across all processes of a device. The rules and errors are those of Linux's RDMA CM. */
public final class PortTable {
    private static final int FIRST_EPHEMERAL = 32_768;
    private static final int EPHEMERAL_COUNT = 28_232;

    record Port(Space space, int number) {
        @Override
        public String toString() {
            return "RDMA_PS_" + space + " port " + number;
        }
    }

    private final Map<Port, Set<NativeId>> holders = new HashMap<>();

    /** Takes the port of the id's source address, or for 0 any free one. */
    Port take(NativeId id, Space space) {
        Port port = id.source.port() == 0 ? anyFree(space) : new Port(space, id.source.port());
        requireNoRival(id, port, id.reusesAddress);
        holders.computeIfAbsent(port, key -> new LinkedHashSet<>()).add(id);
        return port;
    }

    void release(NativeId id, Port port) {
        Objects.requireNonNull(holders.get(port)).remove(id);
        holders.remove(port, Set.of());
    }

    /** Ids can share a port if all are willing to, or if their addresses do not overlap. */
    void requireNoRival(NativeId id, Port port, boolean willing) {
        for (NativeId other : holders.getOrDefault(port, Set.of())) {
            boolean sameFamily = id.source.family() == other.source.family();
            if (other == id
                    || (willing && other.reusesAddress)
                    || (!sameFamily && id.keepsToFamily() && other.keepsToFamily())) {
                continue;
            }
            boolean wildcard = id.isWildcard(id.source) || other.isWildcard(other.source);
            if (wildcard || (sameFamily && id.source.gid().equals(other.source.gid()))) {
                throw new VerbsException(
                        wildcard ? Errno.EADDRNOTAVAIL : Errno.EADDRINUSE,
                        "another id is bound to " + port + " at " + other.source);
            }
        }
    }

    private Port anyFree(Space space) {
        int start = ThreadLocalRandom.current().nextInt(EPHEMERAL_COUNT);
        return IntStream.range(start, start + EPHEMERAL_COUNT)
                .mapToObj(index -> new Port(space, FIRST_EPHEMERAL + index % EPHEMERAL_COUNT))
                .filter(port -> !holders.containsKey(port))
                .findFirst()
                .orElseThrow(() -> new VerbsException(
                        Errno.EADDRNOTAVAIL, "all " + EPHEMERAL_COUNT + " ephemeral ports are bound"));
    }
}
