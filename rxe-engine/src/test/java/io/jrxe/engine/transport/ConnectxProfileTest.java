package io.jrxe.engine.transport;

import static io.jrxe.engine.kit.Refusals.assertRefused;
import static io.jrxe.verbs.QpChange.settings;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.jrxe.engine.DeviceOptions;
import io.jrxe.engine.InProcessFabric;
import io.jrxe.engine.Profile;
import io.jrxe.engine.fault.FaultRule;
import io.jrxe.engine.fault.InjectedFault;
import io.jrxe.engine.kit.End;
import io.jrxe.engine.kit.Pair;
import io.jrxe.engine.kit.Setup;
import io.jrxe.engine.topology.Cable;
import io.jrxe.engine.topology.SwitchOptions;
import io.jrxe.engine.topology.SwitchedNetwork;
import io.jrxe.engine.topology.Topology;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.QpEndpoint;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.WcStatus;
import io.jrxe.verbs.WorkCompletion;
import io.jrxe.wire.IpAddress;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The expected figures are those that unionxic/rdma-fault-characterization measured on ConnectX-5 and ConnectX-6. */
class ConnectxProfileTest {
    private static final Setup CONNECTX = Setup.STRICT.profile(Profile.CONNECTX);

    @ParameterizedTest
    @CsvSource({
        "CONNECTX, 2048, 4096, 2048",
        "CONNECTX, 2560, 4096, 2048",
        "CONNECTX,   32,   64,    0",
        "CONNECTX,    1,   64,    0",
        "STRICT,   2048, 4096,    0",
        "LINUX,    2048, 4096,    0"
    })
    void aWritePastTheEndOfItsRegionLeavesThePacketsThatFit(Profile profile, int room, int length, int stored) {
        Pair pair = Pair.connected(Setup.STRICT.profile(profile));
        int start = End.MEMORY_BYTES - room;

        pair.run(SendWr.write(1, pair.b.region.remote().plus(start), pair.a.region.sge(0, length)));

        WorkCompletion refusal = pair.a.completions().get(0);
        assertThat(refusal.status()).isEqualTo(WcStatus.REM_ACCESS_ERR);
        assertThat(refusal.toString().contains("its first " + stored + " B were stored"))
                .isEqualTo(stored > 0);
        assertThat(pair.b.bytes(start, stored)).isEqualTo(pair.a.bytes(0, stored));
        assertThat(pair.b.isUntouchedFrom(start + stored)).isTrue();
    }

    @Test
    void aWriteThatBeginsBeforeItsRegionStoresNothing() {
        Pair pair = Pair.connected(CONNECTX);

        pair.run(SendWr.write(1, pair.b.region.remote().plus(-1024), pair.a.region.sge(0, 4096)));

        assertThat(pair.a.outcomes()).containsExactly("1 REM_ACCESS_ERR");
        assertThat(pair.b.isUntouchedFrom(0)).isTrue();
    }

    /** The medians of the tables A1 and A2 in harness/ack_timeout/NOTES.md, with the range of their transmissions. */
    @ParameterizedTest(name = "timeout {0}, retry_cnt {1}")
    @CsvSource({
        "14, 7,  3661.8, 10, 13",
        "16, 7,  3661.8, 10, 13",
        "17, 7,  7151.7, 11, 13",
        "18, 7, 14667.8, 12, 15",
        "19, 7, 29700.8, 13, 15",
        "20, 7, 59766.3, 16, 17",
        "14, 1,   440.6,  4,  7",
        "14, 2,   977.6,  5,  7",
        "14, 4,  2051.4,  7, 10",
        "14, 6,  3124.8, 10, 11"
    })
    void aSilentPeerIsNoticedWhenTheAdapterNoticesIt(int timeout, int retries, double millis, int least, int most) {
        Pair pair = Pair.connected(CONNECTX, settings().timeout(timeout).retryCount(retries), settings());
        pair.b.device.inject(FaultRule.partition());

        pair.a.post(pair.a.write(1, 64));
        pair.fabric.runUntilIdle(Duration.ofMinutes(2));

        assertThat(pair.a.outcomes()).containsExactly("1 RETRY_EXC_ERR");
        assertThat(pair.a.trace.get(pair.a.trace.size() - 1).timeNanos() / 1e6).isCloseTo(millis, within(2.0));
        assertThat(pair.a.sent.views().size()).isBetween(least, most);
        assertThat(pair.a.counter(Counter.LOCAL_ACK_TIMEOUT_ERR)).isEqualTo(retries - 1);
    }

    @Test
    void progressStartsTheScheduleAnew() {
        Pair pair = Pair.connected(CONNECTX, settings().timeout(14).retryCount(1), settings());

        for (int wrId = 1; wrId <= 3; wrId++) {
            InjectedFault outage = pair.b.device.inject(FaultRule.partition());
            pair.a.post(pair.a.write(wrId, 64));
            pair.fabric.runUntilIdle(Duration.ofMillis(200));
            outage.close();
            pair.run();
        }

        assertThat(pair.a.outcomes()).containsExactly("1 SUCCESS", "2 SUCCESS", "3 SUCCESS");
    }

    @Test
    void theStepToRtrFailsForAnAddressThatNobodyHasAndChangesNothing() {
        Pair pair = new Pair(CONNECTX);

        assertRefused(() -> pair.a.qp.connect(at(IpAddress.ipv4(0xC000_0209))), Errno.ETIMEDOUT, "192.0.2.9");

        assertThat(pair.a.qp.state()).isEqualTo(QpState.RESET);
    }

    @Test
    void theStepToRtrFailsAcrossRailsAndBehindAPulledCable() {
        Topology rails = Topology.builder()
                .addSwitch("s1", SwitchOptions.defaults())
                .addSwitch("s2", SwitchOptions.defaults())
                .addNic("a", "s1", Cable.gbit(100))
                .addNic("b", "s1", Cable.gbit(100))
                .addNic("b", "s2", Cable.gbit(100))
                .build();
        InProcessFabric fabric = InProcessFabric.virtualTime();
        SwitchedNetwork network = fabric.build(rails);
        Device device = fabric.openNic("a", DeviceOptions.defaults().profile(Profile.CONNECTX));
        QueuePair qp = device.allocPd().createQp(QpInit.rc(device.createCq(1024)));
        QpEndpoint sameRail = at(rails.nic("b/rxe0").address());

        assertRefused(() -> qp.connect(at(rails.nic("b/rxe1").address())), Errno.ETIMEDOUT, "no link leads there");
        network.fail("b/rxe0");
        assertRefused(() -> qp.connect(sameRail), Errno.ETIMEDOUT);
        network.restore("b/rxe0");
        qp.connect(sameRail);

        assertThat(qp.state()).isEqualTo(QpState.RTS);
    }

    private static QpEndpoint at(IpAddress address) {
        return new QpEndpoint(AddressVector.to(new Gid(address.high(), address.low())), 99, 0, Mtu.MTU_1024);
    }
}
