package io.jrxe.cli.pingpong;

import io.jrxe.cli.device.TestData;
import java.nio.ByteBuffer;
import java.util.stream.IntStream;

/**
 * The bytes of each round on each QP. A jrxe client and server both send that round's pattern. The stock program has one
 * buffer for both directions, so after a first message of filler it sends back whatever it last got, which can be checked
 * too. The stock SRQ program has one for all its QPs, and mixes messages up; so it is sent the same one every time.
 */
final class Messages {
    /** The stock server's -c wants a zero at the start of each page. Every page size is a multiple of this one. */
    private static final int PAGE_BYTES = 4096;

    private static final byte STOCK_FILLER = 0x7b;

    private final boolean fromClient;
    private final boolean mixedUp;
    private final ByteBuffer expected;
    private boolean stockClient;

    /** For the end that hears from a client, or from a server. {@code size} may be 0 if nothing is to be checked. */
    Messages(int size, boolean fromClient, boolean mixedUp) {
        this.fromClient = fromClient;
        this.mixedUp = mixedUp;
        this.expected = TestData.allocate(size);
    }

    ByteBuffer fill(ByteBuffer buffer, int qpIndex, int round) {
        TestData.fill(buffer, mixedUp ? 0 : (long) qpIndex << Integer.SIZE | round);
        for (int at = 0; at < buffer.limit(); at += PAGE_BYTES) {
            buffer.put(at, (byte) 0);
        }
        return buffer;
    }

    /** Each QP's rounds count from 0 and come in order. */
    void check(int qpIndex, int round, ByteBuffer received) {
        boolean whole = received.limit() == expected.limit();
        if (round == 0 && fromClient && whole && !mixedUp && isStockFiller(received)) {
            stockClient = true;
            return;
        }
        fill(expected, qpIndex, stockClient ? round - 1 : round);
        if (round == 0 && fromClient && whole && mixedUp) {
            // That client's buffer starts as zeros, and it can only send again on a QP once an answer has filled it.
            IntStream.range(0, received.limit())
                    .filter(at -> received.get(at) == 0)
                    .forEach(at -> expected.put(at, (byte) 0));
        }
        TestData.requireEqual("message " + (round + 1) + (qpIndex > 0 ? " of QP " + qpIndex : ""), expected, received);
    }

    private static boolean isStockFiller(ByteBuffer message) {
        return IntStream.range(0, message.limit())
                .allMatch(at -> message.get(at) == STOCK_FILLER || (at % PAGE_BYTES == 0 && message.get(at) == 0));
    }
}
