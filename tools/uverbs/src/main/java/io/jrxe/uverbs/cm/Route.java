package io.jrxe.uverbs.cm;

import io.jrxe.engine.provider.ForeignCmId;
import io.jrxe.uverbs.abi.AhAttributes;
import io.jrxe.uverbs.abi.Codes;
import io.jrxe.uverbs.abi.Fields;
import io.jrxe.uverbs.abi.Struct;
import io.jrxe.uverbs.device.NativeDevice;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.VerbsException;
import java.nio.ByteBuffer;
import java.util.Objects;

/**
 * A path record, less what only InfiniBand links use.
 *
 * @param packetLifetime a time code, like the ACK timeout
 * @param serviceId 0 unless a request brought the route
 */
record Route(
        long serviceId,
        Gid source,
        Gid destination,
        int flowLabel,
        int hopLimit,
        int trafficClass,
        Mtu mtu,
        int packetLifetime) {
    /** Of an {@code ibv_path_data}. */
    static final int RECORD_BYTES = 72;

    private static final int PRIMARY_FOR_BOTH_DIRECTIONS = 0x2B;
    private static final int FLOW_LABEL_BITS = 0xF_FFFF;
    private static final int CODE_BITS = 0x3F;
    private static final int REVERSIBLE = 0x80;
    private static final int DEFAULT_PARTITION_KEY = 0xFFFF;

    /** The selector that says a figure is exact. */
    private static final int EXACTLY = 2;

    // Linux's figures for rxe.
    private static final int HOP_LIMIT = 64;
    private static final int PACKET_LIFETIME = 16;
    private static final int ACK_DELAY = 15;
    private static final int LONGEST_TIMEOUT = 31;

    /** What {@code rdma_resolve_route} finds. */
    static Route resolved(NativeId id) {
        int chosenLabel = id.source.flowInfo() & FLOW_LABEL_BITS;
        int timeout = id.ackTimeout.orElse(0);
        return new Route(
                0,
                id.source.gid(),
                Objects.requireNonNull(id.peer),
                chosenLabel != 0 ? chosenLabel : (id.source.port() * 31 + id.destination.port()) & FLOW_LABEL_BITS,
                HOP_LIMIT,
                id.trafficClass,
                id.device.verbs.queryPort().activeMtu(),
                timeout != 0 ? timeout - 1 : PACKET_LIFETIME);
    }

    /** The way back to the sender of a request. */
    static Route reversing(ForeignCmId.Path path, long serviceId, Gid source) {
        return new Route(
                serviceId,
                source,
                path.peer().gid(),
                path.flowLabel(),
                HOP_LIMIT,
                path.peer().trafficClass(),
                path.mtu(),
                Math.max(0, path.ackTimeout() - 1));
    }

    /** The first of a program's records that is fit for a connection. */
    static Route choose(Fields records) {
        if (records.remaining() % RECORD_BYTES != 0) {
            throw new VerbsException(Errno.EINVAL, records.remaining() + " B are no whole number of path records");
        }
        while (records.remaining() > 0) {
            int flags = records.u32();
            ByteBuffer record = ByteBuffer.wrap(records.skip(4).bytes(RECORD_BYTES - 8));
            if (flags == PRIMARY_FOR_BOTH_DIRECTIONS) {
                return new Route(
                        record.getLong(0),
                        new Gid(record.getLong(24), record.getLong(32)),
                        new Gid(record.getLong(8), record.getLong(16)),
                        record.getInt(44) >> Byte.SIZE & FLOW_LABEL_BITS,
                        Byte.toUnsignedInt(record.get(47)),
                        Byte.toUnsignedInt(record.get(48)),
                        Codes.mtu(record.get(54) & CODE_BITS),
                        record.get(56) & CODE_BITS);
            }
        }
        throw new VerbsException(Errno.EINVAL, "no path record is marked GMP, PRIMARY and BIDIRECTIONAL");
    }

    /** Twice the lifetime plus the delay of an ACK, rounded to the nearest time code. */
    int ackTimeout() {
        int roundTrip = packetLifetime + 1;
        int carry = Math.abs(roundTrip - ACK_DELAY) <= 1 ? 1 : 0;
        return Math.min(LONGEST_TIMEOUT, Math.max(roundTrip, ACK_DELAY) + carry);
    }

    AddressVector vector(NativeDevice device) {
        return AddressVector.to(destination)
                .udpPort(device.udpPortOf(destination))
                .trafficClass(trafficClass);
    }

    AhAttributes address(NativeDevice device) {
        int sourceIndex = device.attributesFor(vector(device)).sourceGidIndex();
        return new AhAttributes(destination, flowLabel, sourceIndex, hopLimit, trafficClass, 0, true, 1);
    }

    /** {@code ibv_path_data}. */
    Struct encodeAsPathData() {
        return new Struct()
                .u32(PRIMARY_FOR_BOTH_DIRECTIONS)
                .zeros(4)
                .bigEndian(8, serviceId)
                .gid(destination)
                .gid(source)
                .zeros(4) // LIDs
                .bigEndian(3, flowLabel)
                .u8(hopLimit)
                .u8(trafficClass)
                .u8(REVERSIBLE)
                .u16(DEFAULT_PARTITION_KEY)
                .zeros(2) // QoS class and service level
                .u8(EXACTLY << 6 | Codes.of(mtu))
                .u8(EXACTLY << 6) // the port's own rate
                .u8(EXACTLY << 6 | (packetLifetime & CODE_BITS))
                .padTo(RECORD_BYTES);
    }

    /** {@code ib_user_path_rec}. */
    Struct encodeAsUserRecord() {
        return encodeEnds(source, destination, flowLabel, Codes.of(mtu))
                .u8(hopLimit)
                .u8(trafficClass)
                .zeros(2) // numb_path, sl
                .u8(EXACTLY) // of the MTU
                .u8(EXACTLY)
                .u8(0) // the port's own rate
                .u8(EXACTLY)
                .u8(packetLifetime)
                .zeros(1); // preference
    }

    /** The start of an {@code ib_user_path_rec}, up to its P_Key. Without an MTU, the record names no path yet. */
    static Struct encodeEnds(Gid source, Gid destination, int flowLabel, int mtuCode) {
        return new Struct()
                .gid(destination)
                .gid(source)
                .zeros(8) // LIDs, raw_traffic
                .bigEndian(4, flowLabel)
                .u32(mtuCode != 0 ? 1 : 0) // reversible
                .u32(mtuCode)
                .u16(DEFAULT_PARTITION_KEY);
    }
}
