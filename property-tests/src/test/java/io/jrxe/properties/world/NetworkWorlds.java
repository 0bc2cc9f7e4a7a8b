package io.jrxe.properties.world;

import static net.jqwik.api.Arbitraries.integers;
import static net.jqwik.api.Combinators.combine;

import java.util.ArrayList;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.RandomDistribution;
import net.jqwik.api.Tuple;

/** Puts worlds on switches, and mixes the network's troubles into their scripts. */
public final class NetworkWorlds {
    private record Insertion(int percent, Step step) {}

    private NetworkWorlds() {}

    public static Arbitrary<World> any() {
        Arbitrary<Step> troubles = Arbitraries.frequencyOf(
                Tuple.of(6, bursts()),
                Tuple.of(
                        3,
                        combine(integers().between(0, 30), Arbitraries.of(1, 5, 30, 300, 40_000))
                                .as(Step.Outage::new)),
                Tuple.of(2, storms(Arbitraries.of(5, 100, 2000, 40_000))));
        return on(
                Arbitraries.oneOf(Worlds.any(), Worlds.any(), Worlds.crowdedRings(), Worlds.windows(), XrcWorlds.any()),
                Arbitraries.of(Network.Pfc.class),
                troubles);
    }

    /** Sound worlds on lossless switches, which are congested and paused but never for long, and never fail. */
    public static Arbitrary<World> sound() {
        return on(
                Worlds.sound(),
                Arbitraries.just(Network.Pfc.ALL),
                Arbitraries.oneOf(bursts(), storms(Arbitraries.of(5, 100, 1000))));
    }

    private static Arbitrary<World> on(Arbitrary<World> worlds, Arbitrary<Network.Pfc> pfc, Arbitrary<Step> troubles) {
        Arbitrary<Network> networks = combine(
                        integers().between(1, 3),
                        integers().between(0, 2),
                        Arbitraries.of(100, 10, 1),
                        Arbitraries.of(256, 32, 8, 8),
                        pfc,
                        Arbitraries.frequency(
                                Tuple.of(1, Network.Congestion.UNMARKED),
                                Tuple.of(1, Network.Congestion.MARKED),
                                Tuple.of(2, Network.Congestion.DCQCN)),
                        Arbitraries.of(0, 3))
                .as(Network::new);
        Arbitrary<List<Insertion>> insertions = combine(integers().between(0, 100), troubles)
                .as(Insertion::new)
                .list()
                .ofMaxSize(8)
                .withSizeDistribution(RandomDistribution.uniform());
        return combine(worlds, networks, insertions).as((world, network, inserted) -> {
            List<Step> steps = new ArrayList<>(world.steps());
            inserted.forEach(each -> steps.add(steps.size() * each.percent / 100, each.step));
            return world.with(steps).on(network);
        });
    }

    private static Arbitrary<Step> bursts() {
        return combine(
                        integers().between(0, Network.BYSTANDERS - 1),
                        Arbitraries.of(Side.class),
                        Arbitraries.of(0, 3, 0, 3, 5),
                        Arbitraries.of(8, 64, 128))
                .as(Step.Burst::new);
    }

    private static Arbitrary<Step> storms(Arbitrary<Integer> micros) {
        return combine(Arbitraries.of(Side.class), micros).as(Step.Storm::new);
    }
}
