package io.jrxe.cli.pingpong;

import io.jrxe.cli.device.Completions;
import io.jrxe.cli.device.ControlChannel;
import io.jrxe.cli.device.ControlFlags;
import io.jrxe.cli.device.DeviceCommand;
import io.jrxe.cli.device.PeerAddresses;
import io.jrxe.cli.device.RetryFlags;
import io.jrxe.cli.device.Session;
import io.jrxe.cli.device.TestData;
import io.jrxe.cli.support.CommandException;
import io.jrxe.cli.support.JsonLine;
import io.jrxe.cli.support.StopSignal;
import io.jrxe.cli.support.Syntax;
import io.jrxe.engine.UdpFabric;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpEndpoint;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.WorkCompletion;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code jrxe pingpong}. */
@Command(
        name = "pingpong",
        header = "Bounce messages off ibv_rc_pingpong, its siblings or jrxe.",
        description =
                "Without HOST it is the server. Flags, output and the TCP exchange are those of ibv_rc_pingpong, which can be the other end. Give both ends the same --type, -s, -m, -n and -q.%n",
        footer = {
            "  On one machine:",
            "    jrxe pingpong -c --bind 127.0.0.2 &",
            "    jrxe pingpong -c --fault 'drop rate=0.01' 127.0.0.2",
            "  With 'ibv_rc_pingpong -g 1' running on 192.0.2.2:",
            "    jrxe pingpong --bind 192.0.2.1 192.0.2.2"
        })
public final class PingpongCommand extends DeviceCommand {
    private static final byte[] DONE = "done\0".getBytes(StandardCharsets.US_ASCII);
    private static final int LINGER_SLICES = 100;
    private static final int MAX_CLIENTS = 64;

    @Parameters(paramLabel = "HOST", arity = "0..1", description = "The server.")
    @Nullable
    InetAddress server;

    @Option(
            names = {"-s", "--size"},
            paramLabel = "SIZE",
            order = 1,
            converter = Syntax.Size.class,
            description = "Bytes in a message (default: 4096, or 1024 for UD).")
    @Nullable
    Long size;

    @Option(
            names = {"-m", "--mtu"},
            paramLabel = "SIZE",
            order = 2,
            description = "The path MTU (default: 1024). UD has none.")
    Mtu mtu = Mtu.MTU_1024;

    @Option(
            names = {"-n", "--iters", "--num_tests"},
            paramLabel = "N",
            order = 3,
            description = "Round trips, on all QPs together (default: 1000), or for xrc with each client (default: 5).")
    @Nullable
    Integer iterations;

    @Option(
            names = {"-r", "--rx-depth"},
            paramLabel = "N",
            order = 4,
            description = "Receives kept posted (default: 500).")
    int receiveDepth = 500;

    @Option(
            names = {"-c", "--chk"},
            order = 5,
            preprocessor = ClientCount.class,
            description = "Check every byte that arrives. Before a number, -c means --clients.")
    boolean check;

    @Option(
            names = {"-e", "--events"},
            order = 6,
            description = "Sleep on a completion channel instead of polling.")
    boolean events;

    @Option(
            names = "--type",
            paramLabel = "TYPE",
            order = 7,
            description = "Match ibv_TYPE_pingpong: rc (default), uc, ud or srq; or xrc for ibv_xsrq_pingpong.")
    StockProgram service = StockProgram.RC;

    @Option(
            names = {"-q", "--num-qp"},
            paramLabel = "N",
            order = 14,
            description = "For srq, the QPs that share the receives (default: 16).")
    @Nullable
    Integer qpCount;

    @Option(
            names = "--clients",
            paramLabel = "N",
            order = 16,
            description =
                    "For xrc, the clients that a server waits for, or that a client plays on its one device (default: 1).")
    @Nullable
    Integer clients;

    @Option(
            names = "--wait",
            paramLabel = "SECONDS",
            order = 15,
            description = "For uc and ud, take a message for lost after this long (default: 5).")
    Duration wait = Duration.ofSeconds(5);

    @Option(
            names = "--linger",
            paramLabel = "SECONDS",
            order = 13,
            description = "At the end, answer resends until the peer has been quiet this long (default: 0.6).")
    Duration linger = Duration.ofMillis(600);

    @Mixin
    final StockFlags stock = new StockFlags();

    @Mixin
    final ControlFlags control = new ControlFlags();

    @Mixin
    final RetryFlags retries = new RetryFlags(14);

    @Override
    protected void run(Session session) {
        int bytes = Syntax.within("--size", size != null ? size : service.defaultSize(), 0, TestData.MAX_BYTES);
        int qps = qpCount();
        int rounds = Syntax.within(
                "--iters", iterations != null ? iterations : service.defaultRounds(), 1, Integer.MAX_VALUE);
        if (clients != null && service != StockProgram.XRC) {
            throw CommandException.usage("--clients needs --type xrc");
        }
        int clientCount = Syntax.within("--clients", clients != null ? clients : 1, 1, MAX_CLIENTS);
        Syntax.within("--rx-depth", receiveDepth, qps, 1 << 20);
        Syntax.within("--ib-port", stock.devicePort, 1, 1);
        control.check(server);
        retries.check();

        UdpFabric fabric = session.openDevice(session.options().name(stock.deviceName));
        Device device = fabric.device();
        requireFits(device, bytes);
        if (service == StockProgram.XRC) {
            playXrc(session, fabric, clientCount, bytes, rounds);
            return;
        }
        ProtectionDomain pd = device.allocPd();
        Completions completions =
                new Completions(device, receiveDepth + qps, events, service.isReliable() ? retries.patience() : wait);
        PingpongQps transport = new PingpongQps(service, pd, completions.queue(), qps, receiveDepth);
        PingpongLoop loop = new PingpongLoop(pd, transport, bytes, receiveDepth, server != null, check);
        GreetingTable peer = connect(session, fabric.localAddress(), transport);
        Messages messages = new Messages(check ? bytes : 0, server == null, peer.sharesOneBuffer());

        long start = System.nanoTime();
        loop.play(rounds, messages, received -> next(completions, received));
        report(session, device, bytes, rounds, start);
        linger(device);
    }

