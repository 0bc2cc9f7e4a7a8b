package io.jrxe.analyzer.vantage;

import io.jrxe.analyzer.decode.Event;
import io.jrxe.analyzer.decode.Events;
import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.stream.Route;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Keeps the first of each packet's sightings, between hosts whose packets are known to be seen several times. */
final class CopyFilter implements Events {
    private static final int MAX_EXPECTED = 500_000;

    private final Events source;
    private final Map<Route, Copies> habits;
    private final Map<Long, Expected> expected = new LinkedHashMap<>();
    private long copies;

    /** The copies of a packet that are still to come. */
    private record Expected(long sinceNanos, int count) {}

    CopyFilter(Events source, Map<Route, Copies> habits) {
        this.source = source;
        this.habits = habits;
    }

    long copies() {
        return copies;
    }

    @Override
    public @Nullable Event next() throws IOException {
        Event event = source.next();
        while (event instanceof Packet packet && isCopy(packet)) {
            copies++;
            event = source.next();
        }
        return event;
    }

    private boolean isCopy(Packet packet) {
        Copies habit = habits.get(Route.of(packet.envelope()).pair());
        if (habit == null) {
            return false;
        }
        long identity = packet.identity();
        Expected waiting = expected.remove(identity);
        if (waiting != null && Math.abs(packet.nanos() - waiting.sinceNanos) <= habit.reachNanos()) {
            if (waiting.count > 1) {
                expected.put(identity, new Expected(waiting.sinceNanos, waiting.count - 1));
            }
            return true;
        }
        if (packet.nanos() >= habit.fromNanos() && packet.nanos() <= habit.toNanos()) {
            expected.put(identity, new Expected(packet.nanos(), habit.sightings() - 1));
            if (expected.size() > MAX_EXPECTED) {
                expected.remove(expected.keySet().iterator().next());
            }
        }
        return false;
    }
}
