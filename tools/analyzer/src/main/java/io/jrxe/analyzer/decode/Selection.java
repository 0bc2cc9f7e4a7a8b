package io.jrxe.analyzer.decode;

import io.jrxe.wire.IpAddress;
import java.util.Set;

/**
 * Which traffic to look at.
 *
 * @param ports UDP ports that carry RoCEv2 besides 4791
 * @param addresses a packet must come from or go to one of these, unless there are none
 * @param queuePairs likewise for QP numbers
 * @param fromNanos the start, counted from the capture's first frame
 */
public record Selection(
        Set<Integer> ports, Set<IpAddress> addresses, Set<Integer> queuePairs, long fromNanos, long toNanos) {
    public static final Selection ALL = new Selection(Set.of(), Set.of(), Set.of(), Long.MIN_VALUE, Long.MAX_VALUE);

    public Selection atAnyTime() {
        return new Selection(ports, addresses, queuePairs, Long.MIN_VALUE, Long.MAX_VALUE);
    }

    /** Judges by time and address. A packet names only one of its QPs, so what a QP selects depends on the command. */
    boolean admits(Event event) {
        if (event.nanos() < fromNanos || event.nanos() > toNanos) {
            return false;
        }
        return addresses.isEmpty()
                || !(event instanceof Packet packet)
                || addresses.contains(packet.envelope().source())
                || addresses.contains(packet.envelope().destination());
    }

    public boolean admitsQp(int qp) {
        return queuePairs.isEmpty() || queuePairs.contains(qp);
    }
}
