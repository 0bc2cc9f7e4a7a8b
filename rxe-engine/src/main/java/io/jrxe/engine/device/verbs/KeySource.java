package io.jrxe.engine.device.verbs;

import java.util.OptionalInt;
import java.util.SplittableRandom;
import java.util.function.IntSupplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Proposes keys for new regions. */
public final class KeySource implements IntSupplier {
    private final SplittableRandom random;
    private final @Nullable RandomGenerator secret;
    private OptionalInt first;
    private int nextIndex;

    /**
     * With a {@code secret} generator all 32 bits are unpredictable. Otherwise indices count up from a small one, so keys
     * are easy to read and none comes back before 2^24 others.
     */
    public KeySource(OptionalInt first, SplittableRandom random, @Nullable RandomGenerator secret) {
        this.first = first;
        this.random = random;
        this.secret = secret;
        this.nextIndex = random.nextInt(0x10, 0xF0);
    }

    @Override
    public int getAsInt() {
        int key = first.orElseGet(() -> secret != null ? secret.nextInt() : nextIndex++ << 8 | random.nextInt(256));
        first = OptionalInt.empty();
        return key;
    }
}
