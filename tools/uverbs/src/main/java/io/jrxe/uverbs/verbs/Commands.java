package io.jrxe.uverbs.verbs;

import io.jrxe.uverbs.client.Refusal;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.VerbsException;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;

/** The commands that the stock rxe provider can send, by number. */
final class Commands {
    private record Entry(String call, BiConsumer<VerbsContext, Command> handler) {}

    private static final Set<Integer> EXTENSIBLE = Set.of(1, 18, 24);
    private static final Set<Integer> CREATING = Set.of(3, 5, 9, 14, 18, 24, 32, 37);
    private static final Map<Integer, Entry> TABLE = Map.ofEntries(
            entry(0, "ibv_open_device", DeviceCommands::getContext),
            entry(1, "ibv_query_device", DeviceCommands::queryDevice),
            entry(2, "ibv_query_port", DeviceCommands::queryPort),
            entry(3, "ibv_alloc_pd", DomainCommands::allocatePd),
            entry(4, "ibv_dealloc_pd", DomainCommands::deallocatePd),
            entry(5, "ibv_create_ah", DomainCommands::createAh),
            entry(8, "ibv_destroy_ah", DomainCommands::destroyAh),
            entry(9, "ibv_reg_mr", MemoryCommands::register),
            entry(13, "ibv_dereg_mr", MemoryCommands::deregister),
            entry(14, "ibv_alloc_mw", MemoryCommands::allocateWindow),
            entry(16, "ibv_dealloc_mw", MemoryCommands::deallocateWindow),
            entry(17, "ibv_create_comp_channel", CqCommands::createChannel),
            entry(18, "ibv_create_cq", CqCommands::create),
            entry(19, "ibv_resize_cq", CqCommands::resize),
            entry(20, "ibv_destroy_cq", CqCommands::destroy),
            entry(23, "ibv_req_notify_cq", CqCommands::requestNotify),
            entry(24, "ibv_create_qp", QpCommands::create),
            entry(25, "ibv_query_qp", QpAttributeCommands::query),
            entry(26, "ibv_modify_qp", QpAttributeCommands::modify),
            entry(27, "ibv_destroy_qp", QpCommands::destroy),
            entry(28, "ibv_post_send", QpCommands::postSend),
            entry(30, "ibv_attach_mcast", QpCommands::attachMulticast),
            entry(31, "ibv_detach_mcast", QpCommands::detachMulticast),
            entry(32, "ibv_create_srq", SrqCommands::create),
            entry(33, "ibv_modify_srq", SrqCommands::modify),
            entry(34, "ibv_query_srq", SrqCommands::query),
            entry(35, "ibv_destroy_srq", SrqCommands::destroy),
            entry(37, "ibv_open_xrcd", DomainCommands::openXrcd),
            entry(38, "ibv_close_xrcd", DomainCommands::closeXrcd));

    private Commands() {}

    static void run(VerbsContext context, Command command) {
        Entry entry = TABLE.get(command.number);
        if (entry == null || (command.extended && !EXTENSIBLE.contains(command.number))) {
            throw new Refusal(
                    entry != null ? entry.call : "uverbs command " + command.number,
                    new VerbsException(
                            Errno.EOPNOTSUPP,
                            "the device does not offer " + (entry != null ? "its extensions" : "it")));
        }
        try {
            if (CREATING.contains(command.number)) {
                context.requireRoom();
            }
            entry.handler.accept(context, command);
            context.client.noteSuccess(entry.call);
        } catch (VerbsException e) {
            throw new Refusal(entry.call, e);
        }
    }

    private static Map.Entry<Integer, Entry> entry(int number, String call, BiConsumer<VerbsContext, Command> handler) {
        return Map.entry(number, new Entry(call, handler));
    }
}
