package io.jrxe.properties.cm;

import static io.jrxe.verbs.cm.CmEvent.Type.ESTABLISHED;
import static io.jrxe.verbs.cm.CmEvent.Type.TIMEWAIT_EXIT;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A connect and disconnect under every schedule of up to three drops, duplicates or swaps, of repeated messages too. */
class EveryCmScheduleTest {
    private static final int MAX_FAULTS = 3;
    private static final CmWorld.Host HOST = new CmWorld.Host(1, CmWorld.NEVER, CmWorld.NEVER);

    @ParameterizedTest(name = "the connector disconnects: {0}, the acceptor: {1}")
    @CsvSource({"true,false", "false,true", "true,true"})
    void neitherEndTimesOut(boolean connector, boolean acceptor) {
        CmWorld.Attempt attempt =
                new CmWorld.Attempt(0, 1, 0, MAX_FAULTS, 7, CmWorld.Answer.ACCEPT, plan(connector), plan(acceptor));

        System.out.printf("CM: %d schedules%n", explore(attempt, List.of(), 0));
    }

    /** Runs one schedule, and then each that adds a fault at a message from {@code from} on. Returns how many it ran. */
    private static int explore(CmWorld.Attempt attempt, List<CmWorld.Fault> faults, int from) {
        CmRun run;
        try {
            run = CmRun.check(new CmWorld(0, List.of(HOST, HOST), List.of(attempt), faults));
            assertThat(run.faultsStruck).isEqualTo(faults.size());
            assertThat(run.connectors.get(0).heard(ESTABLISHED)).isTrue();
            for (Application end : List.of(run.connectors.get(0), run.acceptors.get(0))) {
                assertThat(end.last().type()).isEqualTo(TIMEWAIT_EXIT);
                assertThat(end.events).allMatch(event -> event.status() == 0);
            }
        } catch (AssertionError e) {
            throw new AssertionError("under " + faults + ": " + e.getMessage(), e);
        }

        int schedules = 1;
        for (int message = from; faults.size() < MAX_FAULTS && message < run.messagesUntilRest; message++) {
            for (CmWorld.Harm harm : EnumSet.range(CmWorld.Harm.DROP, CmWorld.Harm.SWAP)) {
                List<CmWorld.Fault> more = new ArrayList<>(faults);
                more.add(new CmWorld.Fault(harm, message, 1, 0));
                schedules += explore(attempt, more, message + 1);
            }
        }
        return schedules;
    }

    private static CmWorld.Plan plan(boolean disconnects) {
        return new CmWorld.Plan(false, 1, 1, 7, 0, disconnects ? 0 : CmWorld.NEVER, CmWorld.NEVER);
    }
}
