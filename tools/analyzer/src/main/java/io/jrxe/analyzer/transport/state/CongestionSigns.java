package io.jrxe.analyzer.transport.state;

import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.summary.Marking;
import io.jrxe.wire.Operation;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/** The ECN marks on one direction's packets, the CNPs among them, and how its pace answers the CNPs that come back. */
public final class CongestionSigns {
    private static final int MAX_FRAMES = 32;

    /** Fewer packets show no rate. */
    private static final int LEAST_PACKETS = 8;

    public long marks;
    public long cnps;
    public int firstMarkedPsn = -1;

    private long[] frames = {};
    private long firstNanos;
    private long notifiedNanos;
    private long latestNanos;
    private int packetsBefore;
    private long bytesBefore;
    private long bytesAfter;

    /** {@code notified} says that a CNP has come back. */
    void count(Packet packet, boolean notified) {
        if (packet.is(Operation.CONGESTION_NOTIFICATION)) {
            cnps++;
            remember(packet);
            return;
        }
        if (packet.congestionMarked()) {
            firstMarkedPsn = marks++ == 0 ? packet.psn() : firstMarkedPsn;
            remember(packet);
        }
        if (packet.payloadLength() == 0) {
            return;
        }
        latestNanos = packet.nanos();
        if (packetsBefore == 0) {
            firstNanos = latestNanos;
            notifiedNanos = latestNanos;
            packetsBefore = 1;
        } else if (notified) {
            bytesAfter += packet.payloadLength();
        } else {
            packetsBefore = Math.min(LEAST_PACKETS, packetsBefore + 1);
            bytesBefore += packet.payloadLength();
            notifiedNanos = latestNanos;
        }
    }

    private void remember(Packet packet) {
        if (frames.length < MAX_FRAMES) {
            frames = Arrays.copyOf(frames, frames.length + 1);
            frames[frames.length - 1] = packet.frame();
        }
    }

    /** The evidence for this direction's marks and the CNPs of the opposite one. */
    public List<Long> frames(CongestionSigns back) {
        return marks + back.cnps == 0
                ? List.of()
                : LongStream.concat(
                                Arrays.stream(marks > 0 ? frames : new long[0]),
                                Arrays.stream(back.cnps > 0 ? back.frames : new long[0]))
                        .sorted()
                        .boxed()
                        .toList();
    }

    public Marking summary(CongestionSigns back) {
        List<Long> all = frames(back);
        return new Marking(
                marks,
                List.copyOf(all.subList(0, Math.min(4, all.size()))),
                packetsBefore < LEAST_PACKETS ? 0 : rate(bytesBefore, notifiedNanos - firstNanos),
                rate(bytesAfter, latestNanos - notifiedNanos));
    }

    private static double rate(long bytes, long nanos) {
        return nanos > 0 ? 8e9 * (double) bytes / (double) nanos : 0;
    }
}
