package io.jrxe.uverbs.cm;

import io.jrxe.uverbs.client.Refusal;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.VerbsException;
import java.util.Map;
import java.util.function.BiConsumer;

/** The commands that librdmacm sends, by number. */
final class CmCommands {
    private record Entry(String call, BiConsumer<CmChannel, CmCommand> handler) {}

    /** The library probes for AF_IB with this. Refusing it keeps the library to the commands below. */
    private static final int BIND = 20;

    private static final Map<Integer, Entry> TABLE = Map.ofEntries(
            entry(0, "rdma_create_id", IdCommands::create),
            entry(1, "rdma_destroy_id", IdCommands::destroy),
            entry(2, "rdma_bind_addr", AddressCommands::bind),
            entry(3, "rdma_resolve_addr", AddressCommands::resolveAddress),
            entry(4, "rdma_resolve_route", AddressCommands::resolveRoute),
            entry(5, "querying a route", AddressCommands::queryRoute),
            entry(6, "rdma_connect", ConnectionCommands::connect),
            entry(7, "rdma_listen", ConnectionCommands::listen),
            entry(8, "rdma_accept", ConnectionCommands::accept),
            entry(9, "rdma_reject", ConnectionCommands::reject),
            entry(10, "rdma_disconnect", ConnectionCommands::disconnect),
            entry(11, "rdma_init_qp_attr", QpSteps::query),
            entry(12, "rdma_get_cm_event", IdCommands::getEvent),
            entry(14, "rdma_set_option", IdCommands::setOption),
            entry(15, "rdma_notify", ConnectionCommands::notifyEstablished),
            entry(16, "rdma_join_multicast", AddressCommands::join),
            entry(17, "rdma_leave_multicast", AddressCommands::leave),
            entry(18, "rdma_migrate_id", IdCommands::migrate));

    private CmCommands() {}

    static void run(CmChannel channel, CmCommand command) {
        Entry entry = TABLE.get(command.number);
        if (command.number == BIND) {
            throw Refusal.routine(Errno.EINVAL);
        }
        if (entry == null) {
            throw new Refusal(
                    "rdma_cm command " + command.number,
                    new VerbsException(Errno.ENOSYS, "the device does not offer it"));
        }
        try {
            entry.handler.accept(channel, command);
            channel.client.noteSuccess(entry.call);
        } catch (VerbsException e) {
            throw new Refusal(entry.call, e);
        }
    }

    private static Map.Entry<Integer, Entry> entry(int number, String call, BiConsumer<CmChannel, CmCommand> handler) {
        return Map.entry(number, new Entry(call, handler));
    }
}
