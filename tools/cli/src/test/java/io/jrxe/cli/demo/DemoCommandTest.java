package io.jrxe.cli.demo;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.cli.Invocation;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DemoCommandTest {
    @ParameterizedTest
    @ValueSource(strings = {"demo", "demo --profile LINUX", "demo --udp --bind 127.0.0.1:0"})
    void drawsAndChecksEveryStep(String line) {
        Invocation demo = Invocation.of(line).exits(0);
        assertThat(demo.out())
                .containsSubsequence(
                        "SEND_ONLY",
                        "WRITE_MIDDLE",
                        "READ_RESPONSE_LAST",
                        "left 42",
                        "X lost",
                        "NAK sequence error psn=109",
                        "All data arrived");
        assertThat(demo.out().lines()).allMatch(text -> text.length() <= 80);
        assertThat(demo.err()).doesNotContain("warning");
    }

    @Test
    void aRuleActsOnResponsesToo() {
        Invocation demo = Invocation.of("demo --fault", "drop opcode=RC_ATOMIC_ACKNOWLEDGE nth=1")
                .exits(0);
        assertThat(demo.out()).containsSubsequence("FETCH_ADD", "lost X", "timer expired", "FETCH_ADD", "left 42");
        assertThat(demo.err()).isEmpty();
    }

    @Test
    void aRuleKeepsItsDirectionHoweverItIsSpelled() {
        for (String direction : new String[] {"dir=in", "direction=in", "DIR = in"}) {
            Invocation demo =
                    Invocation.of("demo --fault", "drop nth=1 " + direction).exits(0);
            assertThat(demo.out().lines().filter(line -> line.contains("psn=100") && line.contains("lost")))
                    .singleElement()
                    .asString()
                    .contains("ACK");
        }
    }

    @Test
    void aRuleThatNeverMatchedIsReported() {
        assertThat(Invocation.of("demo --fault", "drop psn=5").exits(0).err()).contains("psn=5' never acted");
    }

    @Test
    void aFailureShowsItsLadderItsDropsAndItsCause() {
        Invocation demo = Invocation.of("demo --fault partition").exits(1);
        assertThat(demo.out()).contains("X lost").doesNotContain("Checked");
        assertThat(demo.err()).contains("drop_by_rule=8", "SEND failed with RETRY_EXC_ERR: ");
    }

    @Test
    void wrongDataIsNoticed() {
        Invocation demo = Invocation.of("demo --icrc off --fault", "corrupt opcode=RC_RDMA_READ_RESPONSE_MIDDLE")
                .exits(1);
        assertThat(demo.err()).contains("wrong data in the READ");
    }

    @Test
    void jsonHasALineForEachStepAndTheTraceStaysOutOfIt() {
        Invocation demo = Invocation.of("demo --json --trace").exits(0);
        assertThat(demo.out().lines()).hasSize(5).allMatch(line -> line.startsWith("{\"event\":\"step\""));
        assertThat(demo.err()).contains("requester sent", "responder received");
    }
}
