package io.jrxe.cli.simulate;

import io.jrxe.cli.output.NetworkCapture;
import io.jrxe.cli.output.OverwriteGuard;
import io.jrxe.engine.topology.SwitchedNetwork;
import java.io.Closeable;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** What a simulation writes into a capture. */
final class CaptureFlags {
    @Option(
            names = "--pcap",
            paramLabel = "OUT",
            description =
                    "Also write a capture: each packet once, as its NIC receives it, and the pause frames at the NICs.")
    private @Nullable Path pcap;

    @Mixin
    private final NetworkCapture capture = new NetworkCapture();

    @Mixin
    final OverwriteGuard guard = new OverwriteGuard();

    @Nullable
    Path file() {
        return pcap;
    }

    /** Closing the result ends the capture. A write that fails ends the simulation. */
    Closeable start(SwitchedNetwork network, Path lab) {
        if (pcap == null) {
            capture.refuseFlagsWithout("--pcap");
            return () -> {};
        }
        return capture.start(network, new NetworkCapture.Target(pcap, lab, guard), 0, failure -> {
            throw failure;
        });
    }
}
