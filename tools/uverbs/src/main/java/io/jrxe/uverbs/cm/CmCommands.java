package io.jrxe.uverbs.cm;

import io.jrxe.uverbs.abi.Codes;
import io.jrxe.uverbs.abi.Fields;
import io.jrxe.uverbs.abi.ShimReply;
import io.jrxe.uverbs.client.RefusedCall;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.VerbsException;
import java.util.function.BiConsumer;

/** The commands that librdmacm sends, by number. */
final class CmCommands {
    private record Entry(String call, BiConsumer<CmChannel, CmCommand> handler) {}

    private static final int DESTROY_ID = 1;

    private static final Entry[] TABLE = {
        new Entry("rdma_create_id", IdCommands::create),
        new Entry("rdma_destroy_id", IdCommands::destroy),
        new Entry("rdma_bind_addr", AddressCommands::bindIp),
        new Entry("rdma_resolve_addr", AddressCommands::resolveIp),
        new Entry("rdma_resolve_route", AddressCommands::resolveRoute),
        new Entry("querying a route", QueryCommands::queryRoute),
        new Entry("rdma_connect", ConnectionCommands::connect),
        new Entry("rdma_listen", Listening::listen),
        new Entry("rdma_accept", ConnectionCommands::accept),
        new Entry("rdma_reject", ConnectionCommands::reject),
        new Entry("rdma_disconnect", ConnectionCommands::disconnect),
        new Entry("rdma_init_qp_attr", QpSteps::query),
        new Entry("rdma_get_cm_event", IdCommands::getEvent),
        new Entry("getting an option", (channel, command) -> {
            throw new VerbsException(Errno.ENOSYS, "options can only be set");
        }),
        new Entry("rdma_set_option", OptionCommands::set),
        new Entry("rdma_notify", ConnectionCommands::passOnEvent),
        new Entry("rdma_join_multicast", MulticastCommands::joinIp),
        new Entry("rdma_leave_multicast", MulticastCommands::leave),
        new Entry("rdma_migrate_id", IdCommands::migrate),
        new Entry("querying an id", QueryCommands::query),
        new Entry("rdma_bind_addr", AddressCommands::bind),
        new Entry("rdma_resolve_addr", AddressCommands::resolve),
        new Entry("rdma_join_multicast", MulticastCommands::join)
    };

    private CmCommands() {}

    static void run(CmChannel channel, Fields in, ShimReply reply) {
        int number = in.u32();
        if (number == DESTROY_ID) {
            channel.signal.release();
        }
        Entry entry = Codes.numbered(TABLE, number, "rdma_cm command");
        try {
            entry.handler.accept(channel, new CmCommand(in, reply));
            channel.client.noteSuccess(entry.call);
        } catch (VerbsException e) {
            throw new RefusedCall(entry.call, e);
        }
    }
}
