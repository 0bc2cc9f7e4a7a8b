package io.jrxe.uverbs.device;

import io.jrxe.engine.topology.Topology;
import io.jrxe.verbs.Gid;
import java.util.HexFormat;

/**
 * A NIC of a lab as its host shows it: an interface with one address.
 *
 * @param index its place among its host's NICs, from 0
 */
public record LabNic(Topology.Nic nic, int index, Gid address, int prefixLength) {
    /** Interface numbers begin at 1, which is the loopback interface's. */
    private static final int FIRST_INTERFACE_INDEX = 2;

    public String interfaceName() {
        return "eth" + index;
    }

    public int interfaceIndex() {
        return FIRST_INTERFACE_INDEX + index;
    }

    /** The one that its frames carry. */
    public byte[] macAddress() {
        return HexFormat.of().parseHex("0200" + HexFormat.of().toHexDigits((int) address.interfaceId()));
    }

    long megabits() {
        return nic.cable().bitsPerSecond() / 1_000_000;
    }

    static int commonBits(Gid one, Gid other) {
        long high = one.subnetPrefix() ^ other.subnetPrefix();
        return high != 0
                ? Long.numberOfLeadingZeros(high)
                : Long.SIZE + Long.numberOfLeadingZeros(one.interfaceId() ^ other.interfaceId());
    }
}
