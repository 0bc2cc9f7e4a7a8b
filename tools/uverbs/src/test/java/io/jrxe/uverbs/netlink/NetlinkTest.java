package io.jrxe.uverbs.netlink;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.engine.InProcessFabric;
import io.jrxe.engine.topology.Cable;
import io.jrxe.engine.topology.SwitchOptions;
import io.jrxe.engine.topology.Topology;
import io.jrxe.uverbs.abi.Fields;
import io.jrxe.uverbs.abi.ShimReply;
import io.jrxe.uverbs.device.Cluster;
import io.jrxe.uverbs.device.Host;
import io.jrxe.verbs.VerbsException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

/** What the answers say is judged by {@code ip} and {@code rdma}, in HostsIT. */
class NetlinkTest {
    private static final int[] TYPES = {16, 18, 22, 26, 30, 5121, 5125, 5126};

    /** The largest host is asked, since its answers must fit the shim's buffer. */
    @Test
    void anyQuestionGetsAnAnswerOrAnErrno() {
        Topology.Builder builder = Topology.builder().addSwitch("s1", SwitchOptions.defaults());
        for (int nic = 0; nic < 16; nic++) {
            builder.addNic("h1", "s1", Cable.gbit(100));
        }
        SplittableRandom random = new SplittableRandom(1);
        int longest = 0;
        int refused = 0;
        try (InProcessFabric fabric = InProcessFabric.virtualTime()) {
            Host host = Cluster.of(fabric.build(builder.build()), nic -> fabric.openNic(nic.name()))
                    .firstHost();
            for (int round = 0; round < 5000; round++) {
                ShimReply reply = new ShimReply();
                try {
                    Netlink.serve(host, new Fields(randomQuestion(random)), reply);
                    longest = Math.max(longest, reply.encode().getInt(4));
                } catch (VerbsException e) {
                    refused++;
                }
            }
        }
        assertThat(longest).isBetween(17 * 64, 2048);
        assertThat(refused).isBetween(1, 1000);
    }

    /** Small numbers make likely attributes. */
    private static ByteBuffer randomQuestion(SplittableRandom random) {
        int length = 16 + 2 * random.nextInt(24);
        ByteBuffer question = ByteBuffer.allocate(12 + length)
                .order(ByteOrder.nativeOrder())
                .position(12)
                .putInt(random.nextInt(10) == 0 ? random.nextInt(-8, 80) : length)
                .putShort((short) TYPES[random.nextInt(TYPES.length)])
                .putShort((short) (random.nextBoolean() ? 0x301 : 0x5));
        while (question.hasRemaining()) {
            question.putShort((short) random.nextInt(10));
        }
        return question.flip();
    }
}
