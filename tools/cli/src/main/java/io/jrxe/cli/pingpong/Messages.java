package io.jrxe.cli.pingpong;

import io.jrxe.cli.device.Payload;
import java.nio.ByteBuffer;
import java.util.stream.IntStream;

/**
 * The bytes of each round. A jrxe client and server both send that round's pattern. The stock program has one buffer
 * for both directions, so after a first message of filler it sends back whatever it last got, which can be checked too.
 */
final class Messages {
    /** The stock server's -c wants a zero at the start of each page. Every page size is a multiple of this one. */
    private static final int PAGE_BYTES = 4096;

    private static final byte STOCK_FILLER = 0x7b;

    private final boolean fromClient;
    private final ByteBuffer expected;
    private boolean stockClient;

    /** For checking what a client sends, or what a server does. */
    Messages(int size, boolean fromClient) {
        this.fromClient = fromClient;
        this.expected = Payload.allocate(size);
    }

    static ByteBuffer fill(ByteBuffer buffer, int round) {
        Payload.fill(buffer, round);
        for (int at = 0; at < buffer.limit(); at += PAGE_BYTES) {
            buffer.put(at, (byte) 0);
        }
        return buffer;
    }

    /** Rounds count from 0 and come in order. */
    void check(int round, ByteBuffer received) {
        if (round == 0 && fromClient && received.limit() == expected.limit() && isStockFiller(received)) {
            stockClient = true;
        } else {
            Payload.requireEqual("message " + (round + 1), fill(expected, stockClient ? round - 1 : round), received);
        }
    }

    private static boolean isStockFiller(ByteBuffer message) {
        return IntStream.range(0, message.limit())
                .allMatch(at -> message.get(at) == STOCK_FILLER || (at % PAGE_BYTES == 0 && message.get(at) == 0));
    }
}
