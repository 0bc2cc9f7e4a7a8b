package io.jrxe.uverbs.daemon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.jrxe.engine.InProcessFabric;
import io.jrxe.uverbs.abi.ShimRequest;
import io.jrxe.uverbs.device.Cluster;
import io.jrxe.uverbs.device.NativeDevice;
import io.jrxe.uverbs.device.Placement;
import io.jrxe.uverbs.device.SysfsTrees;
import io.jrxe.uverbs.kit.StandIn;
import io.netty.channel.epoll.Epoll;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The real socket, which needs epoll. */
@Timeout(120)
class DaemonTest {
    private static final int REPLY_BYTES = 8;

    private static ByteBuffer hello(int pageSize) {
        return ShimRequest.encode(
                ShimRequest.Kind.HELLO,
                StandIn.buffer(12).putLong(1).putInt(pageSize).array());
    }

    static Stream<Named<ByteBuffer>> brokenGreetings() {
        return Stream.of(
                Named.of("an empty message", StandIn.buffer(4)),
                Named.of("a huge length", StandIn.buffer(4).putInt(0, Integer.MAX_VALUE)),
                Named.of("a negative length", StandIn.buffer(4).putInt(0, -1)),
                Named.of("an unknown kind", hello(4096).putInt(4, 999)),
                Named.of("a HELLO without a body", ShimRequest.encode(ShimRequest.Kind.HELLO, new byte[0])),
                Named.of("an odd page size", hello(4097)),
                Named.of("a call before HELLO", ShimRequest.encode(ShimRequest.Kind.CLOSE, new byte[0])),
                Named.of("a guessed ticket", ShimRequest.encode(ShimRequest.Kind.ATTACH_EVENTS, new byte[Long.BYTES])));
    }

    @ParameterizedTest
    @MethodSource("brokenGreetings")
    void whoeverBreaksTheProtocolIsCutOffAndOthersGoOn(ByteBuffer greeting, @TempDir Path folder) throws IOException {
        assumeTrue(Epoll.isAvailable());
        List<String> lines = new CopyOnWriteArrayList<>();
        UnixDomainSocketAddress socket = UnixDomainSocketAddress.of(folder.resolve("socket"));
        try (InProcessFabric fabric = InProcessFabric.wallClock()) {
            Placement placement = new Placement("lo", InetAddress.getLoopbackAddress(), List.of(), false, 4791);
            Cluster cluster = Cluster.of(new NativeDevice(fabric.openDevice(), placement));
            Runs runs = new Runs("");
            runs.count(cluster);
            runs.join(1, "", new RecordedOutput(lines));
            try (Daemon daemon = new Daemon(cluster, new SysfsTrees(folder), runs, socket.getPath());
                    SocketChannel good = SocketChannel.open(socket);
                    SocketChannel bad = SocketChannel.open(socket)) {
                assertThat(call(good, hello(4096))).containsOnly(0);
                bad.write(greeting);
                assertThat(Channels.newInputStream(bad).readAllBytes()).hasSizeLessThan(REPLY_BYTES);

                assertThat(lines).last().asString().contains("broke the shim's protocol, and is cut off: ");
                assertThat(call(good, ShimRequest.encode(ShimRequest.Kind.CLOSE, new byte[0])))
                        .containsOnly(0);
                assertThat(daemon.hasClients()).isTrue();
            }
        }
    }

    private static byte[] call(SocketChannel channel, ByteBuffer message) throws IOException {
        channel.write(message);
        return Channels.newInputStream(channel).readNBytes(REPLY_BYTES);
    }
}
