package io.jrxe.engine.core;

import io.jrxe.verbs.Gid;
import io.jrxe.wire.IpAddress;

/** The verbs call a port's address a GID, and the wire an IP address. In RoCEv2 they are the same 128 bits. */
public final class Gids {
    private Gids() {}

    public static Gid of(IpAddress address) {
        return new Gid(address.high(), address.low());
    }

    public static IpAddress addressOf(Gid gid) {
        return new IpAddress(gid.subnetPrefix(), gid.interfaceId());
    }
}
