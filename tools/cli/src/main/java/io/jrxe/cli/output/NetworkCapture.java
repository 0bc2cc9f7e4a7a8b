package io.jrxe.cli.output;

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
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What {@code --pcap} records of a lab: each packet once, as its NIC receives it, and the pause frames at the NICs. */
public final class NetworkCapture {
    /** The first byte of a pause frame's destination. Every other frame is sent to a locally administered address. */
    private static final byte MAC_CONTROL = 0x01;

    @Option(
            names = "--port",
            paramLabel = "PORT",
            order = 80,
            description =
                    "With --pcap: capture both directions at this NIC or port, such as s1:sink. Repeat it for more.")
    private List<String> ports = new ArrayList<>();

    @Option(
            names = "--snaplen",
            paramLabel = "BYTES",
            order = 81,
            description = "With --pcap: keep only the start of each frame.")
    private @Nullable Integer snapLength;

    /** Where the capture goes. {@code lab} is a file that it must not replace. */
    public record Target(Path file, @Nullable Path lab, OverwriteGuard guard) {}

    public NetworkCapture() {}

    /** Refuses the flags, as they would have no effect without that. */
    public void refuseFlagsWithout(String what) {
        if (!ports.isEmpty() || snapLength != null) {
            throw CommandException.usage((ports.isEmpty() ? "--snaplen" : "--port") + " needs " + what);
        }
    }

    /** Closing the result ends the capture. The epoch is the capture's time when the network's is 0. */
    public Closeable start(
            SwitchedNetwork network, Target target, long epochNanos, Consumer<CommandException> onFailure) {
        int kept = snapLength == null ? Integer.MAX_VALUE : Syntax.within("--snaplen", snapLength, 14, 262_144);
        List<String> chosen = chosenPorts(network);
        CaptureWriter writer = create(target);
        SwitchedNetwork.Tap record = (time, sent, frame) -> {
            try {
                if (!ports.isEmpty() || !sent || frame[0] == MAC_CONTROL) {
                    writer.write(
                            epochNanos + time, frame.length > kept ? Arrays.copyOf(frame, kept) : frame, frame.length);
                }
            } catch (IOException e) {
                onFailure.accept(cannotWrite(target.file, e));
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

    private static CaptureWriter create(Target target) {
        Path file = target.file;
        Path lab = target.lab;
        try {
            if (lab != null && Files.exists(file) && Files.exists(lab) && Files.isSameFile(file, lab)) {
                throw CommandException.usage("--pcap " + file + " would overwrite the lab");
            }
            target.guard.checkRecording(file);
            return CaptureWriter.create(file);
        } catch (IOException e) {
            throw cannotWrite(file, e);
        }
    }

    private static CommandException cannotWrite(Path file, IOException e) {
        return CommandException.usage("cannot write " + file + ": " + FileErrors.reason(e));
    }
}
