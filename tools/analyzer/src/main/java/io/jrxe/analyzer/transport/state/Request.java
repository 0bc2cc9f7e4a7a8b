package io.jrxe.analyzer.transport.state;

import io.jrxe.analyzer.decode.Packet;
import io.jrxe.wire.Operation;
import io.jrxe.wire.RethView;
import org.jspecify.annotations.Nullable;

/** One request packet, however often it was sent. Sequence numbers are PSNs that do not wrap. */
public final class Request {
    /** The first sighting. */
    public final Packet packet;

    public final long sequence;

    /** One past the last sequence number used, which for a READ is that of its last response. */
    public long end;

    /** False for a READ while the MTU is unknown, when {@link #end} is only an upper bound. */
    public boolean exact = true;

    public long lastSentNanos;
    public boolean resent;

    /** Whether it was first seen after packets that follow it. */
    public boolean late;

    /** Whether the latest sighting had a wrong ICRC. */
    public boolean damaged;

    /** The same of the first, whose headers then prove nothing. */
    public boolean firstDamaged;

    /** The first response that showed the responder to have executed all of it. */
    public @Nullable Packet answer;

    /** For a READ or atomic, how many were unanswered when it was sent, itself included. */
    public int depth;

    /** For a READ or atomic, the first response that has not been seen in order. */
    public long nextResponse;

    public int responses;

    /** For a READ or atomic, the first response that came instead of {@link #nextResponse}. */
    public @Nullable Packet overtaker;

    /** The response that ended it. */
    public @Nullable Packet lastResponse;

    /** For a WRITE, the bytes that its RETH promises after this packet; -1 if the RETH was not seen. */
    public long bytesLeft = -1;

    /** A first sending that only the sender's capture has, until a resend or an answer tells which one erred. */
    public @Nullable Packet unconfirmedLoss;

    /** The rule that its latest sighting broke, if any. */
    public @Nullable Breach breach;

    public Request(Packet packet, long sequence) {
        this.packet = packet;
        this.sequence = sequence;
        end = sequence + 1;
        nextResponse = sequence;
        lastSentNanos = packet.nanos();
    }

    public boolean isRead() {
        return packet.is(Operation.RDMA_READ_REQUEST);
    }

    /** Whether the capture has every response to this READ or atomic, in whatever order. */
    public boolean hasAllResponses() {
        return nextResponse >= end || (!resent && responses >= end - sequence);
    }

    /** Whether a request at a later sequence number asks for the rest of this READ. */
    public boolean isResumedBy(Packet request, long at) {
        if (!isRead() || !request.is(Operation.RDMA_READ_REQUEST)) {
            return false;
        }
        if (firstDamaged || packet.remoteLength() < 0 || request.remoteLength() < 0) {
            return exact;
        }
        RethView original = packet.view().reth();
        RethView rest = request.view().reth();
        long skipped = rest.virtualAddress() - original.virtualAddress();
        return rest.remoteKey() == original.remoteKey()
                && skipped % (at - sequence) == 0
                && PacketSizes.isMtu(skipped / (at - sequence))
                && skipped + rest.length() <= original.length();
    }
}
