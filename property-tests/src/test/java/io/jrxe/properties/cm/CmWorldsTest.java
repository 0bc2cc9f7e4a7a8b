package io.jrxe.properties.cm;

import static io.jrxe.wire.cm.CmType.MRA;

import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.RandomDistribution;
import net.jqwik.api.statistics.Statistics;
import net.jqwik.api.statistics.StatisticsReport;

/** Generated applications and faults. {@link Judge} and {@link CmRun} say what each world is held to. */
@StatisticsReport(onFailureOnly = true)
class CmWorldsTest {
    @Property(tries = 500, edgeCases = EdgeCasesMode.NONE)
    void bothEndsAgreeOrTimeOutAndNothingLeaks(@ForAll("worlds") CmWorld world) {
        CmRun run = CmRun.check(world);

        for (String common : List.of("data flowed", "REJECTED", "UNREACHABLE", "TIMEWAIT_EXIT", "CONNECT_RESPONSE")) {
            cover(common, run.seen.contains(common), 5);
        }
        for (String rare : List.of("half open", "DREQs crossed", "DEVICE_REMOVAL")) {
            cover(rare, run.seen.contains(rare), 1);
        }
        cover("MRA", run.wire.saw(MRA), 5);
    }

    @Provide
    Arbitrary<CmWorld> worlds() {
        Arbitrary<CmWorld.Host> hosts =
                Combinators.combine(between(0, 2), seldom(12), seldom(25)).as(CmWorld.Host::new);
        Arbitrary<CmWorld.Plan> plans = Combinators.combine(
                        Arbitraries.of(false, true),
                        between(0, 16),
                        between(0, 16),
                        between(0, 7),
                        ticks(),
                        seldom(2),
                        seldom(4))
                .as(CmWorld.Plan::new);
        Arbitrary<CmWorld.Answer> answers =
                Arbitraries.oneOf(Arbitraries.just(CmWorld.Answer.ACCEPT), Arbitraries.of(CmWorld.Answer.class));
        Arbitrary<CmWorld.Attempt> attempts = Combinators.combine(
                        between(0, 2), between(0, 2), ticks(), between(0, 4), between(0, 7), answers, plans, plans)
                .as(CmWorld.Attempt::new);
        Arbitrary<CmWorld.Fault> faults = Combinators.combine(
                        Arbitraries.of(CmWorld.Harm.class),
                        between(0, 20),
                        Arbitraries.of(1, 1, 2, 4, 8, 1000),
                        between(1, 300))
                .as(CmWorld.Fault::new);
        return Combinators.combine(
                        Arbitraries.longs(),
                        hosts.list().ofMinSize(2).ofMaxSize(3),
                        attempts.list().ofMinSize(1).ofMaxSize(6),
                        faults.list().ofMaxSize(6))
                .as(CmWorld::new);
    }

    /** Mostly within a handshake, and otherwise among its resends. */
    private static Arbitrary<Integer> ticks() {
        return Arbitraries.oneOf(between(0, 2), between(0, 6), between(0, 120));
    }

    /** A time once in {@code odds}, and otherwise never. */
    private static Arbitrary<Integer> seldom(int odds) {
        return Combinators.combine(between(1, odds), ticks()).as((draw, time) -> draw == odds ? time : CmWorld.NEVER);
    }

    private static Arbitrary<Integer> between(int least, int most) {
        return Arbitraries.integers().between(least, most).withDistribution(RandomDistribution.uniform());
    }

    private static void cover(String label, boolean happened, double leastPercent) {
        Statistics.label(label)
                .collect(happened)
                .coverage(checker -> checker.check(true).percentage(percent -> percent >= leastPercent));
    }
}
