package io.jrxe.cli.capture;

import io.jrxe.analyzer.decode.Decoder;
import io.jrxe.analyzer.decode.Event;
import io.jrxe.analyzer.decode.EventText;
import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.decode.PacketFields;
import io.jrxe.analyzer.decode.Pause;
import io.jrxe.analyzer.decode.Selection;
import io.jrxe.analyzer.input.Capture;
import io.jrxe.cli.support.ExitStatus;
import io.jrxe.text.Json;
import io.jrxe.wire.Header;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code jrxe decode}. */
@Command(
        name = "decode",
        header = "Print a line for each RoCE packet of a capture.",
        description = "Pause frames get a line too.",
        sortOptions = false)
public final class DecodeCommand implements Callable<Integer> {
    @Parameters(
            paramLabel = "FILE",
            description =
                    "pcap, pcapng or a hex dump, compressed or not; - is standard input. Several files are one rotated series.")
    private List<Path> files = new ArrayList<>();

    @Mixin
    private final SourceOptions options = new SourceOptions();

    @Spec
    private @Nullable CommandSpec spec;

    public DecodeCommand() {}

    @Override
    public Integer call() {
        Terminal terminal = new Terminal(Objects.requireNonNull(spec));
        return terminal.run(() -> decode(terminal));
    }

    private int decode(Terminal terminal) throws IOException {
        Selection selection = options.selection();
        Capture capture = options.capture(files, terminal);
        boolean streaming = !capture.isRepeatable();
        Json json = options.json ? new Json(terminal.out()) : null;
        // Lines that scroll by are progress enough, and a progress line would be written over them.
        boolean quiet = selection.equals(Selection.ALL) && Terminal.outputIsTerminal();
        try (Decoder decoder = new Decoder(capture, selection, quiet ? tally -> {} : terminal::progress)) {
            for (Event event = decoder.next(); event != null; event = decoder.next()) {
                Event shown = event;
                if (isSelected(event, selection) && !terminal.print(out -> write(shown, json, out, streaming))) {
                    return ExitStatus.FINE;
                }
            }
            terminal.clearProgress();
            if (terminal.print(Writer::flush)) {
                terminal.warn(decoder.warnings());
            }
            if (decoder.damage() != null) {
                throw new IOException(decoder.damage());
            }
        }
        return ExitStatus.FINE;
    }

    private static boolean isSelected(Event event, Selection selection) {
        if (event instanceof Packet packet) {
            return selection.admitsQp(packet.destinationQp())
                    || (packet.has(Header.DETH)
                            && selection.admitsQp(packet.view().deth().sourceQp()));
        }
        return event instanceof Pause
                && selection.queuePairs().isEmpty()
                && selection.addresses().isEmpty();
    }

    private static void write(Event event, @Nullable Json json, Writer out, boolean flush) throws IOException {
        if (json != null) {
            json.line(event instanceof Packet packet ? PacketFields.of(packet) : PacketFields.of((Pause) event));
            return;
        }
        out.write(event instanceof Packet packet ? EventText.line(packet) : EventText.line((Pause) event));
        out.write('\n');
        if (flush) {
            out.flush();
        }
    }
}
