package io.jrxe.engine.network;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Shortest paths by number of hops, over the links that work. A flow's hash chooses among equal ones. Routes lead to
 * switches, not hosts, and each is worked out when a packet first needs it.
 */
final class Routes {
    private static final int UNREACHABLE = -1;

    private final List<QueueingSwitch> switches;

    /** By target: how far each switch is from it. */
    private int[] @Nullable [] distances = {};

    /** By switch and target: the ports that lead nearer. */
    private EthernetPort[] @Nullable [] @Nullable [] tables = {};

    /** Most targets lie behind the same ports, and one array for them all stays in the cache. */
    private final Map<List<EthernetPort>, EthernetPort[]> groups = new HashMap<>();

    Routes(List<QueueingSwitch> switches) {
        this.switches = switches;
    }

    /** The links have changed. */
    void forget() {
        distances = new int[switches.size()][];
        tables = new EthernetPort[switches.size()][][];
        groups.clear();
    }

    /** The way from one switch towards another, which is given by its index. */
    @Nullable
    EthernetPort next(QueueingSwitch from, int target, long hash) {
        EthernetPort[] @Nullable [] table = tables[from.index];
        if (table == null) {
            table = new EthernetPort[switches.size()][];
            tables[from.index] = table;
        }
        EthernetPort[] choices = table[target];
        if (choices == null) {
            choices = groups.computeIfAbsent(nearer(from, target), ports -> ports.toArray(EthernetPort[]::new));
            table[target] = choices;
        }
        return choices.length == 0 ? null : choices[(int) (((mix(hash) >>> 32) * choices.length) >>> 32)];
    }

    /** Lets every bit of the value affect the high bits. The factor is 2^64 divided by the golden ratio. */
    static long mix(long value) {
        long product = value * 0x9E37_79B9_7F4A_7C15L;
        return (product ^ product >>> 32) * 0x9E37_79B9_7F4A_7C15L;
    }

    private int[] hopsTo(QueueingSwitch target) {
        int[] hops = new int[switches.size()];
        Arrays.fill(hops, UNREACHABLE);
        hops[target.index] = 0;
        ArrayDeque<QueueingSwitch> frontier = new ArrayDeque<>(List.of(target));
        while (!frontier.isEmpty()) {
            QueueingSwitch reached = frontier.removeFirst();
            for (EthernetPort port : reached.ports) {
                if (port.up && port.peer.owner instanceof QueueingSwitch next && hops[next.index] == UNREACHABLE) {
                    hops[next.index] = hops[reached.index] + 1;
                    frontier.addLast(next);
                }
            }
        }
        return hops;
    }

    private List<EthernetPort> nearer(QueueingSwitch from, int target) {
        int[] hops = Objects.requireNonNullElseGet(distances[target], () -> hopsTo(switches.get(target)));
        distances[target] = hops;
        return from.ports.stream()
                .filter(port -> port.up
                        && port.peer.owner instanceof QueueingSwitch next
                        && hops[next.index] == hops[from.index] - 1)
                .toList();
    }
}
