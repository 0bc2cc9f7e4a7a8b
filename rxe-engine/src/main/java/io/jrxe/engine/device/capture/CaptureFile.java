package io.jrxe.engine.device.capture;

import io.jrxe.engine.Warning;
import io.jrxe.engine.misuse.Warnings;
import io.jrxe.engine.trace.TraceEvent;
import io.jrxe.engine.trace.TraceListener;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Flow;
import io.jrxe.wire.capture.CaptureWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Writes a device's packets to a file, until it is closed or a write fails. */
public final class CaptureFile implements TraceListener {
    private final Path file;
    private final long epochNanos;
    /** A packet from the device to itself is recorded once, as it leaves. */
    private final Predicate<Flow> fromItself;

    private final Warnings warnings;
    private @Nullable CaptureWriter writer;

    public CaptureFile(Path file, long epochNanos, Predicate<Flow> fromItself, Warnings warnings) throws IOException {
        this.file = file;
        this.epochNanos = epochNanos;
        this.fromItself = fromItself;
        this.warnings = warnings;
        this.writer = CaptureWriter.create(file);
    }

    @Override
    public void onEvent(TraceEvent event) {
        if (event instanceof TraceEvent.PacketSent sent) {
            write(sent.timeNanos(), sent.datagram());
        } else if (event instanceof TraceEvent.PacketReceived received
                && !fromItself.test(received.datagram().flow())) {
            write(received.timeNanos(), received.datagram());
        }
    }

    public void close() {
        CaptureWriter open = writer;
        writer = null;
        try {
            if (open != null) {
                open.close();
            }
        } catch (IOException e) {
            warn(e);
        }
    }

    private void write(long timeNanos, Datagram datagram) {
        try {
            if (writer != null) {
                writer.write(epochNanos + timeNanos, datagram);
            }
        } catch (IOException e) {
            warn(e);
            close();
        }
    }

    private void warn(IOException cause) {
        warnings.reportLater(
                Warning.Kind.CAPTURE_FAILED, "the capture to " + file + " has stopped: " + cause.getMessage());
    }
}
