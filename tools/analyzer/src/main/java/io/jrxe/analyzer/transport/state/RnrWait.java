package io.jrxe.analyzer.transport.state;

import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.finding.Evidence;
import org.jspecify.annotations.Nullable;

/** One wait for a receive, from the first RNR NAK of a request on. */
public final class RnrWait {
    public final long sequence;
    public final Packet firstNak;
    public final @Nullable Request request;
    public final Evidence evidence = new Evidence();
    public Packet lastNak;

    /** The NAK that started the requester's timer. A second one during the wait does not restart it. */
    public Packet timedNak;

    public int naks;
    public int naksAtEarlyResend;
    public long resent;
    public boolean awaitsResend;
    public boolean hasCompanion;

    public @Nullable Packet success;

    public RnrWait(long sequence, Packet nak, @Nullable Request request) {
        this.sequence = sequence;
        this.request = request;
        firstNak = nak;
        timedNak = nak;
        lastNak = nak;
    }
}
