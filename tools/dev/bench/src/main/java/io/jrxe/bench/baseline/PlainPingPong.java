package io.jrxe.bench.baseline;

import io.jrxe.bench.worker.MeasuringTimes;
import io.jrxe.bench.worker.ResultLine;
import io.jrxe.wire.Opcode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.StandardProtocolFamily;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** {@link BarePingPong} on the JDK's own socket. Like the device, it has no epoll or write queue to pay for. */
public final class PlainPingPong {
    private final DatagramChannel channel = DatagramChannel.open(StandardProtocolFamily.INET);
    private final ByteBuffer bytes;
    private @Nullable SocketAddress peer;

    private PlainPingPong(int payload) throws IOException {
        bytes = ByteBuffer.allocateDirect(Batches.length(Opcode.RC_SEND_ONLY, payload));
        channel.bind(BareSocket.loopback(0)).configureBlocking(false);
    }

    /** After the times come the size of the payload and, for the client, the server's port. */
    public static void main(String[] arguments) throws IOException {
        PlainPingPong end = new PlainPingPong(Integer.parseInt(arguments[2]));
        if (arguments.length == 3) {
            end.echo();
        } else {
            end.peer = BareSocket.loopback(Integer.parseInt(arguments[3]));
            RoundTrips.measure(MeasuringTimes.parse(arguments), () -> {
                end.send();
                Spin.until(end::receive);
            });
        }
    }

    private void echo() throws IOException {
        ResultLine.print(Map.of("port", (double) ((InetSocketAddress) channel.getLocalAddress()).getPort()));
        while (true) {
            Spin.until(this::receive);
            send();
        }
    }

    private void send() {
        try {
            channel.send(bytes.clear(), Objects.requireNonNull(peer));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private boolean receive() {
        try {
            peer = channel.receive(bytes.clear());
            return peer != null;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
