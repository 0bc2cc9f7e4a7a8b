package io.jrxe.properties;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jrxe.properties.model.Area;
import io.jrxe.properties.model.Direction;
import io.jrxe.properties.model.Model;
import io.jrxe.properties.model.Outcome;
import io.jrxe.properties.model.Party;
import io.jrxe.properties.model.Request;
import io.jrxe.properties.run.Run;
import io.jrxe.properties.world.Verb;
import io.jrxe.properties.world.World;
import io.jrxe.properties.world.Worlds;
import io.jrxe.verbs.WcOpcode;
import io.jrxe.verbs.WcStatus;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.SplittableRandom;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Assume;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/** A model that allowed everything would prove nothing. This one must notice any one lie about a true run. */
class ModelIsStrictTest {
    enum Lie {
        A_BYTE_OF_THE_REGION_OR_ITS_GUARDS,
        A_BYTE_OF_A_RECEIVE,
        A_BYTE_OF_LOCAL_MEMORY,
        A_COMPLETION_IS_MISSING,
        A_COMPLETION_COMES_TWICE,
        THE_LAST_REQUEST_FAILED,
        ONE_PSN_WAS_NOT_EXECUTED
    }

    @Property(tries = 400, edgeCases = EdgeCasesMode.NONE)
    void anyLieIsNoticed(
            @ForAll("sound") World world, @ForAll Lie lie, @ForAll("failures") WcStatus failure, @ForAll long seed) {
        List<Direction> both = Run.check(world).directions().subList(0, 2);
        Direction direction = both.get(0);
        List<Outcome> outcomes = direction.sendOutcomes;
        Assume.that(!outcomes.isEmpty() && direction.postedPsns() > 0);
        SplittableRandom random = new SplittableRandom(seed);
        Request any = direction.requests.get(random.nextInt(direction.requests.size()));
        // An earlier READ may see any of several values.
        Request last = direction.requests.get(direction.requests.size() - 1);

        switch (lie) {
            case A_BYTE_OF_THE_REGION_OR_ITS_GUARDS -> changeAByte(direction.granted, random);
            case A_BYTE_OF_A_RECEIVE -> changeAByte(any.receive, random);
            case A_BYTE_OF_LOCAL_MEMORY -> changeAByte((any.verb == Verb.READ ? last : any).local, random);
            case A_COMPLETION_IS_MISSING -> outcomes.remove(random.nextInt(outcomes.size()));
            case A_COMPLETION_COMES_TWICE -> outcomes.add(outcomes.get(outcomes.size() - 1));
            case THE_LAST_REQUEST_FAILED -> {
                outcomes.removeIf(outcome -> outcome.id() == last.id);
                outcomes.add(new Outcome(last.id, failure, WcOpcode.SEND, 0, Optional.empty(), OptionalInt.empty()));
                // Else a second cause for ERR would give the lie away, whatever the status.
                direction.requester.stop =
                        failure == WcStatus.WR_FLUSH_ERR ? Party.Stop.WORLD_ENDED : Party.Stop.NOT_STOPPED;
            }
            case ONE_PSN_WAS_NOT_EXECUTED -> direction.executedPsns--;
        }

        assertThatThrownBy(() -> Model.check(direction, both.get(1)))
                .isInstanceOf(AssertionError.class)
                .hasMessageContaining(" is broken: ");
    }

    @Provide
    Arbitrary<World> sound() {
        return Worlds.sound();
    }

    @Provide
    Arbitrary<WcStatus> failures() {
        return Arbitraries.of(EnumSet.complementOf(EnumSet.of(WcStatus.SUCCESS)));
    }

    private static void changeAByte(Area area, SplittableRandom random) {
        byte[] memory = area.buffer().array();
        memory[random.nextInt(memory.length)] ^= (byte) random.nextInt(1, 256);
    }
}
