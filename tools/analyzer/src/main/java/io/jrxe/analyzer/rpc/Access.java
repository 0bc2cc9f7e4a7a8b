package io.jrxe.analyzer.rpc;

import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.decode.RpcHeader.Chunk;
import io.jrxe.analyzer.decode.RpcHeader.Segment;
import io.jrxe.analyzer.finding.Code;
import io.jrxe.analyzer.finding.Evidence;
import io.jrxe.analyzer.finding.Occurrence;
import io.jrxe.analyzer.finding.Severity;
import io.jrxe.analyzer.rpc.ChunkMap.Offer;
import io.jrxe.analyzer.transport.state.Sender;
import io.jrxe.text.Words;
import io.jrxe.wire.Operation;
import org.jspecify.annotations.Nullable;

/** A server's READ or WRITE, by its first packet, and the segment whose key it names. */
record Access(Packet packet, Offer offer) {
    private static final String REFUSED =
            "The server's work request completes with IBV_WC_REM_ACCESS_ERR and the connection ends."
                    + " The client has to connect again and repeat its unanswered calls.";

    /** Null if it is something else, or if no known call offered its key. */
    static @Nullable Access of(Packet packet, ChunkMap chunks) {
        Offer offer = packet.remoteLength() < 0
                ? null
                : chunks.nearest(packet.view().reth().remoteKey(), address(packet));
        return offer == null ? null : new Access(packet, offer);
    }

    private static long address(Packet packet) {
        return packet.view().reth().virtualAddress();
    }

    /** Whether it lies within the segment, and goes the way that the chunk is for. */
    boolean fits() {
        return offer.covers(address(packet), packet.remoteLength())
                && isRead() == (offer.segment().chunk() == Chunk.READ);
    }

    private boolean isRead() {
        return packet.is(Operation.RDMA_READ_REQUEST);
    }

    private boolean isLate() {
        return !offer.shared() && offer.call().wasAnsweredBefore(packet);
    }

    /** An empty READ or WRITE touches nothing. */
    boolean isWrong() {
        return packet.remoteLength() > 0 && (isLate() || (!offer.shared() && !fits()));
    }

    /** What was wrong with it, given the NAK if it drew one. */
    Occurrence explain(Sender server, @Nullable Packet nak) {
        Call call = offer.call();
        Segment segment = offer.segment();
        Code code = isLate() || fits() ? Code.RPC_CHUNK_INVALIDATED : Code.RPC_CHUNK_OVERRUN;
        Evidence evidence = Evidence.of(packet, nak).addFrame(call.frame);
        Occurrence occurrence = server.occurrence(code, nak == null ? Severity.WARNING : Severity.ERROR, "")
                .at(nak == null ? packet.psn() : nak.psn(), evidence)
                .effect(
                        nak != null
                                ? REFUSED
                                : "The client did not refuse it, so memory that it uses for something else may be "
                                        + (isRead() ? "exposed." : "corrupted."));
        String deed = "The server " + server.name() + " sent a " + (isRead() ? "READ" : "WRITE") + " of "
                + packet.remoteLength() + " B with the key " + Words.hex(Integer.toUnsignedLong(segment.key()))
                + ", which belongs to the " + segment.chunk() + " of " + call + ". ";
        if (isLate()) {
            Packet invalidation = call.invalidation;
            boolean remote = invalidation != null && invalidation.view().invalidateKey() == segment.key();
            evidence.add(call.reply).add(remote ? invalidation : null);
            return occurrence
                    .summary(
                            deed
                                    + (remote
                                            ? "It had invalidated that key itself, with its reply."
                                            : "It had already replied, and after a reply the client invalidates the call's keys."))
                    .advice(
                            "Fix the server: it must post every READ and WRITE of a call before the reply, and reply only once.");
        }
        if (fits()) {
            return occurrence
                    .summary(deed + "It lay within the chunk and the call had no reply yet, but the client refused it."
                            + " So the client had most likely given the call up and invalidated the key.")
                    .advice(
                            "A client gives a call up when it times out or its process gets a signal. Look for why the server was slow,"
                                    + " and on NFS at the mount's soft and timeo options.");
        }
        return occurrence
                .summary(deed
                        + (offer.covers(address(packet), packet.remoteLength())
                                ? "That chunk is only for " + (isRead() ? "WRITEs." : "READs.")
                                : "It starts at " + Words.hex(address(packet)) + ", but the segment has "
                                        + segment.length() + " B from " + Words.hex(segment.address()) + "."))
                .advice(
                        "Fix the server: it must keep within each segment, and answer ERR_CHUNK if the reply does not fit.");
    }
}
