package io.jrxe.cli.pingpong;

import io.jrxe.cli.device.ControlChannel;
import io.jrxe.cli.device.Session;
import io.jrxe.cli.support.CommandException;
import io.jrxe.cli.support.StopSignal;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** The TCP side of {@code ibv_xsrq_pingpong}: one connection for each client, which stays open to the end. */
final class XrcControlChannels implements AutoCloseable {
    private static final byte[] END = "END\0".getBytes(StandardCharsets.US_ASCII);
    private static final Duration WAIT_FOR_OTHER_CLIENTS = Duration.ofMinutes(10);

    private final Session session;
    private final boolean client;
    private final List<ControlChannel> channels = new ArrayList<>();

    XrcControlChannels(Session session, boolean client) {
        this.session = session;
        this.client = client;
    }

    /** The client speaks first, and the server answers once {@code connect} has made its QPs ready. */
    void greet(ControlChannel channel, XrcGreeting ours, Consumer<XrcGreeting> connect) {
        channels.add(channel);
        ours.report(session, "local");
        if (client) {
            channel.write(ours.toBytes());
        }
        XrcGreeting theirs = XrcGreeting.parse(channel.read(XrcGreeting.LENGTH, "the addresses of --type xrc"));
        connect.accept(theirs);
        if (!client) {
            channel.write(ours.toBytes());
        }
        theirs.report(session, "remote");
    }

    /** No client may go before all have finished, since its target carries the others' messages too. */
    void part() {
        if (client) {
            channels.forEach(channel -> channel.write(END));
            awaitServer();
        }
        for (ControlChannel channel : channels) {
            if (!channel.read(END.length, "\"END\"").equals(ByteBuffer.wrap(END))) {
                throw CommandException.failure("the peer did not finish with \"END\"");
            }
        }
        if (!client) {
            channels.forEach(channel -> channel.write(END));
        }
    }

    @Override
    public void close() {
        channels.forEach(ControlChannel::close);
    }

    private void awaitServer() {
        ControlChannel first = channels.get(0);
        long deadline = System.nanoTime() + WAIT_FOR_OTHER_CLIENTS.toNanos();
        while (!first.hasInput() && !first.isClosedByPeer() && System.nanoTime() - deadline < 0) {
            StopSignal.check();
        }
    }
}
