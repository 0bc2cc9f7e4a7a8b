package io.jrxe.uverbs.cm;

import io.jrxe.uverbs.client.Handles;
import io.jrxe.uverbs.cm.NativeId.Phase;
import io.jrxe.uverbs.cm.SocketAddress.Family;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.VerbsException;

/** Joining and leaving groups. The library attaches the QP when it gets the event. */
final class MulticastCommands {
    private static final int MOST_MEMBERSHIPS = 8192;
    private static final int SEND_ONLY = 1;

    private MulticastCommands() {}

    static void joinIp(CmChannel channel, CmCommand command) {
        long response = command.responseAddress(Integer.BYTES);
        long userHandle = command.in.u64();
        SocketAddress group = SocketAddress.require(command.in, SocketAddress.IP_ROOM);
        command.respond(response, join(channel.id(command.in.u32()), group, userHandle));
    }

    /** A member that only sends differs in the library alone, which attaches no QP for it. */
    static void join(CmChannel channel, CmCommand command) {
        long response = command.responseAddress(Integer.BYTES);
        long userHandle = command.in.u64();
        int handle = command.in.u32();
        int size = command.in.u16();
        int flags = command.in.u16();
        SocketAddress group =
                SocketAddress.require(command.in, SocketAddress.STORAGE_ROOM).sized(size);
        if (flags > SEND_ONLY) {
            throw new VerbsException(Errno.EINVAL, "join_flags " + flags + " does not exist");
        }
        command.respond(response, join(channel.id(handle), group, userHandle));
    }

    static void leave(CmChannel channel, CmCommand command) {
        long response = command.responseAddress(Integer.BYTES);
        NativeId.Membership membership =
                channel.table.memberships.get(command.in.u32(), NativeId.Membership.class, "a membership");
        NativeId id = channel.id(membership.id.handle);
        id.unread.stream()
                .filter(event -> event.membership == membership)
                .toList()
                .forEach(channel::withdraw);
        id.memberships.remove(membership);
        channel.table.memberships.remove(membership.handle);
        command.respond(response, membership.eventsRead);
    }

    private static int join(NativeId id, SocketAddress group, long userHandle) {
        id.requireDevice().require(Phase.BOUND, Phase.ADDRESS_RESOLVED);
        if (!id.isDatagram() || group.isUnspecified()) {
            throw new VerbsException(Errno.EINVAL, "joining needs a multicast address, and an id for UD");
        }
        if (group.family() == Family.INFINIBAND || (group.family() == Family.IPV6 && id.device.followsLinux)) {
            throw new VerbsException(Errno.ENOTSUPP, "on RoCEv2, Linux joins only IPv4 groups");
        }
        if (id.memberships.size() == MOST_MEMBERSHIPS) {
            throw new VerbsException(Errno.ENOMEM, "the id is in " + MOST_MEMBERSHIPS + " groups");
        }
        id.channel.requireRoomForEvent();
        if (!group.gid().toInetAddress().isMulticastAddress()) {
            id.channel.client.note("rdma_join_multicast: " + group + " is not a multicast address");
        }
        Handles memberships = id.channel.table.memberships;
        NativeId.Membership membership = new NativeId.Membership(id, memberships.next(), userHandle);
        memberships.add(membership);
        id.memberships.add(membership);
        id.channel.add(UnreadEvent.joined(membership, id.device.attributesFor(AddressVector.to(group.gid()))));
        return membership.handle;
    }
}
