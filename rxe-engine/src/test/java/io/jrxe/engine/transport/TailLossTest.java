package io.jrxe.engine.transport;

import static io.jrxe.verbs.QpChange.settings;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.engine.fault.FaultRule;
import io.jrxe.engine.kit.Pair;
import io.jrxe.engine.kit.Setup;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.WcStatus;
import io.jrxe.verbs.WorkCompletion;
import org.junit.jupiter.api.Test;

/** The end of a burst is lost, and with it the packet that asks for an ACK. The MTU is 1024. */
class TailLossTest {
    private final Pair pair = Pair.connected(Setup.STRICT, settings().retryCount(1), settings());

    @Test
    void theFirstPacketAfterATimeoutLearnsOfTheProgress() {
        lose(2, 2);
        lose(5, 3);

        pair.run(pair.a.write(1, 4096).signaled());

        assertSucceeded();
        assertThat(pair.a.counter(Counter.LOCAL_ACK_TIMEOUT_ERR)).isEqualTo(2);
    }

    @Test
    void soDoesTheFirstOfTheLastRetryAfterANak() {
        lose(0, 1);
        lose(5, 3);

        pair.run(pair.a.write(1, 4096).signaled());

        assertSucceeded();
        assertThat(pair.a.counter(Counter.RCVD_SEQ_ERR)).isEqualTo(1);
    }

    private void lose(int after, int count) {
        pair.a.device.inject(FaultRule.drop().after(after).count(count));
    }

    private void assertSucceeded() {
        assertThat(pair.a.completions()).extracting(WorkCompletion::status).containsExactly(WcStatus.SUCCESS);
    }
}
