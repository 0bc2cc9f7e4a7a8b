package io.jrxe.uverbs.ring;

import io.jrxe.uverbs.abi.Codes;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.WcOpcode;
import io.jrxe.verbs.WorkCompletion;
import java.net.Inet4Address;

/** The ring of {@code ib_uverbs_wc}s that a program polls. */
public final class CompletionRing {
    private static final int ENTRY_BYTES = 48;
    private static final int WITH_GRH = 1;
    private static final int WITH_IMMEDIATE = 1 << 1;
    private static final int WITH_INVALIDATE = 1 << 3;
    /** Mellanox devices report a datagram's IP version in place of its service level, and UCX relies on that. */
    private static final int OVER_IPV4 = 2;

    private SharedRing ring;
    private int producer;

    public CompletionRing(SharedFile file, int leastEntries) {
        ring = new SharedRing(file, leastEntries, ENTRY_BYTES);
    }

    public SharedRing ring() {
        return ring;
    }

    public int unread() {
        return ring.wrap(producer - ring.consumer());
    }

    public void resize(int leastEntries) {
        int count = unread();
        ring = ring.resized(leastEntries, producer - count, count);
        producer = Math.min(count, ring.capacity());
    }

    /** Returns false if the ring is full. */
    public boolean offer(WorkCompletion completion) {
        if (unread() == ring.capacity()) {
            return false;
        }
        int flags = 0;
        int immediateOrKey = 0;
        int serviceLevel = 0;
        if (completion.hasImmediate()) {
            flags = WITH_IMMEDIATE;
            immediateOrKey = SharedRing.swapToNetworkOrder(completion.immediate());
        } else if (completion.invalidatedKey().isPresent()) {
            flags = WITH_INVALIDATE;
            immediateOrKey = completion.invalidatedKey().getAsInt();
        }
        AddressVector source = completion.source().orElse(null);
        // In RoCE the IP header stands for a GRH, so every receive came with one. Only a datagram's is stored.
        boolean received = completion.opcode() == WcOpcode.RECV || completion.opcode() == WcOpcode.RECV_RDMA_WITH_IMM;
        if (received && completion.isSuccess()) {
            flags |= WITH_GRH;
        }
        if (source != null) {
            serviceLevel = source.gid().toInetAddress() instanceof Inet4Address ? OVER_IPV4 : 0;
        }
        ring.bytes
                .position(ring.slot(producer))
                .putLong(completion.wrId())
                .putInt(Codes.of(completion.status()))
                .putInt(Codes.of(completion.opcode()))
                .putInt(0) // vendor_err
                .putInt((int) completion.byteLength())
                .putInt(immediateOrKey)
                .putInt(completion.qpNumber())
                .putInt(source != null ? completion.sourceQpNumber() : 0)
                .putInt(flags)
                .putInt(0) // pkey_index, slid
                .put((byte) serviceLevel)
                .put((byte) 0) // dlid_path_bits
                .put((byte) 1); // port_num
        ring.setProducer(++producer);
        return true;
    }
}
