package io.jrxe.analyzer.summary;

import io.jrxe.wire.cm.CmField;
import io.jrxe.wire.cm.CmView;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The protocol that a connection carries, as the port and the private data of its CM messages show.
 *
 * @param terms what its two ends settled there, by name
 */
public record UpperProtocol(String name, Map<String, Integer> terms) {
    /** The addresses and source port that librdmacm and the kernel put before a program's own private data. */
    private static final int IP_HEADER_LENGTH = 36;

    /** RFC 8797. */
    private static final int RPC_OVER_RDMA_MAGIC = 0xF6AB_0E18;

    private static final int NFS_PORT = 20049;

    /** Null for a protocol that is not known. */
    static @Nullable UpperProtocol of(CmView request, @Nullable CmView reply) {
        long service = request.get(CmField.SERVICE_ID);
        if (service >>> 24 != 1) {
            return null;
        }
        int port = (int) service & 0xFFFF;
        ByteBuffer asked = request.privateData().position(IP_HEADER_LENGTH).slice();
        ByteBuffer granted = reply == null ? null : reply.privateData();
        Map<String, Integer> terms = new LinkedHashMap<>();
        String name;
        if (port == NFS_PORT || asked.getInt(0) == RPC_OVER_RDMA_MAGIC) {
            name = port == NFS_PORT ? "NFS" : "RPC-over-RDMA";
            readRpc(asked, granted, terms);
        } else if (port == 4420 || port == 8009) {
            name = "NVMe-oF";
            readNvme(asked, granted, terms);
        } else if (port == 445 || port == 5445) {
            name = "SMB Direct";
        } else if (port == 3260) {
            name = "iSER";
        } else {
            return null;
        }
        if (reply != null) {
            terms.put("client_read_depth", (int)
                    Math.min(request.get(CmField.INITIATOR_DEPTH), reply.get(CmField.RESPONDER_RESOURCES)));
            terms.put("server_read_depth", (int)
                    Math.min(reply.get(CmField.INITIATOR_DEPTH), request.get(CmField.RESPONDER_RESOURCES)));
        }
        return new UpperProtocol(name, terms);
    }

    /** Each end states the largest message that it sends and receives. Without that, both are 1 KiB. */
    private static void readRpc(ByteBuffer client, @Nullable ByteBuffer server, Map<String, Integer> terms) {
        if (server != null) {
            terms.put("inline_call_bytes", Math.min(inlineSize(client, 6), inlineSize(server, 7)));
            terms.put("inline_reply_bytes", Math.min(inlineSize(server, 6), inlineSize(client, 7)));
        }
    }

    private static int inlineSize(ByteBuffer data, int index) {
        return data.getInt(0) == RPC_OVER_RDMA_MAGIC ? ((data.get(index) & 0xFF) + 1) * 1024 : 1024;
    }

    /** Record format 0, in which the size of the host's send queue counts from 0. */
    private static void readNvme(ByteBuffer host, @Nullable ByteBuffer controller, Map<String, Integer> terms) {
        host.order(ByteOrder.LITTLE_ENDIAN);
        if (host.getChar(0) == 0 && host.getChar(4) > 0) {
            terms.put("queue_id", (int) host.getChar(2));
            terms.put("host_receive_queue", (int) host.getChar(4));
            terms.put("host_send_queue", host.getChar(6) + 1);
            if (controller != null) {
                terms.put("controller_receive_queue", (int)
                        controller.order(ByteOrder.LITTLE_ENDIAN).getChar(2));
            }
        }
    }

    /** Such as "NVMe-oF: queue id 1, host receive queue 128". */
    public String describe() {
        return terms.isEmpty()
                ? name
                : terms.entrySet().stream()
                        .map(term -> term.getKey().replace('_', ' ') + " " + term.getValue())
                        .collect(Collectors.joining(", ", name + ": ", ""));
    }
}
