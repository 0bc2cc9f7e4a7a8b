package io.jrxe.lab.simulation;

import io.jrxe.engine.Fabric;
import io.jrxe.lab.Flow;
import io.jrxe.lab.simulation.Connection.Totals;
import io.jrxe.verbs.Limit;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.WorkCompletion;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The application behind one flow: it posts a new message whenever one completes. */
final class FlowDriver {
    /** More than a switch usually holds, so that only the network holds a flow back. */
    private static final int BYTES_POSTED = 16 << 20;

    private static final int MOST_POSTED = 4096;

    private final Flow flow;
    private final Fabric fabric;
    private final Consumer<FlowDriver> onRoom;
    private final List<Connection> connections = new ArrayList<>();

    /** A connection for each message that there is room for. */
    private final ArrayDeque<Connection> room = new ArrayDeque<>();

    private long bytesToPost;
    private int outstanding;
    private Duration quietSince;
    private @Nullable Duration finished;
    private @Nullable String error;
    private Totals skipped = Totals.ZERO;

    /** {@code onRoom} hears when {@link #post} should be called again. */
    FlowDriver(Flow flow, Endpoint from, Endpoint to, int deepest, Fabric fabric, Consumer<FlowDriver> onRoom) {
        this.flow = flow;
        this.fabric = fabric;
        this.onRoom = onRoom;
        this.quietSince = flow.start();
        this.bytesToPost = flow.bytes().orElse(Long.MAX_VALUE);
        int enough = Math.min(MOST_POSTED, BYTES_POSTED / flow.size());
        long allowed =
                Math.min(from.provider().limit(Limit.MAX_QP_WR), to.provider().limit(Limit.MAX_QP_WR));
        int depth = flow.depth().orElse((int) Math.min(allowed, Math.max(2, Math.min(deepest, enough))));
        for (int i = 0; i < flow.qps(); i++) {
            connections.add(new Connection(flow, from, to, depth, this::onCompletion));
        }
        for (int i = 0; i < depth; i++) {
            room.addAll(connections);
        }
    }

    long startNanos() {
        return flow.start().toNanos();
    }

    void post() {
        try {
            while (!room.isEmpty() && bytesToPost > 0 && error == null) {
                int length = (int) Math.min(flow.size(), bytesToPost);
                room.removeFirst().post(length);
                bytesToPost -= length;
                outstanding++;
            }
        } catch (VerbsException refusal) {
            error = refusal.getMessage(); // a fault rule can make a call fail
        }
    }

    Totals totals() {
        return connections.stream().map(Connection::totals).reduce(Totals.ZERO, Totals::plus);
    }

    void startMeasuring() {
        skipped = totals();
    }

    Results.FlowResult result(Duration from, Duration until) {
        Totals totals = totals();
        long bytes = totals.bytes() - skipped.bytes();
        long nanos = (finished != null ? finished : until).toNanos() - Math.max(from.toNanos(), startNanos());
        return new Results.FlowResult(
                flow.from(),
                flow.to(),
                bytes,
                nanos > 0 ? 8.0 * bytes / nanos : 0,
                nanos > 0,
                totals.retransmits() - skipped.retransmits(),
                totals.cnps() - skipped.cnps(),
                quietSince,
                Optional.ofNullable(finished),
                Optional.ofNullable(error));
    }

    private void onCompletion(Connection connection, WorkCompletion completion) {
        outstanding--;
        quietSince = fabric.now();
        if (error != null) {
            return;
        }
        if (!completion.isSuccess()) {
            error = completion.status() + ": " + completion.explanation();
        } else if (bytesToPost > 0) {
            room.addLast(connection);
            onRoom.accept(this);
        } else if (outstanding == 0) {
            finished = quietSince;
        }
    }
}
