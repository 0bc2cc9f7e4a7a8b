package io.jrxe.cli.demo;

import io.jrxe.engine.trace.Ladder;
import io.jrxe.engine.trace.TraceEvent;
import io.jrxe.engine.trace.TraceListener;

/** Each UDP fabric counts time from its own start. This stamps the events that a ladder draws from a single clock. */
final class OneClock implements TraceListener {
    private final Ladder ladder;
    private long origin;
    private boolean started;

    OneClock(Ladder ladder) {
        this.ladder = ladder;
    }

    @Override
    public synchronized void onEvent(TraceEvent event) {
        if (!started) {
            origin = System.nanoTime();
            started = event instanceof TraceEvent.PacketSent;
        }
        long now = System.nanoTime() - origin;
        if (event instanceof TraceEvent.PacketSent e) {
            ladder.onEvent(new TraceEvent.PacketSent(now, e.device(), e.qpNumber(), e.datagram()));
        } else if (event instanceof TraceEvent.PacketDropped e) {
            ladder.onEvent(new TraceEvent.PacketDropped(now, e.device(), e.reason(), e.datagram()));
        } else if (event instanceof TraceEvent.FaultInjected e) {
            ladder.onEvent(new TraceEvent.FaultInjected(now, e.device(), e.rule(), e.datagram()));
        } else if (event instanceof TraceEvent.TimerChanged e) {
            ladder.onEvent(new TraceEvent.TimerChanged(
                    now, e.device(), e.qpNumber(), e.kind(), e.change(), e.durationNanos()));
        } else if (event instanceof TraceEvent.StateChanged e) {
            ladder.onEvent(new TraceEvent.StateChanged(now, e.device(), e.qpNumber(), e.from(), e.to()));
        } else if (event instanceof TraceEvent.Completed e) {
            ladder.onEvent(new TraceEvent.Completed(now, e.device(), e.completion()));
        }
    }
}
