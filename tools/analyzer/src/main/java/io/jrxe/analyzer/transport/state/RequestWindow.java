package io.jrxe.analyzer.transport.state;

import io.jrxe.analyzer.decode.Packet;
import io.jrxe.wire.Psn;
import java.util.function.Predicate;

/** Which PSNs a requester has used and which the responder has answered, as far as the capture point can see. */
public final class RequestWindow {
    /** Far from zero, so that sequence numbers before the first one seen are positive too. */
    private static final long ORIGIN = 1L << 40;

    /** The span allowed a READ whose length the snap length hides. */
    private static final int UNKNOWN_SPAN = 1 << 21;

    public final RequestLog log = new RequestLog();
    private final Sender sender;

    /** The first sequence number seen. */
    public long first;

    /** One past the highest sequence number used. */
    public long next;

    /** The highest sequence number that a response has covered. */
    public long acknowledged;

    /** Requests before this have left the log. */
    public long forgotten;

    boolean started;
    public int outstanding;
    public int peakOutstanding;
    private int sizedForMtu;

    public RequestWindow(Sender sender) {
        this.sender = sender;
    }

    /** The sequence number nearest to the newest one that has this PSN. */
    public long sequenceOf(int psn) {
        if (!started) {
            started = true;
            first = ORIGIN + psn;
            next = first;
            acknowledged = first - 1;
        }
        return next + SerialDistance.between(Psn.of(next), psn);
    }

    public Request add(Packet packet, long sequence) {
        Request request = new Request(packet, sequence);
        request.late = sequence < next;
        if (request.isRead()) {
            long length = packet.remoteLength();
            int mtu = sender.mtu();
            request.exact = length >= 0 && (mtu != 0 || length <= PacketSizes.MIN_MTU);
            request.end = sequence
                    + (length < 0
                            ? UNKNOWN_SPAN
                            : Math.min(Psn.packets(length, Math.max(mtu, PacketSizes.MIN_MTU)), Psn.WINDOW / 2));
            Request following = log.atOrAfter(sequence);
            if (following != null) {
                request.end = Math.min(request.end, following.sequence);
            }
        }
        if (packet.needsResource() && request.end > acknowledged + 1) {
            request.depth = ++outstanding;
            peakOutstanding = Math.max(peakOutstanding, outstanding);
        }
        log.insert(request);
        next = Math.max(next, request.end);
        return request;
    }

    /** Ends a READ earlier than was assumed. */
    public void shorten(Request read, long end) {
        if (next == read.end) {
            next = end;
        }
        read.end = end;
    }

    /** Gives READs their true spans once some packet has revealed the MTU. */
    public void applyMtu() {
        int mtu = sender.mtu();
        if (mtu == 0 || sizedForMtu != 0) {
            return;
        }
        sizedForMtu = mtu;
        for (int i = 0; i < log.size(); i++) {
            Request read = log.get(i);
            if (!read.exact && read.packet.remoteLength() >= 0) {
                read.exact = true;
                long end = read.sequence + Psn.packets(read.packet.remoteLength(), mtu);
                if (end <= read.end) {
                    shorten(read, end);
                } else if (i + 1 < log.size()) {
                    checkNumbering(read, log.get(i + 1).packet, read.end);
                }
            }
        }
    }

    /** Whether another MTU explains why the request after a READ has this sequence number. If so, that is noted. */
    public boolean checkNumbering(Request read, Packet following, long sequence) {
        int implied = read.isRead() ? PacketSizes.mtuForSpan(read.packet.remoteLength(), sequence - read.sequence) : 0;
        if (implied != 0 && !read.firstDamaged && sender.mtu() != 0) {
            sender.sizes.misnumbered(read.packet, following, implied);
        }
        return implied != 0;
    }

    /** Whether any request from one sequence number to another passes a test. */
    public boolean any(long from, long to, Predicate<Request> test) {
        for (int i = log.indexAt(from); i < log.size() && log.get(i).sequence <= to; i++) {
            if (test.test(log.get(i))) {
                return true;
            }
        }
        return false;
    }
}
