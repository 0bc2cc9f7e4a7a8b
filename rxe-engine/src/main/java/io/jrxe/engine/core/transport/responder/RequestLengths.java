package io.jrxe.engine.core.transport.responder;

import io.jrxe.engine.core.transport.config.TransportProfile;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Operation;
import io.jrxe.wire.PacketView;
import io.jrxe.wire.Position;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The sizes that a request packet may have. */
final class RequestLengths {
    private RequestLengths() {}

    /**
     * What is wrong with the sizes of the next packet of a message, or null.
     *
     * @param every see {@link TransportProfile#checksEveryLength}
     */
    static @Nullable String problem(
            PacketView request, InboundMessage message, int mtu, long maxMessage, boolean every) {
        Opcode opcode = Objects.requireNonNull(request.opcode());
        Position position = opcode.position();
        int payload = request.payloadLength();
        long total = message.received + payload;
        if (every && !message.operation.carriesPayload() && payload != 0) {
            return opcode + " carries " + payload + " B and should carry none";
        }
        if (payload > mtu || (!position.ends() && payload != mtu)) {
            return opcode + " carries " + payload + " B, but path_mtu is " + mtu;
        }
        if (position == Position.LAST && payload == 0) {
            return opcode + " is empty";
        }
        if (message.operation == Operation.ATOMIC_WRITE && (payload != Long.BYTES || message.length != Long.BYTES)) {
            return opcode + " carries " + payload + " B and names " + message.length + " B, but both must be 8";
        }
        if (message.operation != Operation.FLUSH && Math.max(message.length, total) > maxMessage) {
            return message + " exceeds the max_msg_sz of " + maxMessage;
        }
        boolean mayEndEarly = !every && payload == mtu && total < message.length;
        if (message.operation == Operation.RDMA_WRITE
                && !mayEndEarly
                && (position.ends() ? total != message.length : total >= message.length)) {
            return message + " has brought " + total + " B at its " + position + " packet";
        }
        return null;
    }
}
