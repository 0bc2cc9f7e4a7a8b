package io.jrxe.uverbs.kit;

import io.jrxe.uverbs.abi.ShimRequest;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Locale;
import java.util.Map;

/** A stand-in's librdmacm: one event channel. */
public final class Cm {
    public static final int TCP = 0x106;
    public static final int UDP = 0x111;
    public static final int IB = 0x13F;

    /** Commands that borrow another's structure. */
    private static final Map<String, String> REQUESTS = Map.of("query_route", "query", "leave_mcast", "destroy_id");

    private static final Map<String, String> RESPONSES = Map.of(
            "create_id", "rdma_ucm_create_id_resp",
            "destroy_id", "rdma_ucm_destroy_id_resp",
            "query_route", "rdma_ucm_query_route_resp",
            "init_qp_attr", "ib_uverbs_qp_attr",
            "get_event", "rdma_ucm_event_resp",
            "join_ip_mcast", "rdma_ucm_create_id_resp",
            "leave_mcast", "rdma_ucm_destroy_id_resp",
            "migrate_id", "rdma_ucm_migrate_resp");

    public final int descriptor;

    private final StandIn process;

    public Cm(StandIn process) {
        this.process = process;
        descriptor = process.call(
                        ShimRequest.Kind.OPEN_CM, -1, StandIn.buffer(8).putLong(StandIn.RESPONSE), 4)
                .getInt(0);
    }

    public static CStruct command(String name) {
        return CStruct.of("rdma_ucm_" + REQUESTS.getOrDefault(name, name));
    }

    /** A {@code sockaddr_in}. */
    public static byte[] address(int ipv4, int port) {
        return StandIn.buffer(8)
                .putShort((short) 2)
                .order(ByteOrder.BIG_ENDIAN)
                .putShort((short) port)
                .putInt(ipv4)
                .array();
    }

    /** Returns the response, or the command if it has none. */
    public CStruct run(String name, CStruct command) {
        String response = RESPONSES.get(name);
        int room = response == null ? 0 : CStruct.figure(response);
        if (response != null) {
            command.set("response", StandIn.RESPONSE);
        }
        process.editStruct.accept(command);
        ByteBuffer body = StandIn.buffer(8 + command.bytes.capacity());
        new CStruct("rdma_ucm_cmd_hdr", body)
                .set("cmd", CStruct.figure("RDMA_USER_CM_CMD_" + name.toUpperCase(Locale.ROOT)))
                .set("in", command.bytes.capacity())
                .set("out", room);
        ByteBuffer answer = process.call(
                ShimRequest.Kind.WRITE, descriptor, body.position(8).put(command.bytes.duplicate()), room);
        return response == null ? command : new CStruct(response, answer);
    }

    public CStruct run(String name, long id) {
        return run(name, command(name).set("id", id));
    }

    public long createId(int space, long userHandle) {
        return run(
                        "create_id",
                        command("create_id")
                                .set("uid", userHandle)
                                .set("ps", space)
                                .set("qp_type", Verbs.RC))
                .get("id");
    }

    public void listen(long id, int port) {
        run("bind_ip", command("bind_ip").set("id", id).set("addr", address(0, port)));
        run("listen", id);
    }

    public void resolve(long id, int port) {
        run("resolve_ip", command("resolve_ip").set("id", id).set("dst_addr", address(0x7F00_0001, port)));
        run("resolve_route", command("resolve_route").set("id", id).set("timeout_ms", 2000));
    }

    /** For "connect" or "accept". */
    public static CStruct terms(String name, long id, long qpNumber) {
        return command(name)
                .set("id", id)
                .set("conn_param.qp_num", qpNumber)
                .set("conn_param.private_data", new byte[] {4, 2})
                .set("conn_param.private_data_len", 2)
                .set("conn_param.responder_resources", 3)
                .set("conn_param.initiator_depth", 2)
                .set("conn_param.retry_count", 5)
                .set("conn_param.rnr_retry_count", 6)
                .set("conn_param.valid", 1);
    }

    public CStruct event() {
        return run("get_event", command("get_event"));
    }
}
