package io.jrxe.analyzer.rpc;

import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.decode.RpcHeader;
import io.jrxe.analyzer.decode.RpcHeader.Chunk;
import io.jrxe.analyzer.decode.RpcRole;
import io.jrxe.analyzer.finding.Code;
import io.jrxe.analyzer.finding.Evidence;
import io.jrxe.analyzer.finding.Occurrence;
import io.jrxe.analyzer.finding.Severity;
import io.jrxe.analyzer.summary.RpcTotals;
import io.jrxe.analyzer.transport.Direction;
import io.jrxe.analyzer.transport.state.SerialDistance;
import io.jrxe.text.Words;
import io.jrxe.wire.Operation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The calls of one end, and what the other end does about them. With NFS's callbacks, both ends make calls. */
final class Caller {
    private static final int MAX_SUSPECTS = 16;

    final Direction client;
    private final CallHistory history;
    private final Map<Integer, Call> unanswered = new HashMap<>();
    private final ChunkMap chunks = new ChunkMap();
    private final Credits credits = new Credits();

    /** Wrong accesses that drew no NAK. A call that the capture missed could yet excuse them. */
    private final List<Access> suspects = new ArrayList<>();

    private boolean forgotUnanswered;
    private long calls;
    private long replies;
    private long errors;
    private long tied;
    private long untied;

    Caller(Direction client, CallHistory history) {
        this.client = client;
        this.history = history;
    }

    RpcRole onCall(Packet packet, RpcHeader header) {
        Call call = new Call(this, header, packet.frame());
        calls++;
        unanswered.put(header.xid(), call);
        chunks.add(call);
        history.add(call);
        credits.onCall(packet, header.credits(), unanswered.size());
        return call.role("call");
    }

    void forget(Call call) {
        chunks.remove(call);
        forgotUnanswered |= unanswered.remove(call.header.xid(), call);
    }

    RpcRole onReply(Packet packet, RpcHeader header) {
        Call call = unanswered.remove(header.xid());
        credits.onReply(packet, header.credits(), unanswered.size());
        boolean error = header.type() != RpcHeader.Type.REPLY;
        RpcRole role = new RpcRole(header.xid(), error ? header.type().name() : "reply", call == null ? 0 : call.frame);
        if (call != null) {
            call.reply = packet;
            replies += error ? 0 : 1;
        }
        if (error) {
            errors++;
            client.context.findings.add(refusal(packet, header.type(), call, role));
        }
        return role;
    }

    private Occurrence refusal(Packet packet, RpcHeader.Type error, @Nullable Call call, RpcRole role) {
        Evidence evidence = Evidence.of(packet);
        Occurrence occurrence = client.occurrence(Code.RPC_ERROR, Severity.ERROR, error.name())
                .at(-1, call == null ? evidence : evidence.addFrame(call.frame))
                .effect("That call fails, on Linux with EIO. The connection stays up.");
        String deed = "The server " + client.peer().name() + " answered "
                + (call == null ? "call " + role.xidText() : call) + " with " + error + ". ";
        return error == RpcHeader.Type.ERR_VERS
                ? occurrence
                        .summary(deed + "It does not speak the call's version of RPC-over-RDMA.")
                        .advice("Use a version that both ends have.")
                : occurrence
                        .summary((deed + (call == null ? "" : chunkReason(call))).strip())
                        .advice(
                                "Compare the size of the reply with the room that the call offers, and the number of segments with the"
                                        + " server's limit. On NFS, a smaller rsize or wsize needs fewer.");
    }

    private static String chunkReason(Call call) {
        String offered = Stream.of(Chunk.values())
                .filter(chunk -> call.bytes(chunk) > 0)
                .map(chunk -> "a " + chunk + " of " + call.bytes(chunk) + " B")
                .collect(Collectors.joining(" and "));
        if (offered.isEmpty()) {
            return "The call offered no chunk, so the reply was probably too long to go inline.";
        }
        boolean room = call.bytes(Chunk.WRITE) + call.bytes(Chunk.REPLY) > 0;
        return "The call offered " + offered + ", in "
                + Words.count(call.header.segments().size(), "segment") + ". "
                + (call.wasRead
                        ? "The server had begun to READ, so probably the reply did not fit."
                        : room
                                ? "Either the reply did not fit, or the server does not accept these segments."
                                : "The server did not READ it, so it does not accept that length, position or number of segments.");
    }

    /** The key comes in the last packet of a SEND. */
    void onInvalidation(Packet packet) {
        ChunkMap.Offer offer = chunks.nearest(packet.view().invalidateKey(), 0);
        if (offer != null) {
            offer.call().invalidation = packet;
        }
    }

    @Nullable
    RpcRole onAccess(Packet packet) {
        Access access = Access.of(packet, chunks);
        if (access != null && access.isWrong() && suspects.size() < MAX_SUSPECTS) {
            suspects.add(access);
        }
        if (access == null || !access.fits() || access.offer().shared()) {
            untied++;
            return null;
        }
        tied++;
        Call call = access.offer().call();
        call.wasRead |= packet.is(Operation.RDMA_READ_REQUEST);
        return call.role(access.offer().segment().chunk().toString());
    }

    /** The client has refused the server's message that begins with this packet. */
    void onRefusal(Packet first, Packet nak) {
        Access access = Access.of(first, chunks);
        if (access != null && !access.offer().shared()) {
            suspects.removeIf(suspect ->
                    SerialDistance.between(first.psn(), suspect.packet().psn()) >= 0);
            client.context.findings.add(access.explain(client.peer(), nak));
        }
    }

    /** Null if this end made no call. */
    @Nullable
    RpcTotals finish(int direction, boolean allSeen, long endNanos) {
        if (calls == 0) {
            return null;
        }
        boolean complete = allSeen && !forgotUnanswered;
        if (!unanswered.isEmpty()) {
            credits.passTime(endNanos);
        }
        credits.report(client, complete);
        if (complete) {
            suspects.forEach(suspect -> client.context.findings.add(suspect.explain(client.peer(), null)));
        }
        return new RpcTotals(
                direction,
                calls,
                replies,
                errors,
                credits.peak,
                credits.granted,
                credits.nanosAtLimit,
                tied,
                untied,
                complete);
    }
}
