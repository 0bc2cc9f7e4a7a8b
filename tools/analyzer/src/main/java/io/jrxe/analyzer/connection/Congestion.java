package io.jrxe.analyzer.connection;

import io.jrxe.analyzer.decode.Event;
import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.decode.Pause;
import io.jrxe.analyzer.finding.Code;
import io.jrxe.analyzer.finding.Evidence;
import io.jrxe.analyzer.finding.Findings;
import io.jrxe.analyzer.finding.Occurrence;
import io.jrxe.analyzer.finding.Severity;
import io.jrxe.analyzer.transport.Direction;
import io.jrxe.text.Words;
import io.jrxe.wire.Operation;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Counts ECN marks, CNPs and pause frames. A few are a working fabric at work; a great many cost throughput. */
final class Congestion {
    private static final int MANY = 100;
    private static final int MAX_SOURCES = 2_000;
    private static final String EFFECT = "Lower throughput and longer latency, and no error.";

    private static final class Signs {
        final Event first;
        final @Nullable Direction direction;
        final Evidence evidence = new Evidence();
        long marks;
        long notifications;

        Signs(Event first, @Nullable Direction direction) {
            this.first = first;
            this.direction = direction;
        }
    }

    private final Findings findings;
    private final Map<Object, Signs> bySource = new LinkedHashMap<>();

    Congestion(Findings findings) {
        this.findings = findings;
    }

    /** Counts a marked packet, or a CNP, against the direction that is being slowed. */
    void accept(Packet packet, Direction slowed) {
        Signs signs = signs(slowed, packet, slowed);
        if (packet.is(Operation.CONGESTION_NOTIFICATION)) {
            signs.notifications++;
        } else {
            signs.marks++;
        }
    }

    void accept(Pause pause) {
        if (pause.stops()) {
            signs(pause.source(), pause, null).marks++;
        }
    }

    private Signs signs(Object source, Event event, @Nullable Direction direction) {
        if (bySource.size() >= MAX_SOURCES) {
            finish();
        }
        Signs signs = bySource.computeIfAbsent(source, unused -> new Signs(event, direction));
        signs.evidence.add(event);
        return signs;
    }

    void finish() {
        bySource.values().forEach(this::report);
        bySource.clear();
    }

    private void report(Signs signs) {
        Severity severity = signs.marks + signs.notifications >= MANY ? Severity.WARNING : Severity.NOTE;
        if (signs.first instanceof Pause pause) {
            findings.add(
                    new Occurrence(Occurrence.NO_DIRECTION, Code.CONGESTION, severity, pause.source())
                            .at(-1, signs.evidence)
                            .summary(pause.source() + " sent " + Words.count(signs.marks, pause.name() + " frame")
                                    + " that stopped "
                                    + (pause.perPriority()
                                            ? "priority "
                                                    + Words.list(List.copyOf(
                                                            pause.quanta().keySet()))
                                            : "the whole link")
                                    + ".")
                            .effect(EFFECT)
                            .advice(
                                    "That port's receive buffer was filling. Enable ECN so that senders slow down before it has to pause."));
        } else if (signs.direction != null && signs.first instanceof Packet packet) {
            findings.add(
                    signs.direction
                            .occurrence(Code.CONGESTION, severity, "")
                            .at(packet.is(Operation.CONGESTION_NOTIFICATION) ? -1 : packet.psn(), signs.evidence)
                            .summary("The path from " + signs.direction.name() + " to "
                                    + signs.direction.peer().name() + " is congested: " + "the capture has "
                                    + Words.count(signs.marks, "ECN mark") + " on it, and "
                                    + Words.count(signs.notifications, "CNP") + " going back.")
                            .effect(EFFECT)
                            .advice(
                                    "Look for many senders to one port, or a slower link on the path. Marks without CNPs mean that congestion control is off at the receiver."));
        }
    }
}
