package io.jrxe.engine.kit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jrxe.verbs.Errno;
import io.jrxe.verbs.VerbsException;

/** Assertions about refused verbs calls. */
public final class Refusals {
    private Refusals() {}

    /** The call must throw with this errno, and a message that has all these words. */
    public static void assertRefused(Runnable call, Errno errno, String... words) {
        assertThatThrownBy(call::run).isInstanceOfSatisfying(VerbsException.class, refusal -> {
            assertThat(refusal.errno()).as(refusal.getMessage()).isEqualTo(errno);
            assertThat(words)
                    .allSatisfy(word -> assertThat(refusal.getMessage()).contains(word));
        });
    }
}
