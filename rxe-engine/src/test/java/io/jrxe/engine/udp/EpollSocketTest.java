package io.jrxe.engine.udp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each test holds something that we need of Netty and that it does not promise. A failure after an upgrade says which. */
@EnabledOnOs(
        value = OS.LINUX,
        architectures = {"amd64", "aarch64"})
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class EpollSocketTest {
    private static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    private static final int BUFFER_BYTES = 1 << 17;
    private static final long FOR_EVER = Duration.ofHours(1).toNanos();

    private final List<EpollSocket> sockets = new ArrayList<>();
    private EpollSocket sender;
    private EpollSocket receiver;

    @BeforeEach
    void open() throws IOException {
        assertThat(EpollSocket.unavailability()).isNull();
        sender = open(ANY_PORT);
        receiver = open(ANY_PORT);
    }

    @AfterEach
    void closeAll() {
        for (EpollSocket socket : sockets) {
            socket.close();
            socket.shutDown();
        }
        sockets.clear();
    }

    @Test
    void channelReadsOnWhicheverThreadPollsIt() throws IOException {
        ByteBuffer first = send(100, 100);
        assertThat(receive(1)).containsExactly(first);

        ByteBuffer second = send(200, 200);
        assertThat(CompletableFuture.supplyAsync(() -> receive(1)).join()).containsExactly(second);
    }

    @Test
    void pollStopsAtItsLimitAndLeavesTheRest() throws IOException {
        ByteBuffer first = send(100, 100);
        ByteBuffer second = send(200, 200);

        assertThat(receive(1)).containsExactly(first);
        assertThat(receive(1)).containsExactly(second);
        assertThat(poll()).isEmpty();
    }

    @Test
    void largestDatagramArrivesWhole() throws IOException {
        ByteBuffer sent = send(UdpSocket.MAX_DATAGRAM, UdpSocket.MAX_DATAGRAM);

        assertThat(receive(1)).containsExactly(sent);
    }

    @Test
    void datagramsOfABatchLieOneAfterAnother() throws IOException {
        assumeTrue(sender.canSendBatches());
        ByteBuffer sent = send(2500, 1000);

        assertThat(receive(3)).containsExactly(sent.slice(0, 1000), sent.slice(1000, 1000), sent.slice(2000, 500));
    }

    /** Netty must read one batch for each peek, and still cut it up when a second control message comes with it. */
    @ParameterizedTest
    @ValueSource(strings = {"127.0.0.1", "::1"})
    void eachDatagramComesWithItsOwnTrafficClass(String loopback) throws IOException {
        InetSocketAddress address = new InetSocketAddress(loopback, 0);
        assumeTrue(sender.canSendBatches() && NetworkInterface.getByInetAddress(address.getAddress()) != null);
        sender = open(address);
        receiver = open(address);
        receiver.watchTrafficClass();
        ByteBuffer bytes = ByteBuffer.allocateDirect(2500);
        sender.send(receiver.localAddress(), 0xC3, bytes, 0, 100, 100);
        sender.send(receiver.localAddress(), 0x6A, bytes, 0, 2500, 1000);
        sender.send(receiver.localAddress(), 0, bytes, 0, 200, 200);

        List<String> seen = new ArrayList<>();
        while (seen.size() < 5) {
            receiver.sleep(FOR_EVER);
            receiver.receive(
                    (from, offset, length) -> seen.add("%d %x".formatted(length, receiver.receivedTrafficClass())), 64);
        }

        assertThat(seen).containsExactly("100 c3", "1000 6a", "1000 6a", "500 6a", "200 0");
        assertThat(poll()).isEmpty();
    }

    @Test
    void everySleepEndsAfterItsTimeout() {
        long nap = Duration.ofMillis(5).toNanos();
        long start = System.nanoTime();
        for (int i = 0; i < 4; i++) {
            receiver.sleep(nap);
        }

        assertThat(System.nanoTime() - start).isGreaterThanOrEqualTo(4 * nap);
    }

    @Test
    void anotherThreadEndsASleep() {
        CompletableFuture<Void> sleep = CompletableFuture.runAsync(() -> receiver.sleep(FOR_EVER));
        receiver.wakeUp();

        assertThat(sleep).succeedsWithin(Duration.ofSeconds(30));
    }

    @Test
    void failedBindAndCloseLeaveNoDescriptorOpen() throws IOException {
        closeAll();
        int before = descriptors();
        int rounds = 50;
        for (int i = 0; i < rounds; i++) {
            InetSocketAddress taken = open(ANY_PORT).localAddress();
            assertThatIOException().isThrownBy(() -> open(taken));
            closeAll();
        }

        // The JVM may open a few of its own meanwhile, but not one in each round.
        assertThat(descriptors()).isLessThan(before + rounds);
    }

    private EpollSocket open(InetSocketAddress address) throws IOException {
        EpollSocket socket = new EpollSocket(address, BUFFER_BYTES);
        sockets.add(socket);
        return socket;
    }

    private ByteBuffer send(int length, int segmentLength) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocateDirect(length);
        for (int i = 0; i < length; i++) {
            bytes.put(i, (byte) (i % 251));
        }
        assertThat(sender.send(receiver.localAddress(), 0, bytes, 0, length, segmentLength))
                .isTrue();
        return bytes;
    }

    /** It sleeps before each poll, so it also needs a datagram to end a sleep and yet stay unread. */
    private List<ByteBuffer> receive(int count) {
        List<ByteBuffer> datagrams = new ArrayList<>();
        while (datagrams.size() < count) {
            receiver.sleep(FOR_EVER);
            datagrams.addAll(poll());
        }
        return datagrams;
    }

    private List<ByteBuffer> poll() {
        List<ByteBuffer> datagrams = new ArrayList<>();
        Thread caller = Thread.currentThread();
        receiver.receive(
                (from, offset, length) -> {
                    assertThat(Thread.currentThread()).isSameAs(caller);
                    assertThat(from).isEqualTo(sender.localAddress());
                    datagrams.add(ByteBuffer.allocate(length).put(0, receiver.receiveBuffer(), offset, length));
                },
                1);
        return datagrams;
    }

    private static int descriptors() {
        return new File("/proc/self/fd").list().length;
    }
}
