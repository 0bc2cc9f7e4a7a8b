package io.jrxe.engine.core.transport;

import io.jrxe.engine.core.Timeline;
import io.jrxe.engine.trace.TraceEvent.TimerChanged.Change;
import io.jrxe.engine.trace.TraceEvent.TimerChanged.Kind;

/** One of the transport's two timers. It keeps to the profile's tick, and shows in traces. */
final class QpTimer {
    private final QueuePairContext qp;
    private final Kind kind;
    private final Timeline.Timer timer;

    QpTimer(QueuePairContext qp, Kind kind, Runnable onExpiry) {
        this.qp = qp;
        this.kind = kind;
        this.timer = qp.adapter.timeline.newTimer(() -> {
            qp.adapter.tracer.timer(qp.number(), kind, Change.EXPIRED, 0);
            onExpiry.run();
        });
    }

    boolean isRunning() {
        return timer.isRunning();
    }

    void start(long nanos) {
        long rounded = qp.adapter.rules.roundUpToTick(nanos);
        timer.start(rounded);
        qp.adapter.tracer.timer(qp.number(), kind, Change.STARTED, rounded);
    }

    void stop() {
        if (timer.isRunning()) {
            timer.stop();
            qp.adapter.tracer.timer(qp.number(), kind, Change.STOPPED, 0);
        }
    }
}
