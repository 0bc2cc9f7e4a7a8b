package io.jrxe.cli.rping;

import io.jrxe.cli.device.DeviceCommand;
import io.jrxe.cli.device.PeerAddresses;
import io.jrxe.cli.device.Session;
import io.jrxe.cli.support.CommandException;
import io.jrxe.cli.support.JsonLine;
import io.jrxe.cli.support.StopSignal;
import io.jrxe.cli.support.Syntax;
import io.jrxe.engine.UdpFabric;
import io.jrxe.text.Words;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.CmId;
import io.jrxe.verbs.cm.ConnParam;
import io.jrxe.verbs.cm.EventChannel;
import io.jrxe.verbs.cm.PortSpace;
import io.jrxe.wire.Flow;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code jrxe rping}. */
@Command(
        name = "rping",
        header = "Connect through the RDMA CM and ping rping or another jrxe.",
        description =
                "In each ping the server READs a text from the client and WRITEs it back. Flags and protocol are those of rping, which can be the other end. Start the server first.%n",
        footer = {
            "  On one machine:",
            "    jrxe rping -s -a 127.0.0.2 &",
            "    jrxe rping -c -a 127.0.0.2 -C 10 -V -v",
            "  With 'rping -s' running on 192.0.2.2:",
            "    jrxe rping -c -I 192.0.2.1 -a 192.0.2.2 -C 10 -V"
        })
public final class RpingCommand extends DeviceCommand {
    private static final int DEFAULT_SIZE = 64;
    private static final int BACKLOG = 3;

    /** The longest that a server's MRA can make a client wait for each of its requests. */
    private static final Duration MRA_WAIT = Duration.ofSeconds(70);

    @Option(names = "-s", order = 1, description = "Be the server.")
    boolean server;

    @Option(names = "-c", order = 2, description = "Be the client.")
    boolean client;

    @Option(
            names = "-a",
            paramLabel = "ADDR",
            order = 3,
            description = "The server's address. For the server, --bind overrides it.")
    @Nullable
    InetAddress serverAddress;

    @Option(names = "-I", paramLabel = "ADDR", order = 4, description = "The client's address. --bind overrides it.")
    @Nullable
    InetAddress clientAddress;

    @Option(
            names = "-p",
            paramLabel = "PORT",
            order = 5,
            description = "The server's CM port (default: 7174). With 0 it picks a free one.")
    int port = 7174;

    @Option(
            names = "-C",
            paramLabel = "N",
            order = 6,
            description = "The pings that the client sends (default: 0, which is until a signal).")
    int count;

    @Option(
            names = "-S",
            paramLabel = "SIZE",
            order = 7,
            converter = Syntax.Size.class,
            description =
                    "Bytes in a ping, 23 to 65535 (default: 64). For the server, the most it takes (default: any).")
    @Nullable
    Long size;

    @Option(names = "-V", order = 8, description = "Check every byte of each ping.")
    boolean validate;

    @Option(names = "-v", order = 9, description = "Print each ping.")
    boolean verbose;

    @Option(names = "-d", order = 10, description = "Print CM events and the peer's messages on standard error.")
    boolean debug;

    @Option(names = "-P", order = 11, description = "Serve one client after another, until a signal.")
    boolean persistent;

    @Option(names = "-q", order = 12, description = "No effect: who moves the QP does not show on the wire.")
    boolean ownQp;

