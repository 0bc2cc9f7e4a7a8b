package io.jrxe.script.run;

import io.jrxe.engine.trace.TraceEvent;
import io.jrxe.script.recording.Snapshot;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Operation;
import io.jrxe.wire.PacketView;
import io.jrxe.wire.Psn;
import io.jrxe.wire.Service;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Follows a requester's PSNs and timers in the trace, since no verb shows them. */
final class RequesterProgress {
    /** The completer's steps that come only once everything before their PSN is acknowledged. */
    private static final Set<String> AFTER_ACKNOWLEDGING =
            Set.of("SEQUENCE_NAK", "RNR_NAK", "FATAL_NAK", "TAKE_READ_DATA", "TAKE_ATOMIC_RESULT");

    private final Map<TraceEvent.TimerChanged.Kind, Snapshot.Timer> timers =
            new EnumMap<>(TraceEvent.TimerChanged.Kind.class);
    private int mtu;
    private int oldest;
    private int next;
    private int unused;

    boolean isStarted() {
        return mtu != 0;
    }

    void start(int psn, int pathMtu) {
        mtu = pathMtu;
        oldest = psn;
        next = psn;
        unused = psn;
    }

    void reset() {
        start(0, 0);
    }

    void onSent(PacketView packet) {
        Opcode opcode = packet.opcode();
        if (opcode == null || opcode.operation().isResponse() || !isStarted()) {
            return;
        }
        boolean read = opcode.operation() == Operation.RDMA_READ_REQUEST;
        next = Psn.add(packet.bth().psn(), read ? Psn.packets(packet.reth().length(), mtu) : 1);
        unused = isBefore(unused, next) ? next : unused;
        if (opcode.service() == Service.UC || opcode.service() == Service.UD) {
            oldest = next;
        }
    }

    void onStep(TraceEvent.StepTaken step) {
        if (step.step().equals("GO_BACK")) {
            oldest = step.psn();
            next = oldest;
        } else if (step.step().equals("TAKE_CREDITS")) {
            acknowledgeBefore(Psn.add(step.psn(), 1));
        } else if (AFTER_ACKNOWLEDGING.contains(step.step())) {
            acknowledgeBefore(step.psn());
        }
    }

    void onTimer(TraceEvent.TimerChanged timer) {
        if (timer.change() == TraceEvent.TimerChanged.Change.STARTED) {
            timers.put(timer.kind(), new Snapshot.Timer(timer.kind(), timer.timeNanos() + timer.durationNanos()));
        } else {
            timers.remove(timer.kind());
        }
    }

    Snapshot.Marks marks() {
        return new Snapshot.Marks(oldest, next, unused);
    }

    List<Snapshot.Timer> timers() {
        return List.copyOf(timers.values());
    }

    private void acknowledgeBefore(int psn) {
        next = isBefore(next, psn) ? psn : next;
        oldest = psn;
    }

    private boolean isBefore(int one, int other) {
        return Psn.distance(oldest, one) < Psn.distance(oldest, other);
    }
}
