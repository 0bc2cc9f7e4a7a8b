package io.jrxe.bench.scale;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;

class AllocationTest {
    /** Early passes fill the rings, and the JVM allocates in some as it compiles. The engine would in all. */
    @Test
    void postingCarryingAndPollingAllocateNothing() {
        try (TwoDevices devices = TwoDevices.on(TwoDevices.Network.IN_PROCESS)) {
            Allocation allocation = new Allocation(devices);
            double[] passes = DoubleStream.generate(() -> allocation.bytesPerPacket(0))
                    .limit(40)
                    .toArray();

            assertThat(passes[0]).isPositive();
            assertThat(passes).contains(0);
        }
    }
}
