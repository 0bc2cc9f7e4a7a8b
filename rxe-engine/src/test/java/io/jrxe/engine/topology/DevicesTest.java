package io.jrxe.engine.topology;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.engine.InProcessFabric;
import io.jrxe.engine.RxeDevice;
import io.jrxe.engine.core.Gids;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.RecvWr;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.UdDestination;
import io.jrxe.wire.IpAddress;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What else devices do on a topology. */
class DevicesTest {
    private static final Cable CABLE = Cable.gbit(100);
    private static final Topology TREE =
            Topology.fatTree(4, CABLE, SwitchOptions.defaults().pfc());

    @Test
    void aTopologyRunsOnTheWallClock() {
        try (Testbed bed = new Testbed(TREE, InProcessFabric.wallClock())) {
            Testbed.Writer writer = bed.connect("h1", "h16");
            bed.network.fail("core1");
            writer.write(1).await().orThrow();

            assertThat(writer.target).isEqualTo(writer.source);
        }
    }

    @Test
    void aCaptureBetweenSwitchesEndsWithTheFabric(@TempDir Path folder) throws IOException {
        Path file = folder.resolve("uplink.pcap");
        try (Testbed bed = new Testbed(Topology.leafSpine(2, 1, 1, CABLE, CABLE, SwitchOptions.defaults()))) {
            bed.network.capture("spine1:leaf2", file);
            bed.connect("h1", "h2").writeBytes(100).await().orThrow();
        }

        // The file's header, and a WRITE and its ACK with a record header each.
        assertThat(Files.size(file)).isEqualTo(24 + (16 + 58 + 16 + 100) + (16 + 58 + 4));
    }

    @Test
    void aMulticastDatagramReachesEachMemberOnce() {
        Gid group = Gids.of(IpAddress.ipv4(0xEF01_0203));
        try (Testbed bed = new Testbed(TREE)) {
            List<CompletionQueue> members = List.of(join(bed.device("h2"), group), join(bed.device("h9"), group));
            QueuePair sender = datagramQp(bed.device("h1"), bed.device("h1").createCq(32));
            UdDestination everyone = new UdDestination(
                    sender.pd().createAh(AddressVector.to(group)), UdDestination.MULTICAST_QP_NUMBER, 7);
            sender.postSend(SendWr.sendInline(1, ByteBuffer.allocate(8)).to(everyone));

            members.forEach(cq -> cq.await(Duration.ofSeconds(1)).orThrow());
            bed.runMicros(100);
            assertThat(bed.total(PortCounters::frames)).isEqualTo(2 + 6);
        }
    }

    private static CompletionQueue join(RxeDevice device, Gid group) {
        CompletionQueue cq = device.createCq(32);
        QueuePair qp = datagramQp(device, cq);
        qp.attachMulticast(group);
        qp.postRecv(RecvWr.of(
                1, qp.pd().regMr(ByteBuffer.allocate(64), Access.LOCAL_WRITE).sge()));
        return cq;
    }

    private static QueuePair datagramQp(RxeDevice device, CompletionQueue cq) {
        QueuePair qp = device.allocPd().createQp(QpInit.ud(cq).maxInlineData(8));
        qp.activate(7);
        return qp;
    }
}
