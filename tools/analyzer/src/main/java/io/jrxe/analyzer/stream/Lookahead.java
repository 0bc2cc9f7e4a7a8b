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
        return taken == filled ? null : ring[(int) (taken++ % DEPTH)];
    }

    /** Offers the coming packets to a test, in order, and returns the first that passes. */
    public @Nullable Packet first(Predicate<Packet> test) {
        for (long i = taken; i < filled; i++) {
            if (ring[(int) (i % DEPTH)] instanceof Packet packet && test.test(packet)) {
                return packet;
            }
        }
        return null;
    }
}
