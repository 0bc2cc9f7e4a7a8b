package io.jrxe.lab.simulation;

import io.jrxe.engine.topology.PortCounters;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;

/** How a simulation's rates, queues, pauses and drops went, in equal intervals. Recording it changes no packet. */
public final class History {
    private static final int MOST_INTERVALS = 200;
    private static final int FEWEST_INTERVALS = 20;

    /** Ten of the largest packets. An interval with room for only one or two would show rates far above the link's. */
    private static final long FEWEST_BITS_PER_INTERVAL = 10 * 8 * 4096;

    /** A large lab gets fewer intervals, so that its history stays near this size. */
    private static final int MOST_VALUES = 4 << 20;

    /** A queue can rise and fall within an interval, so it is looked at more often, unless there are many. */
    private static final int MOST_LOOKS_PER_INTERVAL = 32;

    private static final int MOST_LOOKS_AT_PORTS = 2 << 20;

    private final Simulation simulation;
    private final long nanos;
    private final int intervals;

    // By flow or port, and then by interval. The totals have one more value, for time 0.
    private final long[][] deliveredBytes;
    private final long[][] pausedNanos;
    private final long[][] drops;
    private final long[][] queueBytes;

    /** The ports' counters start again when the measuring does, and these are what they had reached. */
    private List<PortCounters> skipped = List.of();

    private boolean measuring;

    private History(Simulation simulation, long nanos) {
        Results start = simulation.results();
        int flows = start.flows().size();
        int ports = start.ports().size();
        long slowest = simulation.network().topology().nics().stream()
                .mapToLong(nic -> nic.cable().bitsPerSecond())
                .min()
                .orElseThrow();
        long meaningful = LongStream.of(
                        MOST_INTERVALS, 100, 50) // round numbers, as a chart names the interval's length
                .filter(count -> nanos / 1e9 * slowest / count >= FEWEST_BITS_PER_INTERVAL)
                .findFirst()
                .orElse(FEWEST_INTERVALS);
        long affordable = Math.max(FEWEST_INTERVALS, Math.min(meaningful, MOST_VALUES / (flows + 3 * ports)));
        this.simulation = simulation;
        this.nanos = nanos;
        this.intervals = (int) Math.min(nanos, affordable);
        this.deliveredBytes = new long[flows][intervals + 1];
        this.pausedNanos = new long[ports][intervals + 1];
        this.drops = new long[ports][intervals + 1];
        this.queueBytes = new long[ports][intervals];
    }

    /** Runs a simulation from its start for a time, and has it measure all but what is skipped. The history has it all. */
    public static History record(Simulation simulation, Duration time, Duration skip) {
        History history = new History(simulation, time.toNanos());
        for (int interval = 0; interval < history.intervals; interval++) {
            history.record(interval, skip);
        }
        return history;
    }

    public int intervals() {
        return intervals;
    }

    /** An interval ends where the next one starts. */
    public long startNanos(int interval) {
        return nanos * interval / intervals;
    }

    /** The payload rate of a flow in each interval. Flows and ports are numbered as in the {@link Results}. */
    public long[] bitsPerSecond(int flow) {
        return growth(deliveredBytes[flow], 8e9);
    }

    /** The longest queue that was seen in each interval. */
    public long[] queueBytes(int port) {
        return queueBytes[port].clone();
    }

    public long[] percentPaused(int port) {
        return growth(pausedNanos[port], 100);
    }

    public long[] drops(int port) {
        return LongStream.range(0, intervals)
                .map(i -> drops[port][(int) i + 1] - drops[port][(int) i])
                .toArray();
    }

    private long[] growth(long[] totals, double unit) {
        long[] rates = new long[intervals];
        for (int i = 0; i < intervals; i++) {
            rates[i] = Math.round(unit * (totals[i + 1] - totals[i]) / (startNanos(i + 1) - startNanos(i)));
        }
        return rates;
    }

    private void record(int interval, Duration skip) {
        long start = startNanos(interval);
        long length = startNanos(interval + 1) - start;
        int looks = Math.max(1, Math.min(MOST_LOOKS_PER_INTERVAL, MOST_LOOKS_AT_PORTS / intervals / queueBytes.length));
        for (int look = 1; look <= looks; look++) {
            runUntil(Duration.ofNanos(start + length * look / looks), skip);
            List<PortCounters> ports = simulation.network().ports();
            for (int i = 0; i < ports.size(); i++) {
                PortCounters port = ports.get(i);
                queueBytes[i][interval] = Math.max(queueBytes[i][interval], port.queueBytes());
                pausedNanos[i][interval + 1] =
                        port.pausedNanos() + (measuring ? skipped.get(i).pausedNanos() : 0);
                drops[i][interval + 1] =
                        port.drops() + (measuring ? skipped.get(i).drops() : 0);
            }
        }
        for (int flow = 0; flow < deliveredBytes.length; flow++) {
            deliveredBytes[flow][interval + 1] = simulation.deliveredBytes(flow);
        }
    }

    private void runUntil(Duration time, Duration skip) {
        if (!measuring && skip.compareTo(time) <= 0) {
            simulation.runUntil(skip);
            skipped = simulation.network().ports();
            simulation.startMeasuring();
            measuring = true;
        }
        simulation.runUntil(time);
    }
}
