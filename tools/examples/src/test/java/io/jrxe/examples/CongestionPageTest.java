package io.jrxe.examples;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.engine.DeviceOptions;
import io.jrxe.engine.InProcessFabric;
import io.jrxe.engine.RxeDevice;
import io.jrxe.engine.congestion.CongestionControl;
import io.jrxe.engine.congestion.RateControl;
import io.jrxe.engine.fault.FaultRule;
import io.jrxe.engine.topology.Cable;
import io.jrxe.engine.topology.SwitchOptions;
import io.jrxe.engine.topology.Topology;
import org.junit.jupiter.api.Test;

/** The example of docs/reference/congestion.md. */
class CongestionPageTest {
    @Test
    void oneMarkHalvesTheRate() {
        CongestionControl halving = lineRate -> new RateControl() {
            private long rate = lineRate;
            private long cutNanos;

            @Override
            public void onCnp(long nowNanos) {
                rate = bitsPerSecond(nowNanos) / 2;
                cutNanos = nowNanos;
            }

            @Override
            public long bitsPerSecond(long nowNanos) {
                return nowNanos - cutNanos < 1_000_000 ? rate : lineRate;
            }
        };
        DeviceOptions options = DeviceOptions.defaults().congestionControl(halving);

        try (InProcessFabric fabric = InProcessFabric.virtualTime()) {
            fabric.build(Topology.star(2, Cable.gbit(40), SwitchOptions.defaults()));
            RxeDevice server = fabric.openNic("h2", options);
            server.inject(FaultRule.parse("ecn dir=in count=1"));

            NetworkPageTest.writeOneMebibyte(fabric.openNic("h1", options), server);

            // At the line rate it takes 214 us.
            assertThat(fabric.now().toNanos()).isBetween(415_000L, 440_000L);
        }
    }
}
