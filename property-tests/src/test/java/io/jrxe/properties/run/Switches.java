package io.jrxe.properties.run;

import io.jrxe.engine.DeviceOptions;
import io.jrxe.engine.InProcessFabric;
import io.jrxe.engine.RxeDevice;
import io.jrxe.engine.congestion.Dcqcn;
import io.jrxe.engine.topology.Cable;
import io.jrxe.engine.topology.SwitchOptions;
import io.jrxe.engine.topology.SwitchedNetwork;
import io.jrxe.engine.topology.Topology;
import io.jrxe.properties.world.Host;
import io.jrxe.properties.world.Network;
import io.jrxe.properties.world.Side;
import io.jrxe.properties.world.Step;
import io.jrxe.properties.world.World;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.QpEndpoint;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.RemoteAddress;
import io.jrxe.verbs.SendWr;
import io.jrxe.wire.IpAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A world's topology, and the bystanders that congest it. */
final class Switches {
    private static final int NO_SUCH_QP = 0xFF_FFF0;

    private final InProcessFabric fabric;
    private final Network plan;
    private final SwitchedNetwork network;
    private final List<String> parts = new ArrayList<>();
    private final Map<Integer, RxeDevice> bystanders = new HashMap<>();

    Switches(InProcessFabric fabric, World world, Network plan) {
        this.fabric = fabric;
        this.plan = plan;
        this.network = fabric.build(topology(world));
        network.topology().links().forEach(link -> parts.add(link.first() + ":" + link.second()));
        parts.addAll(network.topology().switches().keySet());
        parts.addAll(List.of(Side.A.name(), Side.B.name()));
    }

    RxeDevice open(Side side, DeviceOptions options) {
        boolean dcqcn = plan.congestion() == Network.Congestion.DCQCN;
        return fabric.openNic(side.name(), dcqcn ? options.congestionControl(Dcqcn.defaults()) : options);
    }

    void take(Step.Outage outage) {
        String part = parts.get(outage.part() % parts.size());
        network.fail(part);
        network.restore(part, Duration.ofNanos(outage.micros() * 1000L));
    }

    void take(Step.Storm storm) {
        network.pauseStorm(storm.side().name(), true);
        network.pauseStorm(storm.side().name(), false, Duration.ofNanos(storm.micros() * 1000L));
    }

    /** On UC, so that a burst has an end whatever becomes of it. */
    void take(Step.Burst burst) {
        RxeDevice device = bystanders.computeIfAbsent(
                burst.bystander(),
                number -> fabric.openNic("C" + number, DeviceOptions.defaults().onWarning(warning -> {})));
        IpAddress target = network.topology().nic(burst.target().name()).address();
        AddressVector way = AddressVector.to(new Gid(target.high(), target.low()))
                .trafficClass(Network.trafficClass(burst.priority()));
        CompletionQueue cq = device.createCq(1);
        QueuePair qp = device.allocPd().createQp(QpInit.of(QpType.UC, cq, cq));
        qp.connect(new QpEndpoint(way, NO_SUCH_QP, 0, Mtu.MTU_4096));
        int length = burst.kibibytes() << 10;
        qp.postSend(SendWr.write(
                0,
                new RemoteAddress(0, 0),
                qp.pd().regMr(ByteBuffer.allocate(length)).sge(0, length)));
    }

    private Topology topology(World world) {
        Topology.Builder builder = Topology.builder();
        Cable uplink = Cable.gbit(plan.uplinkGigabits());
        for (int spine = 0; spine < plan.spines(); spine++) {
            builder.addSwitch("spine" + spine, options());
        }
        for (int rack = 0; rack < plan.racks(); rack++) {
            builder.addSwitch("rack" + rack, options());
            for (int spine = 0; spine < plan.spines(); spine++) {
                // Paths differ in length, so that packets overtake each other when routes change.
                builder.addLink("rack" + rack, "spine" + spine, uplink.delay(Duration.ofNanos(1000 + 9000L * spine)));
            }
            if (plan.spines() == 0 && rack > 0) {
                builder.addLink("rack" + (rack - 1), "rack" + rack, uplink);
            }
        }
        for (Side side : Side.values()) {
            Host host = world.host(side);
            builder.addNic(
                    side.name(),
                    "rack" + (side == Side.A ? 0 : plan.racks() - 1),
                    Cable.gbit(host.gigabits()).delay(Duration.ofNanos(host.delayMicros() * 1000L)),
                    address(world, side == Side.A ? 1 : 2));
        }
        for (int i = 0; i < Network.BYSTANDERS; i++) {
            builder.addNic("C" + i, "rack" + i % plan.racks(), Cable.gbit(100), address(world, 10 + i));
        }
        return builder.build();
    }

    private SwitchOptions options() {
        SwitchOptions options = SwitchOptions.defaults().buffer((long) plan.bufferKibibytes() << 10);
        options = plan.congestion() == Network.Congestion.UNMARKED ? options : options.ecn(1000, 20_000, 0.5);
        return switch (plan.pfc()) {
            case NONE -> options;
            case PRIORITY_3 -> options.pfcOn(3);
            case ALL -> options.pfc();
        };
    }

    private static IpAddress address(World world, int number) {
        return world.ipv6() ? new IpAddress(0x2001_0DB8_0000_0000L, number) : IpAddress.ipv4(10 << 24 | number);
    }
}
