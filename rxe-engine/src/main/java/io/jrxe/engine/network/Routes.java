package io.jrxe.engine.network;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Shortest paths by number of hops, over the links that work. A flow's hash chooses among equal ones. Routes lead to
 * switches, not hosts, and each is worked out when a packet first needs it.
 */
final class Routes {
    private static final int UNREACHABLE = -1;

    /** For each switch, how far it is from one other, and by which ports it gets nearer. */
    @SuppressWarnings("ArrayRecordComponent") // it is never compared
    private record Tree(int[] hops, EthernetPort[] @Nullable [] nearer) {}

    private final List<QueueingSwitch> switches;
    private @Nullable Tree[] trees = new Tree[0];

    Routes(List<QueueingSwitch> switches) {
        this.switches = switches;
    }

    /** The links have changed. */
    void forget() {
        trees = new Tree[switches.size()];
    }

    @Nullable
    EthernetPort next(QueueingSwitch from, Nic destination, long hash) {
        if (from == destination.edge) {
            return destination.port.up ? destination.port.peer : null;
        }
        Tree tree = trees[destination.edge.index];
        if (tree == null) {
            tree = new Tree(hopsTo(destination.edge), new EthernetPort[switches.size()][]);
            trees[destination.edge.index] = tree;
        }
        EthernetPort[] choices = tree.nearer[from.index];
        if (choices == null) {
            choices = nearer(from, tree.hops);
            tree.nearer[from.index] = choices;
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

    private static EthernetPort[] nearer(QueueingSwitch from, int[] hops) {
        return from.ports.stream()
                .filter(port -> port.up
                        && port.peer.owner instanceof QueueingSwitch next
                        && hops[next.index] == hops[from.index] - 1)
                .toArray(EthernetPort[]::new);
    }
}
