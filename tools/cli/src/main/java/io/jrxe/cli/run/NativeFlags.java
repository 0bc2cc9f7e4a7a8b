package io.jrxe.cli.run;

import io.jrxe.cli.device.DeviceFlags;
import io.jrxe.cli.device.Session;
import io.jrxe.cli.support.Syntax;
import io.jrxe.engine.DeviceOptions;
import io.jrxe.engine.InProcessFabric;
import io.jrxe.engine.LinkOptions;
import io.jrxe.engine.RxeDevice;
import io.jrxe.uverbs.daemon.Runs;
import io.jrxe.uverbs.device.Cluster;
import io.jrxe.uverbs.device.NativeDevice;
import io.jrxe.uverbs.device.NativeLimits;
import io.jrxe.uverbs.device.Placement;
import io.jrxe.uverbs.run.DeviceHost;
import io.jrxe.wire.Flow;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What {@code jrxe run} adds to the flags of a device, and the device that they describe. */
final class NativeFlags {
    /** Faster than any processor, so that the link's simulation holds nothing up. */
    private static final long PRIVATE_BITS_PER_SECOND = 4_000_000_000_000L;

    @Option(
            names = "--interface",
            paramLabel = "NAME",
            order = 10,
            description =
                    "Sit on this interface and answer for its addresses, for programs that refuse loopback. GID 1 is"
                            + " its first address. No packet goes out on it without --bind.")
    @Nullable
    String interfaceName;

    @Option(
            names = "--peer-port",
            paramLabel = "PORT",
            order = 11,
            description = "The UDP port of other devices (default: 4791).")
    int peerPort = Flow.ROCE_PORT;

    @Option(
            names = "--check-payloads",
            order = 12,
            description = "Also warn of a send buffer that changes before its completion. This costs time.")
    boolean checksPayloads;

    DeviceHost.DeviceSource source(Session session, DeviceFlags flags) {
        Placement placement = Placement.of(
                flags.chosenAddress().map(InetSocketAddress::getAddress),
                Optional.ofNullable(interfaceName),
                Syntax.within("--peer-port", peerPort, 1, 0xFFFF));
        return new DeviceHost.DeviceSource() {
            @Override
            public Cluster open(Runs runs) {
                session.traceTo(runs::trace);
                DeviceOptions options = session.options(NativeLimits.optionsFor(flags.profile()))
                        .onWarning(runs::warn);
                options = checksPayloads ? options.checkPayloads() : options;
                RxeDevice device = placement.networked()
                        ? session.openDevice(options).device()
                        : openPrivate(session, flags, options, placement.address());
                return Cluster.of(new NativeDevice(device, placement));
            }

            @Override
            public void close() {
                session.close();
            }
        };
    }

    private static RxeDevice openPrivate(
            Session session, DeviceFlags flags, DeviceOptions options, InetAddress address) {
        LinkOptions link = LinkOptions.defaults()
                .address(address)
                .bitsPerSecond(PRIVATE_BITS_PER_SECOND)
                .delay(Duration.ZERO);
        RxeDevice device = session.watch(
                session.own(InProcessFabric.wallClock(flags.seed())).openDevice(options, link));
        session.capture(device);
        flags.faults().forEach(device::inject);
        return device;
    }
}
