package io.jrxe.cli.device;

import io.jrxe.cli.support.CommandException;
import io.jrxe.cli.support.Syntax;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Gid;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags of a command whose two ends meet over TCP. */
public final class ControlFlags {
    @Option(
            names = {"-p", "--port"},
            paramLabel = "PORT",
            order = 40,
            description = "The server's TCP port (default: 18515). With 0 it picks a free one.")
    int port = 18_515;

    @Option(
            names = "--listen",
            paramLabel = "ADDR",
            order = 41,
            description = "The server's TCP address (default: that of --bind). 0.0.0.0 or :: is every address.")
    @Nullable
    InetAddress listen;

    @Option(
            names = "--peer-port",
            paramLabel = "PORT",
            order = 42,
            description = "The peer's UDP port (default: the one that a jrxe peer announces, or else 4791).")
    @Nullable
    Integer peerPort;

    /** Refuses bad values, before anything has been printed. */
    public void check(@Nullable InetAddress server) {
        Syntax.within("--port", port, server == null ? 0 : 1, 0xFFFF);
        if (peerPort != null) {
            Syntax.within("--peer-port", peerPort, 1, 0xFFFF);
        }
        if (server != null && listen != null) {
            throw CommandException.usage("--listen is for the server, which is started without HOST");
        }
    }

    /** Connects to the server or, without one, waits for a client. {@code ready} runs once the TCP port is ours. */
    public ControlChannel meet(
            Session session, InetSocketAddress device, @Nullable InetAddress server, Runnable ready) {
        List<ControlChannel> met = new ArrayList<>();
        meet(session, device, server, ready, 1, met::add);
        return met.get(0);
    }

    /** The same for several connections. Each is handed over before the next is made. */
    public void meetSeveral(
            Session session,
            InetSocketAddress device,
            @Nullable InetAddress server,
            int count,
            Consumer<ControlChannel> onMet) {
        meet(session, device, server, () -> {}, count, onMet);
    }

    private void meet(
            Session session,
            InetSocketAddress device,
            @Nullable InetAddress server,
            Runnable ready,
            int count,
            Consumer<ControlChannel> onMet) {
        if (server != null) {
            ready.run();
            for (int i = 0; i < count; i++) {
                onMet.accept(ControlChannel.connect(new InetSocketAddress(server, port)));
            }
            return;
        }
        Consumer<InetSocketAddress> onListening = bound -> {
            session.note("waiting for " + (count == 1 ? "a client" : count + " clients") + " on TCP "
                    + Syntax.describe(bound));
            ready.run();
        };
        ControlChannel.accept(
                new InetSocketAddress(listen != null ? listen : device.getAddress(), port), onListening, count, onMet);
    }

    /** The way to the device that the peer announced, if it is one that ours can talk to. */
    public AddressVector peer(InetSocketAddress device, Gid gid, int announcedPort) {
        InetSocketAddress peer =
                new InetSocketAddress(gid.toInetAddress(), peerPort != null ? peerPort : announcedPort);
        PeerAddresses.objection(device, peer).ifPresent(reason -> {
            throw CommandException.failure(reason);
        });
        return PeerAddresses.vector(peer);
    }
}
