package io.jrxe.analyzer.transport.state;

import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.decode.Pause;
import io.jrxe.analyzer.finding.Evidence;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Who sent pause frames, and for how long each priority has been paused. A frame states its time in units of 512 bits,
 * and no capture states the link's speed. The fastest traffic seen bounds the speed from below, so times here are
 * upper bounds, unless a frame ends the pause.
 */
public final class Pauses {
    public static final int PRIORITIES = 8;

    private static final int MAX_PORTS = 2_000;
    private static final int QUANTUM_BITS = 512;
    private static final int PACKETS_PER_ESTIMATE = 64;
    private static final double MAX_GBIT = 800;

    /** A port that has stopped traffic. */
    public static final class Port {
        public final Pause first;
        public final Evidence evidence = new Evidence();
        public final Set<Integer> priorities = new TreeSet<>();
        public long stops;

        Port(Pause first) {
            this.first = first;
        }
    }

    private static final class Clock {
        final Map<String, Long> untilBySource = new HashMap<>();
        long untilNanos = Long.MIN_VALUE;
        long atNanos;
        long pausedNanos;
        long latestFrameNanos = Long.MIN_VALUE;

        long read(long now) {
            return pausedNanos + (untilNanos > atNanos ? Math.max(0, Math.min(now, untilNanos) - atNanos) : 0);
        }

        void set(String source, long now, long until) {
            pausedNanos = read(now);
            atNanos = now;
            latestFrameNanos = now;
            untilBySource.values().removeIf(each -> each <= now);
            untilBySource.put(source, until);
            untilNanos = Collections.max(untilBySource.values());
        }
    }

    private final Map<String, Port> ports = new LinkedHashMap<>();
    private final List<Clock> clocks =
            Stream.generate(Clock::new).limit(PRIORITIES).toList();
    private double gbit = 1;
    private long packets;
    private long bits;
    private long sinceNanos;

    public void accept(Packet packet) {
        bits += 8L * packet.length();
        if (packets++ % PACKETS_PER_ESTIMATE == 0) {
            if (packets > 1 && packet.nanos() > sinceNanos) {
                // Half, because the capture has both directions of the link.
                gbit = Math.min(MAX_GBIT, Math.max(gbit, (double) bits / 2 / (double) (packet.nanos() - sinceNanos)));
            }
            bits = 0;
            sinceNanos = packet.nanos();
        }
    }

    public void accept(Pause pause) {
        if (!ports.containsKey(pause.source()) && (!pause.stops() || ports.size() >= MAX_PORTS)) {
            return;
        }
        Port port = ports.computeIfAbsent(pause.source(), unused -> new Port(pause));
        if (pause.stops()) {
            port.stops++;
            port.evidence.add(pause);
        }
        pause.quanta().forEach((named, quanta) -> {
            for (int priority = 0; priority < PRIORITIES; priority++) {
                if (!pause.perPriority() || priority == named) {
                    clocks.get(priority)
                            .set(
                                    pause.source(),
                                    pause.nanos(),
                                    pause.nanos() + (long) (quanta * (double) QUANTUM_BITS / gbit));
                    if (quanta > 0) {
                        port.priorities.add(priority);
                    }
                }
            }
        });
    }

    /** For how long any port has paused a priority, from the start of the capture. */
    long pausedNanos(int priority, long now) {
        return ports.isEmpty() ? 0 : clocks.get(priority).read(now);
    }

    long pausedUntil(int priority) {
        return clocks.get(priority).untilNanos;
    }

    long latestFrameNanos(int priority) {
        return clocks.get(priority).latestFrameNanos;
    }

    public Collection<Port> ports() {
        return ports.values();
    }
}
