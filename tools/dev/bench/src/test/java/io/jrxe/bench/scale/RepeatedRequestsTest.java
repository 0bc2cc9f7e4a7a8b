package io.jrxe.bench.scale;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RepeatedRequestsTest {
    @ParameterizedTest
    @EnumSource
    void theCheckPassesOnlyOnceTheDataHasMoved(RepeatedRequests.Kind kind) {
        try (TwoDevices devices = TwoDevices.on(TwoDevices.Network.IN_PROCESS)) {
            RepeatedRequests traffic = devices.traffic(kind, 5000);
            assertThatThrownBy(traffic::check).hasMessageContaining("wrong data");
            traffic.step();
            traffic.check();
        }
    }
}
