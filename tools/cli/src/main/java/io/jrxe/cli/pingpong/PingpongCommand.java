package io.jrxe.cli.pingpong;

import io.jrxe.cli.device.Completions;
import io.jrxe.cli.device.ControlChannel;
import io.jrxe.cli.device.ControlFlags;
import io.jrxe.cli.device.DeviceCommand;
import io.jrxe.cli.device.Payload;
import io.jrxe.cli.device.Peers;
import io.jrxe.cli.device.RetryFlags;
import io.jrxe.cli.device.Session;
import io.jrxe.cli.support.JsonLine;
import io.jrxe.cli.support.StopSignal;
import io.jrxe.cli.support.Syntax;
import io.jrxe.engine.UdpFabric;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.QpEndpoint;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code jrxe pingpong}. */
@Command(
        name = "pingpong",
        header = "Bounce messages off ibv_rc_pingpong or another jrxe.",
        description =
                "Without HOST it is the server. Flags, output and the TCP exchange are those of ibv_rc_pingpong, which can be the other end. Give both ends the same -s, -m and -n.%n",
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

    @Parameters(paramLabel = "HOST", arity = "0..1", description = "The server.")
    @Nullable
    InetAddress server;

    @Option(
            names = {"-s", "--size"},
            paramLabel = "SIZE",
            order = 1,
            converter = Syntax.Size.class,
            description = "Bytes in a message (default: 4096).")
    long size = 4096;

    @Option(
            names = {"-m", "--mtu"},
            paramLabel = "SIZE",
            order = 2,
            description = "The path MTU (default: 1024).")
    Mtu mtu = Mtu.MTU_1024;

    @Option(
            names = {"-n", "--iters"},
            paramLabel = "N",
            order = 3,
            description = "Round trips (default: 1000).")
    int rounds = 1000;

    @Option(
            names = {"-r", "--rx-depth"},
            paramLabel = "N",
            order = 4,
            description = "Receives kept posted (default: 500).")
    int receiveDepth = 500;

    @Option(
            names = {"-c", "--chk"},
            order = 5,
            description = "Check every byte that arrives.")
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
            description = "The service: ${COMPLETION-CANDIDATES} (default: RC).")
    Transport.Type type = Transport.Type.RC;

    @Option(
            names = {"-d", "--ib-dev"},
            paramLabel = "NAME",
            order = 8,
            description = "The device's name in traces and warnings (default: rxe0).")
    String deviceName = "rxe0";

    @Option(
            names = {"-i", "--ib-port"},
            paramLabel = "1",
            order = 9,
            description = "The device has only port 1.")
    int devicePort = 1;

    @Option(
            names = {"-g", "--gid-idx"},
            paramLabel = "N",
            order = 10,
            description = "No effect: --bind chooses the GID.")
    int gidIndex;

    @Option(
            names = {"-l", "--sl"},
            paramLabel = "N",
            order = 11,
            description = "No effect: the packets have no VLAN tag for a service level.")
    int serviceLevel;

    @Option(
            names = {"-N", "--new_send"},
            order = 12,
            description = "No effect: both ways to post send the same packets.")
    boolean newSend;

    @Option(
            names = "--linger",
            paramLabel = "SECONDS",
            order = 13,
            description = "At the end, answer resends until the peer has been quiet this long (default: 0.6).")
    Duration linger = Duration.ofMillis(600);

    @Mixin
    final ControlFlags control = new ControlFlags();

    @Mixin
    final RetryFlags retries = new RetryFlags(14);

    @Override
    protected void run(Session session) {
        int bytes = Syntax.within("--size", size, 0, Payload.MAX_BYTES);
        Syntax.within("--iters", rounds, 1, Integer.MAX_VALUE);
        Syntax.within("--rx-depth", receiveDepth, 1, 1 << 20);
        Syntax.within("--ib-port", devicePort, 1, 1);
        control.check(server);
        QpChange settings = retries.settings().pathMtu(mtu);

        UdpFabric fabric = session.openDevice(session.options().name(deviceName));
        Device device = fabric.device();
        Peers.requireFits(mtu, device);
        ProtectionDomain pd = device.allocPd();
        Completions completions = new Completions(device, receiveDepth + 1, events, retries.patience());
        Transport transport = Transport.create(type, pd, completions.queue(), receiveDepth);
        Rally rally = new Rally(pd, transport, completions, bytes, receiveDepth);
        connect(session, fabric.localAddress(), transport, settings);

        long start = System.nanoTime();
        rally.play(rounds, server != null, check);
        report(session, device, (System.nanoTime() - start) / 1e9);
        linger(device);
    }

    /** The server answers only once its QP is ready, so the client's first message cannot come too early. */
    private void connect(Session session, InetSocketAddress device, Transport transport, QpChange settings) {
        Greeting local = Greeting.of(transport.endpoint());
        try (ControlChannel channel = control.meet(session, device, server, () -> local.report(session, "local"))) {
            if (server != null) {
                channel.write(local.toBytes());
            }
            Greeting remote = Greeting.parse(channel.read(Greeting.LENGTH, "its address"));
            AddressVector peer = control.peer(device, remote.gid(), remote.udpPort());
            transport.connect(new QpEndpoint(peer, remote.qpNumber(), remote.psn(), mtu), settings);
            if (server != null) {
                channel.write(DONE);
            } else {
                channel.write(local.toBytes());
                channel.read(DONE.length, "\"done\"");
            }
            remote.report(session, "remote");
        }
    }

    private void report(Session session, Device device, double seconds) {
        long bytes = 2 * size * rounds;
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