    /** It need not linger: the ends part over TCP, once every message has been acknowledged. */
    private void playXrc(Session session, UdpFabric fabric, int clientCount, int bytes, int rounds) {
        Device device = fabric.device();
        Completions completions =
                new Completions(device, XrcPingpongLoop.completionCapacity(clientCount), events, retries.patience());
        XrcPingpongLoop loop = new XrcPingpongLoop(device, completions, clientCount, bytes, server != null);
        try (XrcControlChannels channels = new XrcControlChannels(session, server != null)) {
            Consumer<XrcGreeting> connect = peer -> loop.connect(
                    peer,
                    control.peer(
                            fabric.localAddress(),
                            peer.initiator().gid(),
                            peer.initiator().udpPort()),
                    mtu,
                    retries.settings());
            control.meetSeveral(
                    session,
                    fabric.localAddress(),
                    server,
                    clientCount,
                    channel -> channels.greet(channel, loop.nextGreeting(), connect));
            long start = System.nanoTime();
            loop.play(rounds, check);
            report(session, device, bytes, (long) rounds * clientCount, start);
            channels.part();
        }
        session.narrate("success");
    }

    private int qpCount() {
        if (qpCount == null) {
            return service == StockProgram.SRQ ? 16 : 1;
        }
        if (service != StockProgram.SRQ) {
            throw CommandException.usage("--num-qp needs --type srq");
        }
        return Syntax.within("--num-qp", qpCount, 1, GreetingTable.MAX_QPS);
    }

    private void requireFits(Device device, int bytes) {
        int most = device.queryPort().activeMtu().bytes();
        if (service != StockProgram.UD) {
            PeerAddresses.requireFits(mtu, device);
        } else if (bytes > most) {
            throw CommandException.usage(
                    "--size " + bytes + " is above " + most + ", the most that one datagram carries on this interface");
        }
    }

    /** The server answers only once its QPs are ready, so the client's first message cannot come too early. */
    private GreetingTable connect(Session session, InetSocketAddress device, PingpongQps transport) {
        List<QueuePair> qps = transport.qps();
        List<Greeting> local =
                qps.stream().map(qp -> Greeting.of(qp.endpoint())).toList();
        try (ControlChannel channel =
                control.meet(session, device, server, () -> local.forEach(ours -> ours.report(session, "local")))) {
            if (server != null) {
                GreetingTable.write(channel, service, local);
            }
            GreetingTable table = GreetingTable.read(channel, service, qps.size());
            for (int i = 0; i < qps.size(); i++) {
                Greeting remote = table.greetings().get(i);
                AddressVector peer = control.peer(device, remote.gid(), remote.udpPort());
                transport.connect(
                        qps.get(i), new QpEndpoint(peer, remote.qpNumber(), remote.psn(), mtu), retries.settings());
            }
            if (server != null) {
                channel.write(DONE);
            } else {
                GreetingTable.write(channel, service, local);
                channel.read(DONE.length, "\"done\"");
            }
            table.greetings().forEach(remote -> remote.report(session, "remote"));
            return table;
        }
    }

    private WorkCompletion next(Completions completions, int received) {
        WorkCompletion completion = service.isReliable() ? completions.next() : completions.nextUnlessIdle();
        if (completion == null) {
            throw CommandException.failure("message " + (received + 1) + " did not come within " + wait.toMillis()
                    + " ms (--wait): it or the one before it was lost, and " + service + " never sends again");
        }
        return completion;
    }

    private void report(Session session, Device device, int size, long rounds, long startNanos) {
        double seconds = (System.nanoTime() - startNanos) / 1e9;
        long bytes = 2 * rounds * size;
        double megabits = bytes * 8.0 / seconds / 1e6;
        double microseconds = seconds * 1e6 / rounds;
        session.report(
                String.format(
                        Locale.ROOT,
                        "%d bytes in %.2f seconds = %.2f Mbit/sec%n%d iters in %.2f seconds = %.2f usec/iter",
                        bytes,
                        seconds,
                        megabits,
                        rounds,
                        seconds,
                        microseconds),
                new JsonLine()
                        .put("event", "result")
                        .put("bytes", bytes)
                        .put("iters", rounds)
                        .put("seconds", seconds)
                        .put("mbit_s", megabits)
                        .put("usec_iter", microseconds)
                        .put("checked", check)
                        .put("retransmits", device.counter(Counter.RETRANSMITTED_PKTS)));
    }

    /** If our last ACK is lost, the peer sends its last message again, and fails unless somebody is still here. */
    private void linger(Device device) {
        long received = -1;
        int quietSlices = 0;
        for (int slice = 0;
                slice < 10 * LINGER_SLICES && quietSlices < LINGER_SLICES && !StopSignal.isRaised();
                slice++) {
            LockSupport.parkNanos(linger.toNanos() / LINGER_SLICES);
            long before = received;
            received = device.counter(Counter.RCVD_PKTS);
            quietSlices = received == before ? quietSlices + 1 : 0;
        }
    }
}
