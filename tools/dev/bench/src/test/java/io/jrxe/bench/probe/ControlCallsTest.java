package io.jrxe.bench.probe;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

class ControlCallsTest {
    @Test
    void eachTimedCallHasANameOfItsOwn() {
        assertThat(ControlCalls.names())
                .contains("ibv_reg_mr", "ibv_modify_qp to RTS", "rdma_connect")
                .doesNotHaveDuplicates();
    }

    @Test
    void aCallIsJudgedByTheCrowdThatSlowsItMost() {
        String output = """
                cqs\tibv_reg_mr\t40.00\t60.00
                ready-qps\tibv_reg_mr\t10.00\t30.00
                jrxe run: 16 processes used rxe0
                srqs\tibv_reg_mr\t20.00\t20.00
                """;

        assertThat(ControlCalls.worstCrowds(output))
                .isEqualTo(
                        Map.of(ControlCalls.amongFew("ibv_reg_mr"), 10.0, ControlCalls.amongMany("ibv_reg_mr"), 30.0));
    }
}
