package io.jrxe.analyzer.input;

import io.jrxe.wire.capture.CapturedFrame;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.pcap4j.core.BpfProgram.BpfCompileMode;
import org.pcap4j.core.NotOpenException;
import org.pcap4j.core.PcapHandle;
import org.pcap4j.core.PcapNativeException;
import org.pcap4j.core.PcapNetworkInterface.PromiscuousMode;

/**
 * Traffic on a network interface, through libpcap.
 *
 * @param filter a BPF expression, or the empty string for everything
 * @param maxFrames the capture ends after this many frames
 * @param stop asked about ten times a second at least, to end the capture
 * @param onListening runs once no frame can be missed any more
 */
public record LiveCapture(String device, String filter, long maxFrames, BooleanSupplier stop, Runnable onListening)
        implements Capture {
    private static final int SNAP_LENGTH = 262_144;
    private static final int KERNEL_BUFFER_BYTES = 64 << 20;
    private static final int POLL_MILLIS = 10;

    @Override
    public String name() {
        return "interface " + device;
    }

    @Override
    public boolean isRepeatable() {
        return false;
    }

    @Override
    public Frames open() throws IOException {
        PcapHandle handle = activate();
        try {
            handle.setFilter(filter, BpfCompileMode.OPTIMIZE);
            // On Linux a blocking read ignores its timeout while the link is idle.
            handle.setBlockingMode(PcapHandle.BlockingMode.NONBLOCKING);
        } catch (PcapNativeException | NotOpenException e) {
            handle.close();
            throw new IOException("the capture filter '" + filter + "' was refused: " + e.getMessage(), e);
        }
        onListening.run();
        return new Pass(handle);
    }

    private PcapHandle activate() throws IOException {
        try {
            PcapHandle.Builder builder = new PcapHandle.Builder(device)
                    .snaplen(SNAP_LENGTH)
                    .bufferSize(KERNEL_BUFFER_BYTES)
                    .timeoutMillis(POLL_MILLIS)
                    .timestampPrecision(PcapHandle.TimestampPrecision.NANO);
            // Mirrored traffic is addressed to others. The pseudo-device "any" has no such mode.
            return (device.equals("any") ? builder : builder.promiscuousMode(PromiscuousMode.PROMISCUOUS)).build();
        } catch (LinkageError e) {
            throw new IOException(
                    "live capture needs libpcap, which could not be loaded: install it (Debian: libpcap-dev), or pipe"
                            + " `tcpdump -U -w -` into this command with the file name -",
                    e);
        } catch (PcapNativeException e) {
            String cause = String.valueOf(e.getMessage());
            String lower = cause.toLowerCase(Locale.ROOT);
            boolean denied = lower.contains("permi");
            throw new IOException(
                    "cannot capture on " + device + ": "
                            + (denied ? "permission denied; it takes root or CAP_NET_RAW" : cause),
                    e);
        }
    }

    private final class Pass implements Frames {
        private final PcapHandle handle;
        private final int linkType;
        private long count;

        Pass(PcapHandle handle) {
            this.handle = handle;
            this.linkType = handle.getDlt().value();
        }

        @Override
        public @Nullable CapturedFrame next() throws IOException {
            try {
                while (count < maxFrames && !stop.getAsBoolean()) {
                    byte[] bytes = poll();
                    if (bytes != null) {
                        count++;
                        Instant time = handle.getTimestamp().toInstant();
                        long nanos = time.getEpochSecond() * 1_000_000_000 + time.getNano();
                        return new CapturedFrame(
                                nanos,
                                linkType,
                                0,
                                ByteBuffer.wrap(bytes),
                                0,
                                bytes.length,
                                handle.getOriginalLength());
                    }
                }
                return null;
            } catch (PcapNativeException | NotOpenException e) {
                throw new IOException("the capture on " + device + " failed: " + e.getMessage(), e);
            }
        }

        private byte @Nullable [] poll() throws PcapNativeException, NotOpenException, EOFException {
            try {
                return handle.getNextRawPacketEx();
            } catch (TimeoutException idle) {
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(POLL_MILLIS));
                return null;
            }
        }

        @Override
        public List<String> warnings() {
            try {
                long dropped = handle.getStats().getNumPacketsDropped();
                return dropped == 0 ? List.of() : List.of("the kernel dropped " + dropped + " frames from the capture");
            } catch (PcapNativeException | NotOpenException e) {
                return List.of("libpcap cannot tell whether the capture dropped frames: " + e.getMessage());
            }
        }

        @Override
        public boolean cutShort() {
            return count >= maxFrames;
        }

        @Override
        public void close() {
            handle.close();
        }
    }
}
