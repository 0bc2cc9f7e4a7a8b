package io.jrxe.properties.analyzer;

import io.jrxe.analyzer.input.Capture;
import io.jrxe.analyzer.input.Frames;
import io.jrxe.wire.capture.CaptureWriter;
import io.jrxe.wire.capture.CapturedFrame;
import java.nio.ByteBuffer;
import java.util.Iterator;
import java.util.List;

/** What passed a device's port, as the frames of a capture whose clock is ahead by some amount. */
record PortCapture(List<Run.Seen> port, long offsetNanos) implements Capture {
    @Override
    public String name() {
        return "port";
    }

    @Override
    public boolean isRepeatable() {
        return true;
    }

    @Override
    public Frames open() {
        Iterator<Run.Seen> packets = port.iterator();
        return new Frames() {
            @Override
            public CapturedFrame next() {
                if (!packets.hasNext()) {
                    return null;
                }
                Run.Seen seen = packets.next();
                byte[] bytes = seen.datagram().toEthernetFrame();
                return new CapturedFrame(
                        seen.nanos() + offsetNanos,
                        CaptureWriter.LINK_TYPE_ETHERNET,
                        0,
                        ByteBuffer.wrap(bytes),
                        0,
                        bytes.length,
                        bytes.length);
            }

            @Override
            public List<String> warnings() {
                return List.of();
            }

            @Override
            public boolean cutShort() {
                return false;
            }

            @Override
            public void close() {}
        };
    }
}
