package io.jrxe.script.run;

import io.jrxe.engine.Warning;
import io.jrxe.engine.trace.TraceEvent;
import io.jrxe.engine.trace.TraceListener;
import io.jrxe.script.recording.Notice;
import io.jrxe.script.recording.Snapshot;
import io.jrxe.script.recording.Step;
import io.jrxe.script.syntax.Statement;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.WcOpcode;
import io.jrxe.verbs.WorkCompletion;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Service;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Gathers trace events into steps, and hands each QP its packets, completions and events for the expectations. */
final class Recorder implements TraceListener {
    final List<Step> steps = new ArrayList<>();

    private final Declarations declared;
    private final Connecting connecting;
    private final List<TraceEvent> pending = new ArrayList<>();
    private final List<Warning> warnings = new ArrayList<>();

    Recorder(Declarations declared, Connecting connecting) {
        this.declared = declared;
        this.connecting = connecting;
    }

    @Override
    public void onEvent(TraceEvent event) {
        Side side = declared.side(event.device());
        if (event instanceof TraceEvent.PacketSent sent) {
            Endpoint endpoint = side.endpoint(sent.qpNumber());
            endpoint.packets.add(seen(new Endpoint.Sent(sent.datagram(), false), event.timeNanos()));
            if (side.hasDevice() && sent.qpNumber() == endpoint.number) {
                endpoint.progress.onSent(sent.datagram().view());
            }
        } else if (event instanceof TraceEvent.PacketDropped dropped) {
            // The fabric has no device for the peer, but the script has seen the packet.
            if (dropped.reason() == Counter.DROP_NO_ROUTE
                    && declared.other(side).isPeer()) {
                return;
            }
            markLost(side, dropped);
        } else if (event instanceof TraceEvent.StepTaken step) {
            side.endpoint(step.qpNumber()).progress.onStep(step);
        } else if (event instanceof TraceEvent.TimerChanged timer) {
            side.endpoint(timer.qpNumber()).progress.onTimer(timer);
        } else if (event instanceof TraceEvent.Completed completed) {
            onCompleted(side, completed);
        } else if (event instanceof TraceEvent.StateChanged change && change.to() == QpState.RESET) {
            onReset(side.endpoint(change.qpNumber()));
        }
        pending.add(event);
    }

    /** A packet of the script's own, which no expectation is to take. */
    void onInjected(TraceEvent.PacketSent packet) {
        pending.add(packet);
    }

    void onWarning(Warning warning) {
        warnings.add(warning);
    }

    /** Ends a step. One in which nothing happened is left out, unless it is a statement's own. */
    void endStep(Statement statement, boolean isItsOwn, long now) {
        declared.sides.values().stream().filter(Side::hasDevice).forEach(side -> playApplication(side, now));
        warnings.forEach(warning -> pending.add(new Notice(
                now, warning.device(), Notice.Kind.WARNING, warning.kind().name(), warning.message())));
        warnings.clear();
        if (pending.isEmpty() && !isItsOwn) {
            return;
        }
        Step.Kind kind = isItsOwn ? Step.Kind.STATEMENT : Step.Kind.OTHER;
        Datagram packet = null;
        for (TraceEvent event : pending) {
            if (kind == Step.Kind.OTHER && event instanceof TraceEvent.PacketSent sent) {
                kind = Step.Kind.SENT;
                packet = sent.datagram();
            } else if (kind == Step.Kind.OTHER && event instanceof TraceEvent.PacketReceived received) {
                kind = Step.Kind.ARRIVED;
                packet = received.datagram();
            }
        }
        Snapshot snapshot = new Snapshot(
                declared.endpoints.values().stream()
                        .filter(Endpoint::hasQp)
                        .map(Endpoint::snapshot)
                        .toList(),
                declared.sharedQueues.values().stream()
                        .map(SharedQueue::snapshot)
                        .toList());
        String side = pending.isEmpty() ? "" : pending.get(0).device();
        steps.add(new Step(kind, now, statement, side, Optional.ofNullable(packet), List.copyOf(pending), snapshot));
        pending.clear();
    }

    private void playApplication(Side side, long now) {
        Verbs verbs = side.verbs();
        if (!verbs.pollsLate) {
            verbs.poll();
        }
        for (AsyncEvent event : drain(() -> verbs.device.getAsyncEvent(Duration.ZERO))) {
            Deque<Seen<Event>> queue = declared.sharedQueues.values().stream()
                    .filter(shared -> event.srq().equals(Optional.of(shared.srq())))
                    .map(SharedQueue::events)
                    .findFirst()
                    .orElse(side.endpoint(event.qp().map(QueuePair::qpNumber).orElse(-1)).events);
            tell(queue, Event.of(event), side, Notice.Kind.ASYNC_EVENT, now);
        }
        for (CmEvent event : drain(() -> connecting.nextEvent(side))) {
            tell(side.first().events, Event.of(event), side, Notice.Kind.CM_EVENT, now);
        }
    }

    private static <T> List<T> drain(Supplier<Optional<T>> next) {
        return Stream.generate(next)
                .takeWhile(Optional::isPresent)
                .map(Optional::orElseThrow)
                .toList();
    }

    private void tell(Deque<Seen<Event>> queue, Event event, Side side, Notice.Kind kind, long now) {
        queue.add(seen(event, now));
        pending.add(new Notice(now, side.name, kind, event.type(), event.explanation()));
    }

    private void markLost(Side side, TraceEvent.PacketDropped dropped) {
        for (Endpoint endpoint : side.endpoints) {
            Seen<Endpoint.Sent> newest = endpoint.packets.peekLast();
            if (newest != null
                    && newest.step() == steps.size()
                    && dropped.datagram().isSamePacketAs(newest.what().datagram())) {
                endpoint.packets.removeLast();
                endpoint.packets.add(seen(new Endpoint.Sent(newest.what().datagram(), true), newest.timeNanos()));
            }
        }
    }

    private void onCompleted(Side side, TraceEvent.Completed completed) {
        WorkCompletion completion = completed.completion();
        Endpoint endpoint = side.endpoint(completion.qpNumber());
        boolean receive = completion.opcode() == WcOpcode.RECV || completion.opcode() == WcOpcode.RECV_RDMA_WITH_IMM;
        Stream<WorkQueue> queues = !receive
                ? Stream.of(endpoint.sends)
                : endpoint.service() != Service.XRC
                        ? Stream.of(endpoint.receives)
                        : declared.sharedQueues.values().stream()
                                .filter(shared -> shared.side().name.equals(side.name))
                                .map(SharedQueue::receives);
        Endpoint.Done done = queues.flatMap(queue -> queue.complete(completion.wrId(), !receive).stream())
                .findFirst()
                .map(posted -> new Endpoint.Done(completion, posted.work().operation(), posted.bytes()))
                .orElse(new Endpoint.Done(completion, completion.opcode().name(), ByteBuffer.allocate(0)));
        (receive ? endpoint.receiveCompletions : endpoint.sendCompletions).add(seen(done, completed.timeNanos()));
        side.verbs().unpolled++;
    }

    private static void onReset(Endpoint endpoint) {
        endpoint.progress.reset();
        endpoint.sends.clear();
        if (!endpoint.declaration.has("srq")) {
            endpoint.receives.clear();
        }
    }

    private <T> Seen<T> seen(T what, long timeNanos) {
        return new Seen<>(what, timeNanos, steps.size());
    }
}
