package io.jrxe.bench.baseline;

import io.jrxe.bench.worker.MeasuringTimes;
import io.jrxe.wire.Opcode;
import io.netty.buffer.ByteBuf;
import io.netty.channel.socket.DatagramPacket;

/** Bounces one datagram of a SEND's size. There are no ACKs. */
public final class BarePingPong {
    private BarePingPong() {}

    /** After the times come the size of the payload and, for the client, the server's port. */
    public static void main(String[] arguments) {
        BareSocket socket = new BareSocket();
        ByteBuf bytes = BareSocket.buffer(Batches.length(Opcode.RC_SEND_ONLY, Integer.parseInt(arguments[2])));
        if (arguments.length == 3) {
            echo(socket, bytes);
        } else {
            ping(
                    socket,
                    new DatagramPacket(bytes, BareSocket.loopback(Integer.parseInt(arguments[3]))),
                    MeasuringTimes.parse(arguments));
        }
    }

    private static void ping(BareSocket socket, DatagramPacket packet, MeasuringTimes times) {
        RoundTrips.measure(times, () -> {
            socket.write(packet);
            socket.flush();
            socket.receive();
        });
    }

    private static void echo(BareSocket socket, ByteBuf bytes) {
        socket.onPacket(packet -> {
            socket.write(new DatagramPacket(bytes, packet.sender()));
            socket.flush();
        });
        socket.announcePort();
        while (true) {
            socket.receive();
        }
    }
}
