package io.jrxe.engine.core.transport;

import io.jrxe.engine.core.Packet;
import io.jrxe.verbs.Counter;
import io.jrxe.wire.Flow;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Service;
import io.jrxe.wire.Timeouts;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What is known of the UC and UD packets, from or to one device, that were thrown away. No completion reports them, so
 * this is for whoever waits in vain.
 */
final class UnreliableLosses {
    private static final long SAME_MESSAGE_NANOS = 1_000_000_000;

    private record Loss(Opcode opcode, Flow flow, int destinationQp, Packet.Drop drop, long timeNanos) {}

    private long count;
    private @Nullable Loss latest;

    /** Tells the device that dropped the packet, and its sender's and addressee's if they are on the same fabric. */
    static void note(Adapter dropper, Packet packet, Packet.Drop drop) {
        Opcode opcode = packet.isWellFormed() ? packet.view().opcode() : null;
        if (opcode == null || (opcode.service() != Service.UC && opcode.service() != Service.UD)) {
            return;
        }
        int destinationQp = packet.view().bth().destinationQp();
        if (destinationQp == dropper.generalServices.number()) {
            return; // the connection manager resends, and has its own explanations
        }
        Loss loss = new Loss(opcode, packet.flow, destinationQp, drop, dropper.timeline.now());
        dropper.unreliableLosses.add(loss);
        Adapter sender = packet.sender instanceof QueuePairContext qp ? qp.adapter : dropper;
        if (sender != dropper) {
            sender.unreliableLosses.add(loss);
        }
        Adapter addressee = dropper.environment.deviceAt(packet.flow.destination(), packet.flow.destinationPort());
        if (addressee != null && addressee != dropper && addressee != sender) {
            addressee.unreliableLosses.add(loss);
        }
    }

    Optional<String> describe(long nowNanos) {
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

    private void add(Loss loss) {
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
