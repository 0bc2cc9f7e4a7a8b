package io.jrxe.properties.delivery;

import static net.jqwik.api.Arbitraries.integers;
import static net.jqwik.api.Arbitraries.just;
import static net.jqwik.api.Combinators.combine;

import io.jrxe.properties.delivery.model.Service;
import io.jrxe.properties.hostile.Edit;
import io.jrxe.properties.hostile.Edits;
import io.jrxe.properties.world.Flaw;
import io.jrxe.properties.world.Size;
import io.jrxe.properties.world.Step;
import io.jrxe.properties.world.Verb;
import io.jrxe.properties.world.Worlds;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Tuple;

/** Generates delivery worlds, from the devices, requests and faults of {@link Worlds}. */
public final class Deliveries {
    private Deliveries() {}

    /** QPs of all three services, most of them on their device's SRQ. */
    public static Arbitrary<DeliveryWorld> sharing() {
        Arbitrary<Deed.Action> actions = Arbitraries.oneOf(
                integers().between(0, 8).map(Deed.ArmLimit::new),
                integers().between(1, 16).map(Deed.ResizeSrq::new));
        return worlds(
                Arbitraries.of(QpType.RC, QpType.UC, QpType.UD), Worlds.oneIn(6).map(own -> !own), 15, actions);
    }

    public static Arbitrary<DeliveryWorld> unreliableConnected() {
        return worlds(just(QpType.UC), Worlds.oneIn(5), 5, receives());
    }

    public static Arbitrary<DeliveryWorld> datagrams() {
        return worlds(just(QpType.UD), Worlds.oneIn(5), 45, addressing());
    }

    /** Live UC and UD QPs, and QP 1, among forged packets. */
    public static Arbitrary<DeliveryWorld> hostile() {
        Arbitrary<Integer> opcodes =
                Arbitraries.oneOf(integers().between(0x20, 0x2C), integers().between(0x63, 0x66));
        Arbitrary<List<Edit>> edits = Edits.any(opcodes).list().ofMaxSize(3);
        Arbitrary<Deed.Action> actions = Arbitraries.frequencyOf(
                Tuple.of(
                        6,
                        combine(integers().between(0, 6), Worlds.oneIn(4), edits)
                                .as(Deed.Forge::new)),
                Tuple.of(
                        1,
                        combine(integers().between(0x0F, 0x19), Arbitraries.longs(), edits)
                                .as(Deed.Manage::new)),
                Tuple.of(1, addressing()));
        return worlds(Arbitraries.of(QpType.UC, QpType.UC, QpType.UD), Worlds.oneIn(4), 90, actions);
    }

    private static Arbitrary<DeliveryWorld> worlds(
            Arbitrary<QpType> types, Arbitrary<Boolean> shares, int weight, Arbitrary<Deed.Action> actions) {
        Arbitrary<Flaw> flaws =
                Arbitraries.frequencyOf(Tuple.of(14, Worlds.flaws()), Tuple.of(1, just(Flaw.BAD_LOCAL_KEY)));
        Arbitrary<Size> sizes =
                Arbitraries.oneOf(Worlds.sizes(), integers().between(0, 255).map(bytes -> new Size(0, bytes)));
        Arbitrary<Step> steps = Arbitraries.frequencyOf(
                Tuple.of(
                        55, Worlds.posts(Worlds.qps(), Arbitraries.of(Verb.SEND, Verb.SEND, Verb.WRITE), sizes, flaws)),
                Tuple.of(22, Worlds.waits()),
                Tuple.of(12, Worlds.faults()),
                Tuple.of(8, combine(Worlds.qps(), receives()).as(Deed::new)),
                Tuple.of(weight, combine(Worlds.qps(), actions).as(Deed::new)),
                Tuple.of(10, Worlds.qps().map(qp -> new Step.Move(qp, QpState.RTS))),
                Tuple.of(
                        2,
                        combine(Worlds.qps(), Arbitraries.of(QpState.ERR, QpState.RESET))
                                .as(Step.Move::new)),
                Tuple.of(1, Worlds.qps().map(Step.Drain::new)),
                Tuple.of(2, just(new Step.ResizeCompletionQueues())),
                Tuple.of(1, Worlds.qps().map(Step.CongestionNotice::new)),
                Tuple.of(1, combine(Worlds.sides(), integers().between(1, 20)).as(Step.PortDown::new)));
        return combine(
                        Worlds.worlds(just(1), DeliveryWorld.MAX_PAIRS, steps, 60),
                        combine(types, shares).as(Service::new).list().ofSize(DeliveryWorld.MAX_PAIRS),
                        Arbitraries.of(1100, 4136, 13_000, 256, 42),
                        Arbitraries.of(4, 8, 1, 0))
                .as(DeliveryWorld::new);
    }

    private static Arbitrary<Deed.Action> receives() {
        return integers().between(1, 6).map(Deed.PostReceives::new);
    }

    private static Arbitrary<Deed.Action> addressing() {
        return Arbitraries.oneOf(
                Worlds.oneIn(4).map(leaves -> new Deed.Attach(!leaves)),
                combine(
                                Worlds.oneIn(2),
                                integers().between(0, 2),
                                Worlds.oneIn(5),
                                Arbitraries.of(
                                        Deed.QueueKey.RIGHT,
                                        Deed.QueueKey.RIGHT,
                                        Deed.QueueKey.WRONG,
                                        Deed.QueueKey.TOP_BIT_SET),
                                Arbitraries.of(0, 0x68, 0x02))
                        .as(Deed.Address::new));
    }
}
