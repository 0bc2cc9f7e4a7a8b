package io.jrxe.properties.run;

import io.jrxe.engine.DeviceOptions;
import io.jrxe.engine.InProcessFabric;
import io.jrxe.engine.LinkOptions;
import io.jrxe.engine.Profile;
import io.jrxe.engine.RxeDevice;
import io.jrxe.properties.world.Host;
import io.jrxe.properties.world.Side;
import io.jrxe.properties.world.World;
import io.jrxe.verbs.Gid;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;

/** A world's two devices, on a fabric in virtual time. */
public final class Rig implements AutoCloseable {
    public final InProcessFabric fabric;
    private final Map<Side, RxeDevice> devices = new EnumMap<>(Side.class);

    public Rig(World world) {
        fabric = InProcessFabric.virtualTime(world.seed());
        for (Side side : Side.values()) {
            Host host = world.host(side);
            // Worlds make mistakes on purpose, so warnings are no news.
            DeviceOptions options = DeviceOptions.defaults()
                    .name(side.name())
                    .profile(host.linux() ? Profile.LINUX : Profile.STRICT)
                    .onWarning(warning -> {});
            LinkOptions link = LinkOptions.defaults()
                    .bitsPerSecond(host.gigabits() * 1_000_000_000L)
                    .delay(Duration.ofNanos(host.delayMicros() * 1000L));
            Gid ipv6 = new Gid(0x2001_0DB8_0000_0000L, side == Side.A ? 1 : 2);
            devices.put(side, fabric.openDevice(options, world.ipv6() ? link.address(ipv6.toInetAddress()) : link));
        }
    }

    public RxeDevice device(Side side) {
        return devices.get(side);
    }

    @Override
    public void close() {
        fabric.close();
    }
}
