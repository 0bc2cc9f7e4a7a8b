package io.jrxe.bench.baseline;

import io.jrxe.bench.worker.ResultLine;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.DefaultMaxMessagesRecvByteBufAllocator;
import io.netty.channel.ManualIoEventLoop;
import io.netty.channel.epoll.EpollChannelOption;
import io.netty.channel.epoll.EpollDatagramChannel;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.socket.DatagramPacket;
import io.netty.channel.socket.SocketProtocolFamily;
import io.netty.channel.unix.IntegerUnixChannelOption;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.function.Consumer;

/** A Netty socket on loopback with the device's options, which its caller drives. */
final class BareSocket {
    private static final int SOCKET_BUFFER_BYTES = 4 << 20;
    private static final int READ_BYTES = 65_536;
    private static final int READS_PER_TURN = 64;

    private final ManualIoEventLoop loop = new ManualIoEventLoop(Thread.currentThread(), EpollIoHandler.newFactory());
    private final EpollDatagramChannel channel = new EpollDatagramChannel(SocketProtocolFamily.INET);
    private final OneBuffer reads = new OneBuffer();
    private Consumer<DatagramPacket> receiver = packet -> {};
    private boolean received;

    BareSocket() {
        // With fragments forbidden, the kernel need not choose an identification.
        channel.config().setOption(new IntegerUnixChannelOption("IP_MTU_DISCOVER", 0, 10), 2);
        channel.config().setOption(EpollChannelOption.UDP_GRO, true);
        channel.config()
                .setReceiveBufferSize(SOCKET_BUFFER_BYTES)
                .setSendBufferSize(SOCKET_BUFFER_BYTES)
                .setRecvByteBufAllocator(reads);
        channel.pipeline().addLast(new ChannelInboundHandlerAdapter() {
            @Override
            public void channelRead(ChannelHandlerContext context, Object message) {
                received = true;
                receiver.accept((DatagramPacket) message);
            }
        });
        finish(register());
        finish(channel.bind(loopback(0)));
    }

    static InetSocketAddress loopback(int port) {
        return new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
    }

    /** Memory that can be sent again and again. */
    static ByteBuf buffer(int length) {
        return Unpooled.unreleasableBuffer(Unpooled.directBuffer(length, length).writeZero(length));
    }

    void announcePort() {
        ResultLine.print(Map.of("port", (double) channel.localAddress().getPort()));
    }

    int receiveBufferBytes() {
        return channel.config().getReceiveBufferSize();
    }

    void onPacket(Consumer<DatagramPacket> handler) {
        receiver = handler;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // a lost packet shows as silence
    void write(DatagramPacket packet) {
        channel.write(packet, channel.voidPromise());
    }

    void flush() {
        channel.flush();
    }

    /** Returns when packets have come. */
    void receive() {
        received = false;
        reads.maxMessagesPerRead(READS_PER_TURN);
        Spin.until(this::poll);
    }

    private boolean poll() {
        loop.runNow();
        reads.maxMessagesPerRead(1); // like the device, on a socket that was empty
        return received;
    }

    @SuppressWarnings("deprecation") // a channel has no other way into a loop
    private ChannelFuture register() {
        return loop.register(channel);
    }

    private void finish(ChannelFuture operation) {
        while (!operation.isDone()) {
            loop.runNow();
        }
        if (!operation.isSuccess()) {
            throw new IllegalStateException("cannot open the socket", operation.cause());
        }
    }

    private static final class OneBuffer extends DefaultMaxMessagesRecvByteBufAllocator {
        private final ByteBuf only = buffer(READ_BYTES);

        OneBuffer() {
            super(READS_PER_TURN);
        }

        @Override
        @SuppressWarnings("deprecation") // the interface still names the old handle type
        public Handle newHandle() {
            return new MaxMessageHandle() {
                @Override
                public ByteBuf allocate(ByteBufAllocator unused) {
                    return only.clear();
                }

                @Override
                public int guess() {
                    return READ_BYTES;
                }
            };
        }
    }
}
