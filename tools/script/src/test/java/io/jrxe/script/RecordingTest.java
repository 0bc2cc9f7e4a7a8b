package io.jrxe.script;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jrxe.script.recording.Check;
import io.jrxe.script.recording.Notice;
import io.jrxe.script.recording.Recording;
import io.jrxe.script.recording.Snapshot;
import io.jrxe.script.recording.Step;
import io.jrxe.script.run.RunOptions;
import io.jrxe.script.syntax.ParsedScript;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** What lessons are drawn from. */
class RecordingTest {
    private static final Script READ = Script.parse("test", """
            title  A READ's "slot"
            # Before.

            # Second paragraph.
            node a
            node b ird=2
            # Narration.
            post a READ length=2000  # Aside.
            a > b READ_REQUEST psn=0
            b > a READ_RESPONSE_FIRST
            expect completion a READ
            # After.
            """);

    @Test
    void commentsNarrate() {
        ParsedScript program = READ.program();
        assertThat(program.title()).isEqualTo("A READ's \"slot\"");
        assertThat(program.introduction()).containsExactly("Before.", "", "Second paragraph.");
        assertThat(program.statements().get(2).narration()).containsExactly("Narration.", "Aside.");
        assertThat(program.conclusion()).containsExactly("After.");
    }

    @Test
    void eachPacketLeavesAndArrivesInAStepOfItsOwn() {
        Recording run = READ.run();
        assertThat(run.steps().stream()
                        .filter(step -> step.packet().isPresent())
                        .map(RecordingTest::summary))
                .containsExactly(
                        "SENT a: 1 posted, PSNs 0 2 2, 1 timers; expects 0, 0 of 0 busy",
                        "ARRIVED b: 1 posted, PSNs 0 2 2, 1 timers; expects 2, 1 of 1 busy",
                        "SENT b: 1 posted, PSNs 0 2 2, 1 timers; expects 2, 1 of 1 busy",
                        "SENT b: 1 posted, PSNs 0 2 2, 1 timers; expects 2, 0 of 1 busy",
                        "ARRIVED a: 1 posted, PSNs 1 2 2, 1 timers; expects 2, 0 of 1 busy",
                        "ARRIVED a: 0 posted, PSNs 2 2 2, 0 timers; expects 2, 0 of 1 busy");
        assertThat(run.checks().stream()
                        .map(check -> run.steps().get(check.step()))
                        .map(step -> step.kind() + " " + step.side()))
                .containsExactly("SENT a", "SENT b", "ARRIVED a");
    }

    @Test
    void aChangedScriptCanGoOnAndSettle() {
        RunOptions options = RunOptions.defaults()
                .set("mtu=4096")
                .set("b.max_dest_rd_atomic=1")
                .fault("b: drop nth=1");
        assertThat(READ.run(options).checks()).hasSize(2);

        Recording run = READ.run(options.keepGoing().settle(Duration.ofSeconds(1)));
        assertThat(run.checks().stream().map(Check::outcome))
                .containsExactly(Check.Outcome.MET, Check.Outcome.FAILED, Check.Outcome.MET);
        assertThat(run.steps().get(0).snapshot().qp("b").orElseThrow().ring().capacity())
                .isEqualTo(1);
        assertThat(run.events())
                .anyMatch(
                        event -> event instanceof Notice notice && notice.type().equals("ORD_ABOVE_PEER_IRD"));
        assertThat(run.ladder(99)).contains("lost", "ACK timer expired");
    }

    @Test
    void aWrongOverrideIsNamed() {
        assertThatThrownBy(() -> READ.run(RunOptions.defaults().set("b.idr=1")))
                .hasMessage("setting 'b.idr=1': 'idr' is not a field of 'node'; did you mean 'ird'?");
        assertThatThrownBy(() -> READ.run(RunOptions.defaults().fault("c: drop")))
                .hasMessage("fault 'c: drop': 'c' is not a node; there is a, b");
    }

    private static String summary(Step step) {
        Snapshot.Qp a = step.snapshot().qp("a").orElseThrow();
        Snapshot.Qp b = step.snapshot().qp("b").orElseThrow();
        return "%s %s: %d posted, PSNs %d %d %d, %d timers; expects %d, %d of %d busy"
                .formatted(
                        step.kind(),
                        step.side(),
                        a.sendQueue().size(),
                        a.requester().oldestUnacknowledged(),
                        a.requester().nextToSend(),
                        a.requester().nextUnused(),
                        a.timers().size(),
                        b.expectedPsn(),
                        b.ring().busy(),
                        b.ring().slots().size());
    }
}
