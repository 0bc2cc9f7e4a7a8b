package io.jrxe.uverbs.abi;

import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Gid;

/** {@code ibv_ah_attr}, less the fields that only InfiniBand links use. The ABI has two layouts for it. */
public record AhAttributes(
        Gid destination,
        int flowLabel,
        int sourceGidIndex,
        int hopLimit,
        int trafficClass,
        int serviceLevel,
        boolean global,
        int port) {
    public static final AhAttributes NONE = new AhAttributes(new Gid(0, 0), 0, 0, 0, 0, 0, false, 0);

    private static final int HOP_LIMIT = 64;

    /** What the connection manager suggests for a peer. */
    public static AhAttributes to(AddressVector peer, int sourceGidIndex) {
        return new AhAttributes(peer.gid(), 0, sourceGidIndex, HOP_LIMIT, peer.trafficClass(), 0, true, 1);
    }

    /** {@code ib_uverbs_ah_attr}. */
    public static AhAttributes read(Fields in) {
        AhAttributes read = new AhAttributes(
                in.gid(),
                in.u32(),
                in.u8(),
                in.u8(),
                in.u8(),
                in.skip(3).u8(),
                in.skip(2).u8() != 0,
                in.u8());
        in.skip(1);
        return read;
    }

    /** {@code ib_uverbs_qp_dest}. */
    public static AhAttributes readAsQpDestination(Fields in) {
        return new AhAttributes(
                in.gid(),
                in.u32(),
                in.skip(4).u8(),
                in.u8(),
                in.u8(),
                in.u8(),
                in.skip(2).u8() != 0,
                in.u8());
    }

    /** As a query gives it back: the kernel takes the hop limit from the route, if there is one. */
    public AhAttributes asRouted(int level) {
        return new AhAttributes(
                destination, flowLabel, sourceGidIndex, global ? HOP_LIMIT : 0, trafficClass, level, true, port);
    }

    public Struct encode() {
        Struct route = new Struct()
                .gid(destination)
                .u32(flowLabel)
                .u8(sourceGidIndex)
                .u8(hopLimit)
                .u8(trafficClass);
        return route.zeros(3).u8(serviceLevel).zeros(2).flag(global).u8(port).zeros(1);
    }

    public Struct encodeAsQpDestination() {
        Struct route = new Struct()
                .gid(destination)
                .u32(flowLabel)
                .zeros(4)
                .u8(sourceGidIndex)
                .u8(hopLimit);
        return route.u8(trafficClass).u8(serviceLevel).zeros(2).flag(global).u8(port);
    }
}
