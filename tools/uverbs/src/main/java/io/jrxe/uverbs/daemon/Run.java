package io.jrxe.uverbs.daemon;

import io.jrxe.engine.Warning;
import java.util.ArrayDeque;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.agrona.collections.IntHashSet;

/** One {@code jrxe run}, as the daemon sees it. {@link Runs} guards it. */
public final class Run {
    // The daemon's lines to a run each begin with one of these words.
    public static final String JOINED = "joined ";
    public static final String REFUSED = "refused ";
    public static final String READY = "ready ";
    public static final String NOTE = "note ";
    public static final String TRACE = "trace ";
    public static final String SUMMARY = "summary ";

    static final long MOST_UNSENT_BYTES = 64 << 20;

    /** The run's socket. */
    interface Output {
        /** Returns false if the run is too far behind, and the line is not essential. */
        boolean offerLine(String line, boolean essential);

        void close();
    }

    private static final int REMEMBERED_NOTES = 256;
    private static final int WARNINGS_PER_KIND = 3;
    private static final int REMEMBERED_PROBES = 3;
    private static final int BURST_OF_NOTES = 200;
    private static final long NANOS_PER_FURTHER_NOTE = 200_000_000;

    final long id;
    final Output output;
    /** Process ids have at most 22 bits. */
    final IntHashSet processes = new IntHashSet();

    long queuePairs;
    boolean finished;

    private final long sentBefore;
    private final long receivedBefore;
    private final Set<String> recentNotes = new LinkedHashSet<>();
    private final Map<Warning.Kind, Long> warnings = new EnumMap<>(Warning.Kind.class);
    private final ArrayDeque<String> lastProbes = new ArrayDeque<>();
    private long misuses;
    private long omitted;
    private long quietAt = System.nanoTime();

    Run(long id, Output output, long sentBefore, long receivedBefore) {
        this.id = id;
        this.output = output;
        this.sentBefore = sentBefore;
        this.receivedBefore = receivedBefore;
    }

    /** A program that fails in a loop must not bury its own output, so repeats are dropped and a flood is thinned. */
    void note(String text) {
        if (!recentNotes.add(text)) {
            return;
        }
        if (recentNotes.size() > REMEMBERED_NOTES) {
            recentNotes.remove(recentNotes.iterator().next());
        }
        long now = System.nanoTime();
        long backlog = Math.max(0, quietAt - now);
        if (backlog < BURST_OF_NOTES * NANOS_PER_FURTHER_NOTE) {
            quietAt = now + backlog + NANOS_PER_FURTHER_NOTE;
            send(NOTE, text);
        } else {
            omitted++;
        }
    }

    void noteProbe(String text) {
        if (lastProbes.size() == REMEMBERED_PROBES) {
            lastProbes.removeFirst();
        }
        lastProbes.addLast(text);
    }

    /** A mistake in a helper function shows at each of its calls, in slightly different words. */
    void warn(Warning warning) {
        misuses += warning.kind().isMisuse() ? 1 : 0;
        if (warnings.merge(warning.kind(), 1L, Long::sum) <= WARNINGS_PER_KIND) {
            note("warning: " + warning);
        } else {
            omitted++;
        }
    }

    void send(String kind, String text) {
        if (!output.offerLine(kind + text.replace('\n', ' ').replace('\r', ' '), false)) {
            omitted++;
        }
    }

    void conclude(long sent, long received) {
        RunSummary summary = new RunSummary(
                processes.size(),
                queuePairs,
                sent - sentBefore,
                received - receivedBefore,
                misuses,
                omitted,
                List.copyOf(lastProbes));
        output.offerLine(SUMMARY + summary.encode(), true);
        output.close();
    }
}
