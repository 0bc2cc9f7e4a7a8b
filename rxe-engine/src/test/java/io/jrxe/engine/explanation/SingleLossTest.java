package io.jrxe.engine.explanation;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.engine.verbs.Bench;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.RemoteAddress;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.WorkCompletion;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** With no retry to spare, whichever packet is lost or late, the failure must name the rule that did it. */
class SingleLossTest {
    @ParameterizedTest
    @ValueSource(strings = {"drop", "hold", "reorder"})
    void everyFailureBlamesTheRule(String action) {
        List<String> explanations = new ArrayList<>();
        for (int nth = 1; nth <= 14; nth++) {
            // The PSNs wrap in the middle of the WRITE.
            QpChange fragile = Bench.SMALL.retryCount(0).sqPsn(0xFF_FFFE).rqPsn(0xFF_FFFE);
            try (Bench bench = new Bench().connect(fragile, fragile)) {
                String rule = action + " nth=" + nth;
                bench.fabric.inject(rule);
                RemoteAddress remote = bench.b.region.remote();
                bench.a.qp.postSend(List.of(
                        SendWr.write(1, remote, bench.a.region.sge(0, 1024)),
                        SendWr.read(2, remote, bench.a.region.sge(1024, 1024)),
                        SendWr.fetchAdd(3, remote, 1, bench.a.region.sge(2048, 8))));
                WorkCompletion first = bench.run(SendWr.write(4, remote));
                if (!first.isSuccess()) {
                    assertThat(first.explanation()).endsWith("'" + rule + "'");
                    explanations.add(first.explanation());
                }
            }
        }
        assertThat(explanations)
                .anyMatch(text -> text.contains("a sequence NAK"))
                .anyMatch(text -> text.contains("a gap in the responses"));
    }
}
