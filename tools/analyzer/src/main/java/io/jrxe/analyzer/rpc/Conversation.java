package io.jrxe.analyzer.rpc;

import io.jrxe.analyzer.decode.IcrcVerdict;
import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.decode.RpcHeader;
import io.jrxe.analyzer.summary.RpcTotals;
import io.jrxe.analyzer.transport.Direction;
import io.jrxe.wire.Header;
import io.jrxe.wire.Operation;
import io.jrxe.wire.Syndrome;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** A connection that carries RPC-over-RDMA. It is known by its SENDs, since a capture seldom has the mount. */
public final class Conversation {
    private final Caller forward;
    private final Caller backward;
    private boolean allRead = true;
    private boolean refused;
    private long lastNanos;

    /** Both directions must be known, or replies would go unnoticed. */
    public Conversation(Direction forward, CallHistory history) {
        this.forward = new Caller(forward, history);
        backward = new Caller(forward.peer(), history);
    }

    public static boolean isShownBy(Packet packet) {
        RpcHeader header = packet.rpcHeader();
        return header != null && header.inline();
    }

    /** Takes a packet that its direction has followed, and gives it its role if it begins a message. */
    public void accept(Packet packet, Direction direction) {
        Caller own = direction == forward.client ? forward : backward;
        Caller other = own == forward ? backward : forward;
        lastNanos = packet.nanos();
        allRead &= packet.verdict() != IcrcVerdict.DAMAGED;
        if (packet.syndrome() == Syndrome.REMOTE_ACCESS_ERROR && !refused) {
            refused = true;
            Packet first = other.client.requests().startOfMessage(packet.psn());
            if (first != null) {
                own.onRefusal(first, packet);
            }
        }
        if (refused || packet.isResponse() || !direction.requests().isFirstSighting(packet)) {
            return;
        }
        RpcHeader header = packet.rpcHeader();
        if (header != null) {
            packet.rpcRole(
                    header.type() == RpcHeader.Type.CALL ? own.onCall(packet, header) : other.onReply(packet, header));
        } else if (packet.has(Header.RETH)) {
            packet.rpcRole(other.onAccess(packet));
        } else if (packet.is(Operation.SEND) && packet.startsMessage()) {
            allRead = false;
        }
        if (packet.has(Header.IETH)) {
            other.onInvalidation(packet);
        }
    }

    /** Follows the end of both directions. */
    public List<RpcTotals> finish() {
        boolean allSeen = allRead
                && !forward.client.requests().hadGaps()
                && !backward.client.requests().hadGaps();
        return Stream.of(forward.finish(0, allSeen, lastNanos), backward.finish(1, allSeen, lastNanos))
                .filter(Objects::nonNull)
                .toList();
    }
}
