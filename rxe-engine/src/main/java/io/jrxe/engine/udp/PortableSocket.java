package io.jrxe.engine.udp;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Inet4Address;
import java.net.InetSocketAddress;
import java.net.SocketOption;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.concurrent.TimeUnit;

/**
 * The JDK's own socket, for systems without epoll. It sends one datagram at a time. Before JDK 19 it cannot forbid
 * fragments, so the system picks IPv4 identifications that the ICRC does not match, and only jrxe accepts its packets.
 */
final class PortableSocket implements UdpSocket {

    private final DatagramChannel channel;
    private final Selector selector;
    private final InetSocketAddress localAddress;
    private final int receiveBufferBytes;
    private final ByteBuffer receiveBuffer = ByteBuffer.allocateDirect(65_536);

    private int trafficClass;

    PortableSocket(InetSocketAddress address, int bufferBytes) throws IOException {
        channel = DatagramChannel.open(
                address.getAddress() instanceof Inet4Address
                        ? StandardProtocolFamily.INET
                        : StandardProtocolFamily.INET6);
        try {
            channel.setOption(StandardSocketOptions.SO_RCVBUF, bufferBytes)
                    .setOption(StandardSocketOptions.SO_SNDBUF, bufferBytes);
            forbidFragments();
            channel.bind(address).configureBlocking(false);
            localAddress =
                    new InetSocketAddress(address.getAddress(), channel.socket().getLocalPort());
            receiveBufferBytes = channel.getOption(StandardSocketOptions.SO_RCVBUF);
            selector = Selector.open();
            channel.register(selector, SelectionKey.OP_READ);
        } catch (IOException | RuntimeException e) {
            channel.close();
            throw e;
        }
    }

    @Override
    public InetSocketAddress localAddress() {
        return localAddress;
    }

    @Override
    public int receiveBufferBytes() {
        return receiveBufferBytes;
    }

    @Override
    public ByteBuffer receiveBuffer() {
        return receiveBuffer;
    }

    @Override
    public boolean receive(Receiver receiver, int limit) {
        int count = 0;
        try {
            while (count < limit && channel.receive(receiveBuffer.clear()) instanceof InetSocketAddress sender) {
                int length = receiveBuffer.position();
                receiveBuffer.clear();
                count++;
                receiver.onDatagram(sender, 0, length);
            }
        } catch (IOException e) {
            // Windows reports an ICMP error for an earlier send this way. RoCE finds losses by itself.
        }
        return count > 0;
    }

    @Override
    public boolean canSendBatches() {
        return false;
    }

    @Override
    public boolean send(
            InetSocketAddress to, int trafficClass, ByteBuffer buffer, int offset, int length, int segmentLength)
            throws IOException {
        if (trafficClass != this.trafficClass) {
            channel.setOption(StandardSocketOptions.IP_TOS, trafficClass);
            this.trafficClass = trafficClass;
        }
        return channel.send(buffer.slice(offset, length), to) == length;
    }

    @Override
    public void close() {
        try {
            channel.close();
            selector.wakeup(); // the port is free only once the selector has let go of the channel
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void sleep(long timeoutNanos) {
        try {
            selector.select(key -> {}, Math.max(1, TimeUnit.NANOSECONDS.toMillis(timeoutNanos)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void wakeUp() {
        selector.wakeup();
    }

    @Override
    public void shutDown() {
        try {
            selector.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @SuppressWarnings("unchecked") // the option is a Boolean wherever it exists
    private void forbidFragments() throws IOException {
        for (SocketOption<?> option : channel.supportedOptions()) {
            if (option.name().equals("IP_DONTFRAGMENT")) {
                channel.setOption((SocketOption<Boolean>) option, true);
            }
        }
    }
}
