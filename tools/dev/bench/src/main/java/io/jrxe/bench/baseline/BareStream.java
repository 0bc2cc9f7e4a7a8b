package io.jrxe.bench.baseline;

import io.jrxe.bench.worker.MeasuringTimes;
import io.jrxe.bench.worker.Meter;
import io.jrxe.bench.worker.ResultLine;
import io.jrxe.wire.Opcode;
import io.netty.buffer.ByteBuf;
import io.netty.channel.socket.DatagramPacket;
import io.netty.channel.unix.SegmentedDatagramPacket;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;

/**
 * Sends the packet sizes and batches of WRITEs or READ responses, and never touches their bytes. The receiver returns
 * its count now and then, which keeps its buffer from overflowing. Only packets that arrived are counted.
 */
public final class BareStream {
    /** The device's largest window, and what it reckons that a full packet takes of it. */
    private static final int WINDOW_BYTES = 2 << 20;

    private static final int PACKET_COST = 8512;

    private final BareSocket socket = new BareSocket();
    private final int window = (int) Math.min(WINDOW_BYTES, socket.receiveBufferBytes() * 3L / 4) / PACKET_COST;
    private long arrived;

    private BareStream() {}

    /** After the times come WRITE or READ and, for the sender, the receiver's port. */
    public static void main(String[] arguments) {
        if (arguments.length == 3) {
            new BareStream().receive();
        } else {
            List<Batches.Batch> batches = Batches.of(Batches.Stream.valueOf(arguments[2]));
            new BareStream()
                    .send(
                            batches,
                            BareSocket.loopback(Integer.parseInt(arguments[3])),
                            MeasuringTimes.parse(arguments));
        }
    }

    private void send(List<Batches.Batch> batches, InetSocketAddress peer, MeasuringTimes times) {
        List<SegmentedDatagramPacket> datagrams = batches.stream()
                .map(batch ->
                        new SegmentedDatagramPacket(BareSocket.buffer(batch.length()), batch.segmentLength(), peer))
                .toList();
        socket.onPacket(count -> arrived = count.content().getLong(0));
        Meter meter = new Meter(times, System.nanoTime());
        long sent = 0;
        int next = 0;
        while (meter.record(System.nanoTime(), arrived)) {
            for (; sent + batches.get(next).packets() <= arrived + window; next = (next + 1) % batches.size()) {
                socket.write(datagrams.get(next));
                sent += batches.get(next).packets();
            }
            socket.flush();
            socket.receive();
        }
        ResultLine.print(Map.of("gbit_s", meter.perSecond() * Batches.MTU * 8 / 1e9));
    }

    private void receive() {
        ByteBuf count = BareSocket.buffer(Batches.length(Opcode.RC_ACKNOWLEDGE, 0));
        socket.onPacket(packet -> {
            if (++arrived % (window / 4) == 0) {
                socket.write(new DatagramPacket(count.setLong(0, arrived), packet.sender()));
                socket.flush();
            }
        });
        socket.announcePort();
        while (true) {
            socket.receive();
        }
    }
}
