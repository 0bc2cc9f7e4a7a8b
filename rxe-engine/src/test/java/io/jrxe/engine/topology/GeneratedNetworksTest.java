package io.jrxe.engine.topology;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.engine.InProcessFabric;
import io.jrxe.engine.congestion.Dcqcn;
import io.jrxe.engine.topology.Testbed.Writer;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.zip.CRC32;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random networks with random traffic, half of them under DCQCN. {@code -Djrxe.networks=N} tries more of them. */
class GeneratedNetworksTest {
    private static final int MESSAGES = 3;
    private static final int[] RATES = {1, 10, 25, 100, 400};

    static LongStream seeds() {
        return LongStream.range(0, Long.getLong("jrxe.networks", 20));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void promisesHoldAndTheSeedReplays(long seed) {
        assertThat(run(seed)).isEqualTo(run(seed));
    }

    /** Returns a checksum of every frame on every cable, with its time. */
    private static long run(long seed) {
        Random random = new Random(seed);
        boolean lossless = seed % 2 == 0;
        Map<String, Cable> cables = new HashMap<>();
        Topology topology = tree(random, lossless, cables);
        CRC32 everything = new CRC32();
        try (Testbed bed = new Testbed(topology, InProcessFabric.virtualTime(seed))) {
            if (seed % 4 >= 2) {
                bed.options = bed.options.congestionControl(Dcqcn.defaults());
            }
            cables.forEach((port, cable) -> bed.network.tap(port, rateCheck(port, cable, everything)));
            List<Writer> writers = new ArrayList<>();
            List<String> hosts = topology.hosts();
            for (int i = 0; i < 10; i++) {
                String to = hosts.get(random.nextInt(2));
                int trafficClass = random.nextInt(3) << 5 | 2;
                writers.add(bed.connect(hosts.get(random.nextInt(hosts.size())), to, trafficClass)
                        .write(MESSAGES));
                bed.runMicros(random.nextInt(5));
            }
            if (!lossless) {
                String victim = List.copyOf(topology.switches().keySet())
                        .get(random.nextInt(topology.switches().size()));
                bed.network.fail(victim);
                bed.runMicros(random.nextInt(50));
                bed.network.restore(victim);
            }
            assertThat(bed.fabric.runUntilIdle(Duration.ofSeconds(60))).isTrue();

            assertThat(bed.total(PortCounters::queueBytes)).isZero();
            assertThat(bed.network.deadlocks()).isEmpty();
            assertThat(bed.total(PortCounters::drops) == 0).isEqualTo(lossless);
            for (Writer writer : writers) {
                assertThat(writer.completed()).isEqualTo(MESSAGES);
                assertThat(writer.target).isEqualTo(writer.source);
            }
        }
        return everything.getValue();
    }

    /** A tree has no ring, so PFC cannot deadlock in it. */
    private static Topology tree(Random random, boolean lossless, Map<String, Cable> cables) {
        Topology.Builder builder = Topology.builder();
        int switches = 1 + random.nextInt(4);
        for (int i = 0; i < switches; i++) {
            SwitchOptions options = SwitchOptions.defaults()
                    .buffer(32_768L << random.nextInt(4))
                    .ecn(0, 50_000, 0.5);
            options = random.nextBoolean() ? options.xoff(random.nextInt(20_000)) : options;
            builder.addSwitch("s" + i, lossless ? options.pfc() : options.pfcOn(1));
            if (i > 0) {
                String parent = "s" + random.nextInt(i);
                builder.addLink("s" + i, parent, cable(random, "s" + i, parent, cables));
            }
        }
        for (int i = 0; i < 6; i++) {
            String edge = "s" + random.nextInt(switches);
            builder.addNic("h" + i, edge, cable(random, "h" + i, edge, cables));
        }
        return builder.build();
    }

    /** Its MTU has no room to spare, so neither has the headroom. */
    private static Cable cable(Random random, String one, String other, Map<String, Cable> cables) {
        Cable cable = Cable.gbit(RATES[random.nextInt(RATES.length)])
                .delay(Duration.ofNanos(random.nextInt(3000)))
                .mtu(4192);
        cables.put(one + ":" + other, cable);
        cables.put(other + ":" + one, cable);
        return cable;
    }

    private static SwitchedNetwork.Tap rateCheck(String port, Cable cable, CRC32 everything) {
        double[] freeAt = {0};
        return (time, sent, frame) -> {
            if (sent) {
                assertThat((double) time).as("the start of a frame at " + port).isGreaterThan(freeAt[0] - 0.001);
                freeAt[0] = Math.max(freeAt[0], time - 1.0)
                        + (frame.length + 4 + Testbed.GAP) * 8e9 / cable.bitsPerSecond();
                everything.update(ByteBuffer.allocate(Long.BYTES).putLong(time).array());
                everything.update(frame);
            }
        };
    }
}
