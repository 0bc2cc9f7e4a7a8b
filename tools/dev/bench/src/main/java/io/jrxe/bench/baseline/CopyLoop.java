package io.jrxe.bench.baseline;

import io.jrxe.bench.worker.MeasuringTimes;
import io.jrxe.bench.worker.Meter;
import io.jrxe.bench.worker.ResultLine;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Random;
import java.util.zip.CRC32;

/**
 * The least that a packet can cost: copy in, the sender's CRC, the receiver's CRC, copy out. There are no headers. As
 * in {@code jrxe perf}, messages go from one direct buffer to eight slots of another.
 */
public final class CopyLoop {
    private static final int SLOTS = 8;
    private static final int BYTES_BETWEEN_CLOCK_READINGS = 1 << 19;

    private final int size;
    private final ByteBuffer source;
    private final ByteBuffer slots;
    private final byte[] packet = new byte[Batches.MTU];
    private final CRC32 crc = new CRC32();

    private CopyLoop(int size) {
        byte[] data = new byte[size];
        new Random(1).nextBytes(data);
        this.size = size;
        this.source = ByteBuffer.allocateDirect(size).put(0, data);
        this.slots = ByteBuffer.allocateDirect(SLOTS * size);
    }

    /** After the times comes the size of a message. */
    public static void main(String[] arguments) {
        int size = Integer.parseInt(arguments[2]);
        CopyLoop loop = new CopyLoop(size);
        int step = Math.max(SLOTS, BYTES_BETWEEN_CLOCK_READINGS / size);
        Meter meter = new Meter(MeasuringTimes.parse(arguments), System.nanoTime());
        for (long messages = 0; meter.record(System.nanoTime(), messages); messages += step) {
            loop.move(step);
        }
        if (!loop.slots.slice((SLOTS - 1) * size, size).equals(loop.source)) {
            throw new IllegalStateException("wrong data");
        }
        ResultLine.print(Map.of("msg_s", meter.perSecond(), "gbit_s", meter.perSecond() * size * 8 / 1e9));
    }

    private void move(int messages) {
        for (int message = 0; message < messages; message++) {
            for (int offset = 0; offset < size; offset += packet.length) {
                int length = Math.min(packet.length, size - offset);
                source.get(offset, packet, 0, length);
                long sent = checksum(length);
                if (checksum(length) != sent) {
                    throw new IllegalStateException("wrong CRC");
                }
                slots.put(message % SLOTS * size + offset, packet, 0, length);
            }
        }
    }

    private long checksum(int length) {
        crc.reset();
        crc.update(packet, 0, length);
        return crc.getValue();
    }
}
