package io.jrxe.uverbs.run;

import io.jrxe.verbs.Gid;
import java.io.IOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/**
 * The loopback addresses that carry one lab's TCP and UDP. A socket that is bound in each block of them keeps other labs
 * out, whoever runs them. It never listens.
 */
final class LoopbackRange implements AutoCloseable {
    /** As in {@code addresses.c}. */
    private static final int ADDRESSES_PER_HOST = 512;

    private static final int HOSTS_PER_BLOCK = 32;
    /** From 127.128.0.0 up to 127.254.0.0. People choose lower ones. */
    private static final int FIRST_ADDRESS = 0x7F80_0000;

    private static final int BLOCKS = (0x7FFE_0000 - FIRST_ADDRESS) / (HOSTS_PER_BLOCK * ADDRESSES_PER_HOST);
    /** Above those that Linux hands out. */
    private static final int CLAIM_PORT = 61_791;

    private final List<SocketChannel> claims = new ArrayList<>();
    private final List<Integer> firstAddresses = new ArrayList<>();

    /** It starts at a random block, as the last lab's ports may still be in TIME_WAIT. */
    LoopbackRange(int hosts) throws IOException {
        int start = ThreadLocalRandom.current().nextInt(BLOCKS);
        try {
            for (int tried = 0; firstAddresses.size() < hosts; tried++) {
                if (tried == BLOCKS) {
                    throw new IOException("the loopback interface has no addresses left for the lab: it is down, or"
                            + " other labs have them all, or a program has the TCP port " + CLAIM_PORT);
                }
                claim(FIRST_ADDRESS + (start + tried) % BLOCKS * HOSTS_PER_BLOCK * ADDRESSES_PER_HOST);
            }
        } catch (IOException e) {
            close();
            throw e;
        }
    }

    int firstAddressOf(int host) {
        return firstAddresses.get(host);
    }

    @Override
    public void close() {
        for (SocketChannel claim : claims) {
            try {
                claim.close();
            } catch (IOException e) {
                // The end of the process frees it.
            }
        }
    }

    private void claim(int block) throws IOException {
        SocketChannel socket = SocketChannel.open(StandardProtocolFamily.INET);
        Gid unused = new Gid(0, 0xFFFFL << 32 | (block + 1));
        try {
            claims.add(socket.setOption(StandardSocketOptions.SO_REUSEADDR, false)
                    .bind(new InetSocketAddress(unused.toInetAddress(), CLAIM_PORT)));
        } catch (BindException e) {
            socket.close();
            return;
        }
        for (int host = 0; host < HOSTS_PER_BLOCK; host++) {
            firstAddresses.add(block + host * ADDRESSES_PER_HOST);
        }
    }
}
