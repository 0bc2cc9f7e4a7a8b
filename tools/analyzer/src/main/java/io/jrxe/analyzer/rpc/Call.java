package io.jrxe.analyzer.rpc;

import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.decode.RpcHeader;
import io.jrxe.analyzer.decode.RpcHeader.Chunk;
import io.jrxe.analyzer.decode.RpcRole;
import io.jrxe.analyzer.transport.state.SerialDistance;
import org.jspecify.annotations.Nullable;

/** One call, which is remembered beyond its reply in case the server comes back to its chunks. */
final class Call {
    final Caller caller;
    final RpcHeader header;
    final long frame;

    /** The first packet of the reply. */
    @Nullable
    Packet reply;

    /** The packet of a SEND that invalidated one of its keys. */
    @Nullable
    Packet invalidation;

    boolean wasRead;

    Call(Caller caller, RpcHeader header, long frame) {
        this.caller = caller;
        this.header = header;
        this.frame = frame;
    }

    RpcRole role(String part) {
        return new RpcRole(header.xid(), part, frame);
    }

    /** By the server's PSNs, since a capture behind a loss shows its packets in another order. */
    boolean wasAnsweredBefore(Packet request) {
        return reply != null && (SerialDistance.between(reply.psn(), request.psn()) > 0);
    }

    long bytes(Chunk chunk) {
        return header.segments().stream()
                .filter(segment -> segment.chunk() == chunk)
                .mapToLong(RpcHeader.Segment::length)
                .sum();
    }

    @Override
    public String toString() {
        return role("call") + (header.procedure() == null ? "" : " (" + header.procedure() + ")");
    }
}
