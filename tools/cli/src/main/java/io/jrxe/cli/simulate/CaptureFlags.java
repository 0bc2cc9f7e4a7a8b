package io.jrxe.cli.simulate;

import io.jrxe.cli.output.OverwriteGuard;
import io.jrxe.cli.support.CommandException;
import io.jrxe.cli.support.FileErrors;
import io.jrxe.cli.support.Syntax;
import io.jrxe.engine.topology.SwitchedNetwork;
import io.jrxe.engine.topology.Topology;
import io.jrxe.wire.capture.CaptureWriter;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** What a simulation writes into a capture. */
final class CaptureFlags {
    /** The first byte of a pause frame's destination. Every other frame is sent to a locally administered address. */
    private static final byte MAC_CONTROL = 0x01;

    @Option(
            names = "--pcap",
            paramLabel = "OUT",
            description =
                    "Also write a capture: each packet once, as its NIC receives it, and the pause frames at the NICs.")
    private @Nullable Path pcap;

    @Option(
            names = "--port",
            paramLabel = "PORT",
            description =
                    "With --pcap: capture both directions at this NIC or port, such as s1:sink. Repeat it for more.")
    private List<String> ports = new ArrayList<>();

    @Option(names = "--snaplen", paramLabel = "BYTES", description = "With --pcap: keep only the start of each frame.")
    private @Nullable Integer snapLength;

    @Mixin
    final OverwriteGuard guard = new OverwriteGuard();

    @Nullable
    Path file() {
        return pcap;
    }

    /** Closing the result ends the capture. A write that fails ends the simulation. */
    Closeable start(SwitchedNetwork network, Path lab) {
        Path file = pcap;
        if (file == null) {
            if (!ports.isEmpty() || snapLength != null) {
                throw CommandException.usage((ports.isEmpty() ? "--snaplen" : "--port") + " needs --pcap");
            }
            return () -> {};
        }
        int kept = snapLength == null ? Integer.MAX_VALUE : Syntax.within("--snaplen", snapLength, 14, 262_144);
        List<String> chosen = chosenPorts(network);
        CaptureWriter writer = create(file, lab);
        SwitchedNetwork.Tap record = (time, sent, frame) -> {
            try {
                if (!ports.isEmpty() || !sent || frame[0] == MAC_CONTROL) {
                    writer.write(time, frame.length > kept ? Arrays.copyOf(frame, kept) : frame, frame.length);
                }
            } catch (IOException e) {
                throw cannotWrite(file, e);
            }
        };
        chosen.forEach(port -> network.tap(port, record));
        return writer;
    }

    private List<String> chosenPorts(SwitchedNetwork network) {
        if (ports.isEmpty()) {
            return network.topology().nics().stream().map(Topology.Nic::name).toList();
        }
        try {
            return ports.stream()
                    .map(port -> network.port(port).name())
                    .distinct()
                    .toList();
        } catch (IllegalArgumentException e) {
            throw CommandException.usage("--port: " + e.getMessage());
        }
    }

    private CaptureWriter create(Path file, Path lab) {
        try {
            if (Files.exists(file) && Files.exists(lab) && Files.isSameFile(file, lab)) {
                throw CommandException.usage("--pcap " + file + " would overwrite the lab");
            }
            guard.checkRecording(file);
            return CaptureWriter.create(file);
        } catch (IOException e) {
            throw cannotWrite(file, e);
        }
    }

    private static CommandException cannotWrite(Path file, IOException e) {
        return CommandException.usage("cannot write " + file + ": " + FileErrors.reason(e));
    }
}
