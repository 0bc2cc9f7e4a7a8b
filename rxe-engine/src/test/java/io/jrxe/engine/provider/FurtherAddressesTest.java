package io.jrxe.engine.provider;

import static io.jrxe.engine.kit.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.engine.InProcessFabric;
import io.jrxe.engine.RxeDevice;
import io.jrxe.engine.UdpFabric;
import io.jrxe.engine.trace.TraceEvent;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.RecvWr;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.UdDestination;
import io.jrxe.verbs.cm.Connection;
import io.jrxe.verbs.cm.Listener;
import io.jrxe.verbs.cm.PortSpace;
import io.jrxe.wire.IpAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;

class FurtherAddressesTest {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    /** 127.0.0.2. No socket is ever bound to it. */
    private static final Gid FURTHER = new Gid(0, 0xFFFF_7F00_0002L);

    private final InProcessFabric fabric = InProcessFabric.virtualTime();
    private final RxeDevice device = fabric.openDevice();
    private final Gid first = device.gids().get(0);
    private final Provider provider = Provider.of(device);

    FurtherAddressesTest() {
        provider.exclusively(() -> provider.addAddress(FURTHER));
    }

    @Test
    void anAddressJoinsTheTableOnceAndIsTheSourceOnlyForItself() {
        Gid stranger = fabric.openDevice().gids().get(0);
        provider.exclusively(() -> {
            provider.addAddress(FURTHER);
            assertThat(List.of(first, FURTHER, stranger))
                    .map(provider::sourceFor)
                    .containsExactly(first, FURTHER, first);
        });
        assertThat(device.gids()).containsExactly(first, FURTHER);
    }

    @Test
    void aGroupOfTheOtherIpVersionIsReachedFromAFurtherAddress() {
        Gid group = new Gid(0xFF0EL << 48, 1);
        Gid linkLocal = new Gid(0xFE80L << 48, 1);
        provider.exclusively(() -> provider.addAddress(linkLocal));
        ProtectionDomain pd = device.allocPd();
        CompletionQueue cq = device.createCq(1024);
        QueuePair qp = pd.createQp(QpInit.ud(cq));
        qp.activate(7);
        qp.attachMulticast(group);
        qp.postRecv(RecvWr.of(
                1, pd.regMr(ByteBuffer.allocate(64), Access.LOCAL_WRITE).sge(0, 64)));

        qp.postSend(SendWr.send(2)
                .to(new UdDestination(pd.createAh(AddressVector.to(group)), UdDestination.MULTICAST_QP_NUMBER, 7)));

        assertThat(cq.await(PATIENCE).source().map(AddressVector::gid)).contains(linkLocal);
    }

    @Test
    void anAddressBelongsToOneDeviceUntilThatCloses() {
        Provider other = Provider.of(fabric.openDevice());
        assertRefused(() -> other.exclusively(() -> other.addAddress(FURTHER)), Errno.EADDRINUSE);
        device.close();
        other.exclusively(() -> {
            other.addAddress(FURTHER);
            assertThat(other.sourceFor(FURTHER)).isEqualTo(FURTHER);
        });
    }

    @Test
    void aDeviceConnectsToItselfThere() {
        assertTalksToItself(device);
    }

    @Test
    void overUdpThatNeedsNoSocket() {
        try (UdpFabric udp = UdpFabric.bind(new InetSocketAddress(new Gid(0, 0xFFFF_7F00_0001L).toInetAddress(), 0))) {
            Provider overUdp = Provider.of(udp.device());
            overUdp.exclusively(() -> overUdp.addAddress(FURTHER));
            assertTalksToItself(udp.device());
        }
    }

    @Test
    void aPortIsHeldAtEachAddressSeparately() {
        List<Gid> asked = new ArrayList<>();
        listenAt(first, asked);
        ForeignCmId atFurther = listenAt(FURTHER, asked);

        ProtectionDomain pd = device.allocPd();
        QpInit init = QpInit.rc(device.createCq(4096));
        InetSocketAddress further = new InetSocketAddress(FURTHER.toInetAddress(), 7000);
        Connection.to(further, pd, init).connect();
        fabric.advance(Duration.ofMillis(1));
        assertThat(asked).containsExactly(FURTHER);

        atFurther.close();
        assertRefused(() -> Connection.to(further, pd, init).connect().awaitEstablished(PATIENCE), Errno.ECONNREFUSED);
    }

    private ForeignCmId listenAt(Gid address, List<Gid> asked) {
        ForeignCmId id = provider.createCmId(PortSpace.TCP, QpType.RC);
        id.listen(Set.of(address), 7000, new ForeignCmId.Listener() {
            @Override
            public boolean hasRoom() {
                return true;
            }

            @Override
            public void onRequest(ForeignCmId request, byte[] privateData) {
                asked.add(address);
            }
        });
        return id;
    }

    private static void assertTalksToItself(RxeDevice device) {
        Set<IpAddress> seen = ConcurrentHashMap.newKeySet();
        device.addListener(event -> {
            if (event instanceof TraceEvent.PacketSent packet) {
                seen.add(packet.datagram().flow().source());
                seen.add(packet.datagram().flow().destination());
            }
        });
        ProtectionDomain pd = device.allocPd();
        CompletionQueue cq = device.createCq(4096);
        InetSocketAddress address = new InetSocketAddress(FURTHER.toInetAddress(), 7000);
        try (Listener listener = Listener.listen(device, 7000);
                Connection outgoing = Connection.to(address, device.queryPort().udpPort(), pd, QpInit.rc(cq))
                        .connect();
                Connection incoming = listener.getRequest(pd, QpInit.rc(cq), PATIENCE)) {
            incoming.qp().postRecv(RecvWr.of(1));
            incoming.accept();
            outgoing.awaitEstablished(PATIENCE);
            outgoing.qp().postSend(SendWr.send(2));
            assertThat(cq.await(PATIENCE).orThrow().wrId()).isEqualTo(1);
        }
        assertThat(seen).containsExactly(IpAddress.of(address.getAddress()));
    }
}