    /** The inherited help options are left out when one of their names, here -V, is taken. */
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            order = 200,
            description = "Show this help message and exit.")
    boolean help;

    @Mixin
    final ConnectionFlags connection = new ConnectionFlags();

    @Override
    protected void run(Session session) {
        if (server == client) {
            throw CommandException.usage("give either -s for the server or -c for the client");
        }
        if (client ? persistent : clientAddress != null) {
            throw CommandException.usage(client ? "-P is for the server" : "-I is for the client; the server takes -a");
        }
        Syntax.within("-p", port, server ? 0 : 1, 0xFFFF);
        Syntax.within("-C", count, 0, Integer.MAX_VALUE);
        connection.check();
        if (server) {
            serve(session, size(PingText.MOST_BYTES));
        } else {
            ping(session, size(DEFAULT_SIZE));
        }
    }

    private void ping(Session session, int bytes) {
        if (serverAddress == null) {
            throw CommandException.usage("the client needs -a with the server's address");
        }
        InetSocketAddress own = deviceAddress(clientAddress);
        PeerAddresses.objection(own, new InetSocketAddress(serverAddress, connection.peerPort))
                .ifPresent(reason -> {
                    throw CommandException.usage(reason);
                });
        Device device = session.openDevice(own, session.options()).device();
        ConnParam terms = connection.request(device);
        ProtectionDomain pd = device.allocPd();
        RpingClient pinger = new RpingClient(pd, bytes, validate);

        EventChannel events = device.createEventChannel();
        CmId id = events.createId(PortSpace.TCP);
        id.resolveAddress(new InetSocketAddress(serverAddress, port), connection.peerPort);
        expect(session, events, CmEvent.Type.ADDR_RESOLVED);
        id.resolveRoute();
        expect(session, events, CmEvent.Type.ROUTE_RESOLVED);
        try (RpingConnection link = link(session, id, pd)) {
            id.connect(terms);
            // The CM's own timeout comes first, and says more.
            link.awaitEstablished(connection.timeFor(1).plus(MRA_WAIT).multipliedBy(connection.maxRetries + 1L));
            play(
                    session,
                    link,
                    number -> count == 0 || number < count ? Optional.of(pinger.ping(link, number)) : Optional.empty());
            // The pings have succeeded, and a server whose answer was lost is gone: do not wait for every resend.
            if (!StopSignal.isRaised() && !link.disconnect(connection.timeFor(2))) {
                session.note("warning: the server did not confirm the disconnect");
            }
        }
    }

    private void serve(Session session, int bytes) {
        UdpFabric fabric = session.openDevice(deviceAddress(serverAddress), session.options());
        ProtectionDomain pd = fabric.device().allocPd();
        RpingServer echo = new RpingServer(pd, bytes, validate);
        EventChannel events = fabric.device().createEventChannel();
        CmId listener = events.createId(PortSpace.TCP);
        listener.bind(port);
        listener.listen(BACKLOG);
        session.note("waiting for a client on CM port "
                + listener.localAddress().getPort() + ", at UDP " + Syntax.describe(fabric.localAddress()));
        if (!persistent) {
            CmId id = expect(session, events, CmEvent.Type.CONNECT_REQUEST).id();
            listener.close();
            answer(session, id, pd, echo);
            return;
        }
        while (!StopSignal.isRaised()) {
            events.getEvent(RpingConnection.SLICE).ifPresent(event -> {
                CmId id = require(session, event, CmEvent.Type.CONNECT_REQUEST).id();
                try (id) {
                    answer(session, id, pd, echo);
                } catch (CommandException | VerbsException e) {
                    session.note("a client failed: " + e.getMessage());
                }
            });
        }
    }

    private void answer(Session session, CmId id, ProtectionDomain pd, RpingServer echo) {
        try (RpingConnection link = link(session, id, pd)) {
            id.accept(connection.retries.connectionTerms());
            // The client chooses the CM's timeouts, so they are no bound for us.
            link.awaitEstablished(connection.retries.patience());
            play(session, link, number -> echo.answer(link, number));
        }
    }

    /** Reports pings until there are no more. A signal is the normal end of a client without a count. */
    private void play(Session session, RpingConnection link, LongFunction<Optional<String>> ping) {
        link.tune(connection.retries.rnrTimer());
        long done = 0;
        try {
            for (Optional<String> text = ping.apply(0); text.isPresent(); text = ping.apply(++done)) {
                if (verbose) {
                    session.report(
                            (server ? "server " : "") + "ping data: " + Words.printable(text.get()),
                            new JsonLine()
                                    .put("event", "ping")
                                    .put("number", done)
                                    .put("data", text.get()));
                }
            }
        } catch (CommandException e) {
            if (!(client && count == 0 && StopSignal.isRaised())) {
                throw e;
            }
        }
        session.report(
                Words.count(done, "ping") + (validate ? ", every byte checked" : ""),
                new JsonLine().put("event", "result").put("pings", done).put("checked", validate));
    }

    private RpingConnection link(Session session, CmId id, ProtectionDomain pd) {
        return new RpingConnection(id, pd, connection.retries.patience(), text -> debug(session, text));
    }

    private CmEvent expect(Session session, EventChannel events, CmEvent.Type type) {
        Optional<CmEvent> event = Optional.empty();
        while (event.isEmpty()) {
            StopSignal.check();
            event = events.getEvent(RpingConnection.SLICE);
        }
        return require(session, event.get(), type);
    }

    private CmEvent require(Session session, CmEvent event, CmEvent.Type type) {
        debug(session, event.type() + ": " + event.explanation());
        if (event.type() != type) {
            throw CommandException.failure(event.explanation());
        }
        return event;
    }

    private void debug(Session session, String text) {
        if (debug) {
            session.note(text);
        }
    }

    private int size(int otherwise) {
        return size == null ? otherwise : Syntax.within("-S", size, PingText.LEAST_BYTES, PingText.MOST_BYTES);
    }

    private InetSocketAddress deviceAddress(@Nullable InetAddress stockFlag) {
        return stockFlag == null
                ? flags.address()
                : flags.chosenAddress().orElse(new InetSocketAddress(stockFlag, Flow.ROCE_PORT));
    }
}
