package io.jrxe.cli.pingpong;

import io.jrxe.cli.device.TestData;
import java.nio.ByteBuffer;
import java.util.stream.IntStream;

/**
 * The bytes between the server and one client. A jrxe server gives each client and round its own, and gets them back. The
 * stock server has one buffer for all clients, which starts as zeros; so it is sent the same bytes every time.
 */
final class XrcMessages {
    private static final long FOR_STOCK_SERVER = -1;

    private final int clientSrq;
    private final boolean client;
    private boolean stockServer;

    XrcMessages(int clientSrq, boolean client) {
        this.clientSrq = clientSrq;
        this.client = client;
    }

    ByteBuffer fill(ByteBuffer buffer, int round) {
        return TestData.fill(buffer, stockServer ? FOR_STOCK_SERVER : (long) clientSrq << Integer.SIZE | round);
    }

    /** Must see the first message even if nothing is checked, as the server may check the answers. */
    void accept(int round, ByteBuffer received, ByteBuffer scratch, boolean check) {
        if (client && round == 0 && !received.equals(fill(scratch, 0)) && fitsStockServer(received, scratch)) {
            stockServer = true;
        } else if (check) {
            TestData.requireEqual(
                    "message " + (round + 1) + " of the client with SRQ " + clientSrq, fill(scratch, round), received);
        }
    }

    /** Another client's answer may have begun to replace the zeros. */
    private static boolean fitsStockServer(ByteBuffer first, ByteBuffer scratch) {
        TestData.fill(scratch, FOR_STOCK_SERVER);
        return first.limit() == scratch.limit()
                && IntStream.range(0, first.limit())
                        .allMatch(at -> first.get(at) == 0 || first.get(at) == scratch.get(at));
    }
}
