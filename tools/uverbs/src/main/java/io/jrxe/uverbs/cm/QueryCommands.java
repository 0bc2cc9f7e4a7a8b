package io.jrxe.uverbs.cm;

import io.jrxe.uverbs.abi.Struct;
import io.jrxe.uverbs.cm.SocketAddress.Family;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.VerbsException;

/**
 * Reading an id's addresses and route. Like a kernel before 5.8, the responses end before the device index, and the
 * library then goes by the GUID.
 */
final class QueryCommands {
    private static final int QUERY_ADDRESSES = 0;
    private static final int QUERY_PATH = 1;
    private static final int QUERY_GIDS = 2;

    private static final int ROUTE_BYTES = 200;
    private static final int ROUTE_ADDRESSES_OFFSET = 136;
    private static final int ADDRESSES_BYTES = 272;
    private static final int PATH_HEADER_BYTES = 8;

    private QueryCommands() {}

    /** The older form, which a library uses while it does not know of AF_IB. */
    static void queryRoute(CmChannel channel, CmCommand command) {
        long response = command.responseAddress(ROUTE_BYTES);
        NativeId id = channel.id(command.in.u32());
        Struct out = new Struct().bigEndian(8, id.onDevice ? id.device.nodeGuid : 0);
        if (id.route != null) {
            out.add(id.route.encodeAsUserRecord());
        } else if (id.onDevice) {
            out.add(Route.encodeEnds(gidOf(id, id.source), gidOf(id, id.destination), 0, 0));
        }
        out.padTo(ROUTE_ADDRESSES_OFFSET)
                .add(id.source.encode(SocketAddress.IP_ROOM))
                .add(id.destination.encode(SocketAddress.IP_ROOM))
                .u32(id.route != null ? 1 : 0)
                .flag(id.onDevice); // port_num
        command.respond(response, out.padTo(ROUTE_BYTES));
    }

    static void query(CmChannel channel, CmCommand command) {
        long response = command.responseAddress(0);
        NativeId id = channel.id(command.in.u32());
        int subject = command.in.u32();
        if (subject < QUERY_ADDRESSES || subject > QUERY_GIDS) {
            throw new VerbsException(Errno.ENOSYS, "there is no query " + Integer.toUnsignedString(subject));
        }
        command.requireRoom(subject == QUERY_PATH ? PATH_HEADER_BYTES : ADDRESSES_BYTES);
        command.respond(
                response,
                switch (subject) {
                    case QUERY_ADDRESSES -> addresses(id, id.source, id.destination);
                    case QUERY_PATH -> paths(id, command.room);
                    default -> addresses(id, inInfiniband(id, id.source), inInfiniband(id, id.destination));
                });
    }

    /** {@code rdma_ucm_query_addr_resp}. */
    private static Struct addresses(NativeId id, SocketAddress source, SocketAddress destination) {
        return new Struct()
                .bigEndian(8, id.onDevice ? id.device.nodeGuid : 0)
                .flag(id.onDevice) // port_num
                .zeros(1)
                .bigEndian(2, id.partitionKey)
                .u16(source.family().size)
                .u16(destination.family().size)
                .add(source.encode(SocketAddress.STORAGE_ROOM))
                .add(destination.encode(SocketAddress.STORAGE_ROOM));
    }

    /** {@code rdma_ucm_query_path_resp}. */
    private static Struct paths(NativeId id, int room) {
        Struct out = new Struct().u32(id.route != null ? 1 : 0).padTo(PATH_HEADER_BYTES);
        return id.route != null && room >= PATH_HEADER_BYTES + Route.RECORD_BYTES
                ? out.add(id.route.encodeAsPathData())
                : out;
    }

    private static SocketAddress inInfiniband(NativeId id, SocketAddress address) {
        if (address.family() == Family.INFINIBAND) {
            return address;
        }
        return SocketAddress.NONE
                .withFamily(Family.INFINIBAND)
                .withPartitionKey(id.partitionKey)
                .withGid(gidOf(id, address))
                .withService(id.space.serviceId(address.port()), 0);
    }

    private static Gid gidOf(NativeId id, SocketAddress address) {
        return id.onDevice && address.family() != Family.INFINIBAND ? address.gid() : new Gid(0, 0);
    }
}
