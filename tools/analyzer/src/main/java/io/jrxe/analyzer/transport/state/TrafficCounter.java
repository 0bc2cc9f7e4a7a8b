package io.jrxe.analyzer.transport.state;

import io.jrxe.analyzer.decode.Envelope;
import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.summary.PacketCounts;
import io.jrxe.wire.Operation;
import io.jrxe.wire.Syndrome;
import java.util.ArrayList;
import java.util.List;

/** Counts the packets of one direction. */
public final class TrafficCounter {
    public long packets;
    private long acks;
    private long naks;
    private long cnps;
    private long dscps;
    private long priorities;
    private int vlan = -1;
    private final long[] ecn = new long[4];

    public void count(Packet packet) {
        packets++;
        if (packet.is(Operation.CONGESTION_NOTIFICATION)) {
            cnps++; // a CNP has a priority of its own, which says nothing about the connection's
            return;
        }
        if (packet.is(Operation.ACKNOWLEDGE)) {
            boolean positive = Syndrome.kind(packet.syndrome()) == Syndrome.Kind.ACK;
            acks += positive ? 1 : 0;
            naks += positive ? 0 : 1;
        }
        Envelope envelope = packet.envelope();
        dscps |= 1L << envelope.dscp();
        ecn[envelope.ecn()]++;
        if (envelope.vlanTag() >= 0) {
            vlan = envelope.vlanId();
            priorities |= 1L << envelope.vlanPriority();
        }
    }

    public PacketCounts summary() {
        return new PacketCounts(
                packets,
                acks,
                naks,
                cnps,
                bits(dscps),
                vlan,
                bits(priorities),
                List.of(ecn[0], ecn[1], ecn[2], ecn[3]));
    }

    private static List<Integer> bits(long set) {
        List<Integer> bits = new ArrayList<>(Long.bitCount(set));
        for (long left = set; left != 0; left &= left - 1) {
            bits.add(Long.numberOfTrailingZeros(left));
        }
        return bits;
    }

    public boolean usesEcn() {
        return ecn[1] + ecn[2] + ecn[3] > 0;
    }
}
