package io.jrxe.interop.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.NetworkInterface;
import java.net.Socket;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/**
 * One of the kernel's queue pairs, steered through {@code tools/dev/kernel-lab/rc-peer.py}, which lists the requests. Get
 * one from {@link KernelLab#rcPeer}, or inside the lab from {@link #dial}. {@link KernelLab#jrxePeer} gives
 * its counterpart on jrxe.
 */
public final class RcPeer implements Closeable {
    private static final int REPLY_DEADLINE_MILLIS = 120_000;

    /** Sends a line and returns the line that answers it. */
    interface Exchange {
        String apply(String request) throws IOException;
    }

    /** The fields of an answer. */
    public record Reply(Map<String, String> fields) {
        public String text(String name) {
            String value = fields.get(name);
            if (value == null) {
                throw new AssertionError("no " + name + " in " + fields);
            }
            return value;
        }

        public long number(String name) {
            return Long.parseUnsignedLong(text(name));
        }
    }

    private final Exchange exchange;
    private final Closeable connection;

    RcPeer(Exchange exchange, Closeable connection) {
        this.exchange = exchange;
        this.connection = connection;
    }

    /** Connects from a {@link KernelLab#hostJava} program to {@link KernelLab#rcPeerPort}. */
    public static RcPeer dial(int port) throws IOException {
        if (NetworkInterface.getByName("ctl0") == null) {
            throw new IllegalStateException("this process is outside the lab: start it with KernelLab.hostJava");
        }
        Socket socket = new Socket(KernelLab.GUEST_CONTROL_ADDRESS, port);
        socket.setSoTimeout(REPLY_DEADLINE_MILLIS);
        BufferedReader replies = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
        return new RcPeer(
                request -> {
                    socket.getOutputStream().write((request + "\n").getBytes(UTF_8));
                    return replies.readLine();
                },
                socket);
    }

    /** Makes a request and fails if it is refused. Numbers are unsigned, so give a key or a word as {@code 0x%x}. */
    @SuppressWarnings("AnnotateFormatMethod") // the annotation is not on the class path
    public Reply ask(String format, Object... arguments) throws IOException {
        String request = String.format(Locale.ROOT, format, arguments);
        String reply = exchange.apply(request);
        if (reply == null || !reply.startsWith("ok")) {
            throw new AssertionError("the peer answered '" + request + "' with: " + reply);
        }
        Map<String, String> fields = new HashMap<>();
        for (String word : reply.split(" ", -1)) {
            int equals = word.indexOf('=');
            if (equals > 0) {
                fields.put(word.substring(0, equals), word.substring(equals + 1));
            }
        }
        return new Reply(fields);
    }

    /** The next completion of the {@code send} or {@code receive} queue, which must be a success. */
    public Reply awaitSuccess(String queue) throws IOException {
        Reply completion = ask("poll queue=%s", queue);
        if (!completion.text("status").equals("SUCCESS")) {
            throw new AssertionError("the " + queue + " queue completed with " + completion.fields());
        }
        return completion;
    }

    /** To compare with {@link PeerData#digest}. */
    public String digest(long offset, long length) throws IOException {
        return ask("digest offset=%d length=%d", offset, length).text("sha256");
    }

    public long word(long offset) throws IOException {
        return ask("word offset=%d", offset).number("value");
    }

    /** One of the whole device's counters. The kernel's run on from test to test. */
    public long counter(String name) throws IOException {
        return ask("counters").number(name);
    }

    /** Destroys the queue pair. */
    @Override
    public void close() throws IOException {
        connection.close();
    }
}
