package io.jrxe.uverbs.cm;

import io.jrxe.uverbs.abi.Fields;
import io.jrxe.uverbs.abi.Struct;
import io.jrxe.uverbs.client.Client;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.cm.CmId;
import io.jrxe.verbs.cm.PortSpace;
import java.nio.ByteBuffer;

/** The life of an id, its options and its events. */
final class IdCommands {
    private static final int MOST_IDS = 1 << 20;
    private static final int PS_TCP = 0x106;
    private static final int PS_UDP = 0x111;
    private static final int PS_IB = 0x13F;

    private static final int OPTION_TOS = 0;
    private static final int OPTION_REUSEADDR = 1;
    private static final int OPTION_AFONLY = 2;
    private static final int OPTION_ACK_TIMEOUT = 3;

    private IdCommands() {}

    static void create(CmChannel channel, CmCommand command) {
        long userHandle = command.in.u64();
        long response = command.in.u64();
        int space = command.in.u16();
        int type = command.in.u8();
        if (channel.ids.handles.size() >= MOST_IDS) {
            throw new VerbsException(Errno.ENOMEM, "the process has " + MOST_IDS + " ids");
        }
        CmId id = switch (space) {
            case PS_TCP -> channel.events.createId(PortSpace.TCP);
            case PS_UDP -> channel.events.createId(PortSpace.UDP);
            case PS_IB -> channel.events.createId(PortSpace.IB, connectedType(type));
            default ->
                throw new VerbsException(Errno.EINVAL, "the device has no port space 0x" + Integer.toHexString(space));
        };
        command.respond(response, new Struct().u32(channel.ids.add(channel, id, userHandle).handle));
    }

    static void destroy(CmChannel channel, CmCommand command) {
        channel.signal.release();
        long response = command.in.u64();
        NativeId id = channel.id(command.in.u32());
        id.id.close();
        channel.ids.remove(id);
        channel.withdraw(event -> event.id() == id);
        command.respond(response, new Struct().u32(id.eventsRead));
    }

    /** It comes on the new channel, and names the old one. */
    static void migrate(CmChannel channel, CmCommand command) {
        long response = command.in.u64();
        int handle = command.in.u32();
        CmChannel old = channel.client.file(command.in.u32(), CmChannel.class, "an event channel");
        NativeId id = old.id(handle);
        id.id.migrate(channel.events);
        old.members.remove(id);
        channel.members.add(id);
        id.channel = channel;
        old.withdraw(event -> event.id() == id).forEach(channel::raise);
        channel.signal.raise();
        command.respond(response, new Struct().u32(id.eventsRead));
    }

    static void getEvent(CmChannel channel, CmCommand command) {
        long response = command.in.u64();
        command.respond(response, channel.takeEvent());
    }

    static void setOption(CmChannel channel, CmCommand command) {
        long valueAddress = command.in.u64();
        NativeId id = channel.id(command.in.u32());
        int level = command.in.u32();
        int name = command.in.u32();
        int length = command.in.u32();
        if (level != 0 || name < OPTION_TOS || name > OPTION_ACK_TIMEOUT) {
            throw new VerbsException(Errno.ENOSYS, "the device has no option " + name + " at level " + level);
        }
        int expected = name == OPTION_REUSEADDR || name == OPTION_AFONLY ? Integer.BYTES : 1;
        if (length != expected) {
            throw new VerbsException(Errno.EINVAL, "option " + name + " takes " + expected + " B, not " + length);
        }
        int value = readValue(channel.client, valueAddress, length);
        switch (name) {
            case OPTION_TOS -> id.options = id.options.trafficClass(value);
            case OPTION_ACK_TIMEOUT -> id.options = id.options.ackTimeout(value);
            case OPTION_AFONLY -> id.oneFamilyOnly = value != 0;
            default -> {} // a port is free again as soon as its id is destroyed
        }
    }

    private static int readValue(Client client, long address, int length) {
        ByteBuffer value = client.memory()
                .peek(address, length)
                .orElseThrow(() -> new VerbsException(Errno.EFAULT, "cannot read the option's value"));
        return length == 1 ? new Fields(value).u8() : new Fields(value).u32();
    }

    private static QpType connectedType(int code) {
        return switch (code) {
            case 2 -> QpType.RC;
            case 9 -> QpType.XRC_SEND;
            case 10 -> QpType.XRC_RECV;
            default -> throw new VerbsException(Errno.EINVAL, "RDMA_PS_IB takes RC and XRC, and not qp_type " + code);
        };
    }
}
