package io.jrxe.engine;

import io.jrxe.engine.core.Packet;
import io.jrxe.engine.core.Timeline;
import io.jrxe.engine.device.OpenDevices;
import io.jrxe.engine.device.verbs.DeviceSetup;
import io.jrxe.engine.runtime.Driver;
import io.jrxe.engine.runtime.WallClockDriver;
import io.jrxe.engine.udp.UdpPort;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Flow;
import io.jrxe.wire.IpAddress;
import java.net.InetSocketAddress;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.SplittableRandom;

/**
 * One device on a UDP socket, for talking to other processes, Linux's rxe and hardware. It needs no privilege.
 *
 * <p>A caller that posts or polls does the socket's work itself, which is the fast way. When nobody has polled for 1 to
 * 4 ms, the fabric's own thread takes over.
 */
public final class UdpFabric implements Fabric {
    private final Driver driver;
    private final OpenDevices openDevices;
    private final UdpPort port;
    private final RxeDevice device;

    private UdpFabric(UdpPort port, Timeline timeline, DeviceOptions options, UdpOptions udp) {
        SecureRandom secret = udp.seed.isPresent() ? null : new SecureRandom();
        SplittableRandom random = new SplittableRandom(secret != null ? secret.nextLong() : udp.seed.getAsLong());
        InetSocketAddress local = port.localAddress();
        DeviceSetup setup = options.resolve(
                0, "rxe0", IpAddress.of(local.getAddress()), local.getPort(), port.linkMtu(), true, random, secret);
        this.port = port;
        this.driver = WallClockDriver.start(timeline, port, "jrxe-udp-" + local.getPort());
        this.openDevices = new OpenDevices(driver, random.split());
        this.device = driver.read(() -> openDevices.open(setup, port));
    }

    public static UdpFabric bind(InetSocketAddress address) {
        return bind(address, DeviceOptions.defaults(), UdpOptions.defaults());
    }

    /**
     * Opens a device on one of this machine's addresses. RoCE peers other than jrxe need port 4791; port 0 picks a free
     * one.
     *
     * @throws io.jrxe.verbs.VerbsException {@code EADDRINUSE}, {@code EADDRNOTAVAIL}, or {@code EINVAL} for a wildcard
     *     address
     */
    public static UdpFabric bind(InetSocketAddress address, DeviceOptions options, UdpOptions udp) {
        Timeline timeline = new Timeline();
        return new UdpFabric(
                UdpPort.open(address, udp.portable, udp.offload, udp.socketBufferBytes, timeline),
                timeline,
                options,
                udp);
    }

    public RxeDevice device() {
        return device;
    }

    public InetSocketAddress localAddress() {
        return port.localAddress();
    }

    /**
     * Sends any bytes from this fabric's socket, past the device and its fault rules. A test can so play a peer;
     * the replies show as {@link io.jrxe.engine.trace.TraceEvent.PacketReceived}. Over IPv4, the ICRC must be that for
     * identification 0.
     *
     * @throws IllegalArgumentException unless the datagram's source is {@link #localAddress} and it fits into UDP
     * @throws io.jrxe.verbs.VerbsException {@code EBADF} once the fabric is closed
     */
    public void send(Datagram datagram) {
        Flow flow = datagram.flow();
        if (!flow.source().equals(IpAddress.of(localAddress().getAddress()))
                || flow.sourcePort() != localAddress().getPort()) {
            throw new IllegalArgumentException("the datagram's source is not " + localAddress());
        }
        Packet packet = Packet.of(datagram);
        if (packet.length() > UdpPort.MAX_DATAGRAM) {
            throw new IllegalArgumentException(
                    "the datagram has " + packet.length() + " B, and UDP takes " + UdpPort.MAX_DATAGRAM);
        }
        driver.run(() -> {
            openDevices.requireOpen();
            port.send(packet);
        });
    }

    /** Whether packets go to the kernel in batches. */
    public boolean isBatching() {
        return driver.read(port::isBatching);
    }

    @Override
    public Duration now() {
        return driver.read(() -> Duration.ofNanos(driver.timeline.now()));
    }

    @Override
    public void close() {
        openDevices.close();
    }
}
