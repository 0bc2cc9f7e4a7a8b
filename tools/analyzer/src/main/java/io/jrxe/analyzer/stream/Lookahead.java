package io.jrxe.analyzer.stream;

import io.jrxe.analyzer.decode.Event;
import io.jrxe.analyzer.decode.Events;
import io.jrxe.analyzer.decode.Packet;
import java.io.IOException;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Lets a decision that one packet cannot settle consult the packets that follow it. */
public final class Lookahead implements Events {
    private static final int DEPTH = 2048;

    private final Events source;
    private final @Nullable Event[] ring = new Event[DEPTH];
    private final Allowance allowance = new Allowance(8, 32, 2_000_000);
    private long taken;
    private long filled;
    private boolean ended;

    public Lookahead(Events source) {
        this.source = source;
    }

    @Override
    public @Nullable Event next() throws IOException {
        while (!ended && filled - taken < DEPTH) {
            Event event = source.next();
            ended = event == null;
            if (!ended) {
                ring[(int) (filled++ % DEPTH)] = event;
            }
        }
        allowance.earn();
        return taken == filled ? null : ring[(int) (taken++ % DEPTH)];
    }

    /** Offers the coming packets to a test, in order, and returns the first that passes. */
    public @Nullable Packet first(Predicate<Packet> test) {
        long end = Math.min(filled, taken + allowance.grant(DEPTH));
        for (long i = taken; i < end; i++) {
            if (ring[(int) (i % DEPTH)] instanceof Packet packet && test.test(packet)) {
                allowance.spend(i - taken);
                return packet;
            }
        }
        allowance.spend(end - taken);
        return null;
    }
}
