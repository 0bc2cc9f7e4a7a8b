package io.jrxe.analyzer.vantage;

import io.jrxe.analyzer.decode.Event;
import io.jrxe.analyzer.decode.Events;
import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.stream.Route;
import java.io.IOException;
import java.util.Comparator;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Holds back the packets of routes whose clock is behind, until their answers follow their requests. */
final class Realignment implements Events {
    private static final int MAX_HELD = 500_000;

    private record Held(Packet packet, long order) {}

    private final Events source;
    private final Map<Route, Long> leads;
    private final Queue<Held> held = new PriorityQueue<>(
            Comparator.<Held>comparingLong(each -> each.packet.nanos()).thenComparingLong(Held::order));
    private @Nullable Event waiting;
    private long reachedNanos = Long.MIN_VALUE;
    private long order;

    Realignment(Events source, Map<Route, Long> leads) {
        this.source = source;
        this.leads = leads;
    }

    @Override
    public @Nullable Event next() throws IOException {
        while (true) {
            Held oldest = held.peek();
            if (oldest != null && (oldest.packet.nanos() < reachedNanos || held.size() > MAX_HELD)) {
                return held.remove().packet;
            }
            if (waiting != null || reachedNanos == Long.MAX_VALUE) {
                Event event = waiting;
                waiting = null;
                return event;
            }
            read();
        }
    }

    private void read() throws IOException {
        Event event = source.next();
        reachedNanos = event == null ? Long.MAX_VALUE : event.nanos();
        if (event instanceof Packet packet && leads.containsKey(Route.of(packet.envelope()))) {
            packet.delay(leads.getOrDefault(Route.of(packet.envelope()), 0L));
            held.add(new Held(packet, order++));
        } else {
            waiting = event;
        }
    }
}
