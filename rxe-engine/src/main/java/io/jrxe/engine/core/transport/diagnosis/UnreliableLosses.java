package io.jrxe.engine.core.transport.diagnosis;

import io.jrxe.engine.core.Packet;
import io.jrxe.verbs.Counter;
import io.jrxe.wire.Flow;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Service;
import io.jrxe.wire.Timeouts;
import io.jrxe.wire.cm.CmView;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What is known of the UC and UD packets, from or to one device, that were thrown away. No completion reports them, so
 * this is for whoever waits in vain.
 */
public final class UnreliableLosses {
    private static final long SAME_MESSAGE_NANOS = 1_000_000_000;

    private record Loss(Opcode opcode, Flow flow, int destinationQp, Packet.Drop drop, long timeNanos) {}

    private long count;
    private @Nullable Loss latest;

    /** The connection manager's datagrams do not count: it resends, and has its own explanations. */
    public static boolean counts(Packet packet) {
        Opcode opcode = packet.isWellFormed() ? packet.view().opcode() : null;
        return opcode != null
                && (opcode.service() == Service.UC || opcode.service() == Service.UD)
                && packet.view().bth().destinationQp() != CmView.QP_NUMBER;
    }

    public Optional<String> describe(long nowNanos) {
        return Optional.ofNullable(latest)
                .map(loss -> String.format(
                        "%d UC or UD %s lost: %s ago, %s dropped a %s from %s to QP %d at %s because %s",
                        count,
                        count == 1 ? "packet was" : "packets were",
                        Timeouts.describe(nowNanos - loss.timeNanos),
                        loss.drop.device(),
                        loss.opcode,
                        loss.flow.source(),
                        loss.destinationQp,
                        loss.flow.destination(),
                        LossRecord.why(loss.drop)));
    }

    public void add(Packet packet, Packet.Drop drop, long nowNanos) {
        Opcode opcode = Objects.requireNonNull(packet.view().opcode());
        Loss loss = new Loss(opcode, packet.flow, packet.view().bth().destinationQp(), drop, nowNanos);
        count++;
        // The rest of a broken message follows from an earlier loss, and would hide it.
        boolean follows = loss.drop.reason() == Counter.DROP_BROKEN_MESSAGE
                && latest != null
                && latest.flow.equals(loss.flow)
                && latest.destinationQp == loss.destinationQp
                && loss.timeNanos - latest.timeNanos < SAME_MESSAGE_NANOS;
        if (!follows) {
            latest = loss;
        }
    }
}
