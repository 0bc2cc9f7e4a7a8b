package io.jrxe.engine.topology;

import java.util.stream.IntStream;

/** The usual shapes of a data centre's network. */
final class Shapes {
    /** The largest fat tree whose hosts a topology can hold. */
    private static final int MAX_K = 40;

    private Shapes() {}

    static Topology star(int hosts, Cable cable, SwitchOptions options) {
        requirePositive(hosts, "host");
        Topology.Builder builder = Topology.builder().addSwitch("s1", options);
        for (int host = 1; host <= hosts; host++) {
            builder.addNic("h" + host, "s1", cable);
        }
        return grouped(builder, hosts);
    }

    static Topology leafSpine(
            int leaves, int spines, int hostsPerLeaf, Cable hostCable, Cable uplink, SwitchOptions options) {
        requirePositive(leaves, "leaf");
        requirePositive(spines, "spine");
        requirePositive(hostsPerLeaf, "host on each leaf");
        Topology.Builder builder = Topology.builder();
        addTier(builder, "leaf", leaves, options);
        addTier(builder, "spine", spines, options);
        for (int leaf = 1; leaf <= leaves; leaf++) {
            addHosts(builder, "leaf", leaf, hostsPerLeaf, hostCable);
            for (int spine = 1; spine <= spines; spine++) {
                builder.addLink("leaf" + leaf, "spine" + spine, uplink);
            }
        }
        return grouped(builder, leaves * hostsPerLeaf);
    }

    static Topology fatTree(int k, Cable cable, SwitchOptions options) {
        if (k < 2 || k > MAX_K || k % 2 != 0) {
            throw new IllegalArgumentException("a fat tree's k must be an even number from 2 to " + MAX_K);
        }
        int half = k / 2;
        Topology.Builder builder = Topology.builder();
        addTier(builder, "edge", k * half, options);
        addTier(builder, "agg", k * half, options);
        addTier(builder, "core", half * half, options);
        for (int pod = 0; pod < k; pod++) {
            for (int place = 0; place < half; place++) {
                int number = pod * half + place + 1;
                addHosts(builder, "edge", number, half, cable);
                for (int up = 1; up <= half; up++) {
                    builder.addLink("edge" + number, "agg" + (pod * half + up), cable);
                    builder.addLink("agg" + number, "core" + (place * half + up), cable);
                }
            }
        }
        return grouped(builder, k * half * half);
    }

    private static Topology grouped(Topology.Builder builder, int hosts) {
        return builder.addGroup(
                        "h",
                        IntStream.rangeClosed(1, hosts)
                                .mapToObj(host -> "h" + host)
                                .toList())
                .build();
    }

    private static void addTier(Topology.Builder builder, String tier, int count, SwitchOptions options) {
        for (int number = 1; number <= count; number++) {
            builder.addSwitch(tier + number, options);
        }
    }

    private static void addHosts(Topology.Builder builder, String tier, int number, int count, Cable cable) {
        for (int host = 1; host <= count; host++) {
            builder.addNic("h" + ((number - 1) * count + host), tier + number, cable);
        }
    }

    private static void requirePositive(int count, String thing) {
        if (count < 1) {
            throw new IllegalArgumentException("there must be at least one " + thing);
        }
    }
}
