package io.jrxe.engine.core.transport.config;

import io.jrxe.verbs.Mtu;
import io.jrxe.wire.IpAddress;
import org.jspecify.annotations.Nullable;

/**
 * What is fixed when a device is opened.
 *
 * @param ackTimeoutFloorNanos no ACK timer is shorter than this
 * @param congestion null if the device has no congestion control
 */
public record AdapterSettings(
        String name,
        IpAddress address,
        int udpPort,
        Mtu activeMtu,
        TransportProfile profile,
        boolean checksIcrc,
        boolean dropsBadIcrc,
        long ackTimeoutFloorNanos,
        int firstQpNumber,
        @Nullable CongestionSettings congestion) {

    /** Locally administered, and different for devices that differ in address or port. */
    public long nodeGuid() {
        return 0x0200L << 48 | (long) udpPort << 32 | (address.low() & 0xFFFF_FFFFL);
    }

    /** The largest path MTU whose packets fit a link, with 96 bytes allowed for headers. */
    public static Mtu activeMtu(int linkMtu) {
        Mtu active = Mtu.MTU_256;
        for (Mtu mtu : Mtu.values()) {
            if (mtu.bytes() + 96 <= linkMtu) {
                active = mtu;
            }
        }
        return active;
    }
}
