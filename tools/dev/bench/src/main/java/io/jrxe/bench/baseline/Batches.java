package io.jrxe.bench.baseline;

import io.jrxe.wire.Icrc;
import io.jrxe.wire.Opcode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** The packets of a stream of 64 KiB messages, in the fewest batches that the kernel takes. The device makes the same. */
final class Batches {
    static final int MTU = 4096;

    private static final int PACKETS_IN_A_MESSAGE = 16;
    private static final int MAX_DATAGRAM = 65_507;

    enum Stream {
        WRITE(Opcode.RC_RDMA_WRITE_FIRST, Opcode.RC_RDMA_WRITE_MIDDLE, Opcode.RC_RDMA_WRITE_LAST),
        READ(
                Opcode.RC_RDMA_READ_RESPONSE_FIRST,
                Opcode.RC_RDMA_READ_RESPONSE_MIDDLE,
                Opcode.RC_RDMA_READ_RESPONSE_LAST);

        private final Opcode first;
        private final Opcode middle;
        private final Opcode last;

        Stream(Opcode first, Opcode middle, Opcode last) {
            this.first = first;
            this.middle = middle;
            this.last = last;
        }
    }

    /** Packets of one length, of which the last may be shorter. */
    record Batch(int packets, int segmentLength, int length) {}

    private Batches() {}

    /** The batches that repeat for ever, once for each message. */
    static List<Batch> of(Stream stream) {
        List<Integer> lengths = new ArrayList<>(Collections.nCopies(PACKETS_IN_A_MESSAGE, length(stream.middle, MTU)));
        lengths.set(0, length(stream.first, MTU));
        lengths.set(PACKETS_IN_A_MESSAGE - 1, length(stream.last, MTU));
        if (stream.last.headersLength() == stream.first.headersLength()) {
            Collections.rotate(lengths, 1); // a message's last packet shares a batch with the next one's first
        }
        List<Batch> batches = new ArrayList<>();
        for (int next = 0; next < lengths.size(); ) {
            int first = next;
            int segment = lengths.get(first);
            int length = 0;
            do {
                length += lengths.get(next++);
            } while (next < lengths.size()
                    && lengths.get(next - 1) == segment
                    && lengths.get(next) <= segment
                    && length + lengths.get(next) <= MAX_DATAGRAM);
            batches.add(new Batch(next - first, segment, length));
        }
        return batches;
    }

    static int length(Opcode opcode, int payload) {
        return opcode.headersLength() + payload + Icrc.LENGTH;
    }
}
