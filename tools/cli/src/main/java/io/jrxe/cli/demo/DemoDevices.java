package io.jrxe.cli.demo;

import io.jrxe.cli.device.Session;
import io.jrxe.cli.support.Syntax;
import io.jrxe.engine.InProcessFabric;
import io.jrxe.engine.RxeDevice;
import io.jrxe.engine.UdpFabric;
import io.jrxe.engine.trace.Ladder;
import io.jrxe.engine.trace.TraceListener;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.VerbsException;
import io.jrxe.wire.Flow;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The demo's two devices.
 *
 * @param where a phrase that says how they are joined
 * @param timeout the QPs' {@code timeout}
 */
record DemoDevices(RxeDevice requester, RxeDevice responder, String where, int timeout) {
    static final String REQUESTER = "requester";
    static final String RESPONDER = "responder";

    /** The usual 67 ms. */
    private static final int VIRTUAL_TIMEOUT = 14;

    /** 537 ms, so that a JVM that is still loading classes is not taken for a lost packet. */
    private static final int REAL_TIMEOUT = 17;

    private static final int LOOPBACK_ADDRESSES = 16;

    static DemoDevices inProcess(Session session, long seed, Ladder ladder) {
        InProcessFabric fabric = session.own(InProcessFabric.virtualTime(seed));
        fabric.addListener(ladder);
        return new DemoDevices(
                session.watch(fabric.openDevice(session.options().name(REQUESTER))),
                session.watch(fabric.openDevice(session.options().name(RESPONDER))),
                "a simulated link",
                VIRTUAL_TIMEOUT);
    }

    static DemoDevices overUdp(Session session, Optional<InetSocketAddress> chosen, Ladder ladder) {
        UdpFabric requester =
                bindFirst(session, REQUESTER, chosen.map(List::of).orElseGet(DemoDevices::loopbackAddresses));
        UdpFabric responder = bindFirst(
                session, RESPONDER, chosen.map(DemoDevices::beside).orElseGet(DemoDevices::loopbackAddresses));
        int port = responder.localAddress().getPort();
        if (port != Flow.ROCE_PORT && requester.localAddress().getPort() != Flow.ROCE_PORT) {
            session.note("neither device is on UDP port 4791, so tshark needs -d udp.port==" + port + ",infiniband");
        }
        TraceListener listener = new OneClock(ladder);
        requester.device().addListener(listener);
        responder.device().addListener(listener);
        return new DemoDevices(
                requester.device(),
                responder.device(),
                "UDP, from " + Syntax.describe(requester.localAddress()) + " to "
                        + Syntax.describe(responder.localAddress()),
                REAL_TIMEOUT);
    }

    /** Other programs know RoCE by port 4791, so that is tried on several addresses before any other port. */
    private static List<InetSocketAddress> loopbackAddresses() {
        return Stream.concat(
                        IntStream.rangeClosed(1, LOOPBACK_ADDRESSES).mapToObj(host -> "127.0.0." + host),
                        Stream.of("127.0.0.1:0"))
                .map(Syntax::deviceAddress)
                .toList();
    }

    private static List<InetSocketAddress> beside(InetSocketAddress requester) {
        InetAddress host = requester.getAddress();
        boolean usual =
                requester.getPort() == Flow.ROCE_PORT && host instanceof Inet4Address && host.isLoopbackAddress();
        return usual ? loopbackAddresses() : List.of(new InetSocketAddress(host, 0));
    }

    private static UdpFabric bindFirst(Session session, String name, List<InetSocketAddress> candidates) {
        for (int i = 0; ; i++) {
            try {
                return session.bind(candidates.get(i), session.options().name(name));
            } catch (VerbsException e) {
                if (i == candidates.size() - 1 || (e.errno() != Errno.EADDRINUSE && e.errno() != Errno.EADDRNOTAVAIL)) {
                    throw e;
                }
            }
        }
    }
}
