package io.jrxe.engine.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.jrxe.engine.kit.Pair;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.cm.CmEvent;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** A Duration can be far longer than a long counts in nanoseconds. */
class EndlessWaitTest {
    private static final Duration FOREVER = ChronoUnit.FOREVER.getDuration();

    private final Pair pair = Pair.connected();

    @Test
    void everyWaitInVirtualTimeEndsEmptyAndTheFabricWorksOn() {
        assertThatExceptionOfType(VerbsException.class)
                .isThrownBy(() -> pair.a.cq.await(FOREVER))
                .extracting(VerbsException::errno)
                .isEqualTo(Errno.ETIMEDOUT);
        assertThat(pair.a.cq.cursor().next(FOREVER)).isFalse();
        assertThat(pair.a.device.getAsyncEvent(FOREVER)).isEmpty();
        assertThat(pair.a.device.createCompletionChannel().getCqEvent(FOREVER)).isEmpty();
        assertThat(pair.a.device.createEventChannel().getEvent(FOREVER)).isEmpty();
        assertThat(pair.a.device.createEventChannel().awaitEvent(Set.of(CmEvent.Type.ESTABLISHED), FOREVER))
                .isFalse();
        assertThat(pair.fabric.step(FOREVER)).isFalse();
        assertThat(pair.fabric.runUntilIdle(FOREVER)).isTrue();
        pair.fabric.advance(FOREVER);

        pair.a.post(pair.a.write(1, 8));

        assertThat(pair.a.cq.await(FOREVER).isSuccess()).isTrue();
    }
}
