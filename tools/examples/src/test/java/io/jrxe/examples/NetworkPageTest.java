package io.jrxe.examples;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.engine.InProcessFabric;
import io.jrxe.engine.topology.Cable;
import io.jrxe.engine.topology.SwitchOptions;
import io.jrxe.engine.topology.SwitchedNetwork;
import io.jrxe.engine.topology.Topology;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.SendWr;
import java.nio.ByteBuffer;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** The example of docs/reference/network.md. */
class NetworkPageTest {
    @Test
    void aFastClientIsPaused() {
        Topology topology = Topology.builder()
                .addSwitch("s1", SwitchOptions.defaults().buffer(256 << 10).pfc())
                .addNic("client", "s1", Cable.gbit(100))
                .addNic("server", "s1", Cable.gbit(25))
                .build();
        try (InProcessFabric fabric = InProcessFabric.virtualTime()) {
            SwitchedNetwork network = fabric.build(topology);
            writeOneMebibyte(fabric.openNic("client"), fabric.openNic("server"));
            assertThat(network.port("s1:server").drops()).isZero();
            assertThat(network.port("s1:client").pauses()).isPositive();
        }
    }

    static void writeOneMebibyte(Device from, Device to) {
        CompletionQueue sent = from.createCq(32);
        QueuePair sender = from.allocPd().createQp(QpInit.rc(sent));
        QueuePair receiver = to.allocPd().createQp(QpInit.rc(to.createCq(32)));
        sender.connect(receiver.endpoint());
        receiver.connect(sender.endpoint());
        MemoryRegion source = sender.pd().regMr(ByteBuffer.allocate(1 << 20));
        MemoryRegion target =
                receiver.pd().regMr(ByteBuffer.allocate(1 << 20), Access.LOCAL_WRITE, Access.REMOTE_WRITE);
        sender.postSend(SendWr.write(1, target.remote(), source.sge()).signaled());
        sent.await(Duration.ofSeconds(1)).orThrow();
    }
}
