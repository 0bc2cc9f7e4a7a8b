package io.jrxe.junit;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.SendWr;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.junit.platform.engine.discovery.DiscoverySelectors;

class LossSweepTest {
    private static final AtomicInteger RUNS = new AtomicInteger();

    @TempDir
    Path captures;

    static class Samples {
        @EachPacketLoss
        void recovers(TestFabric fabric, Host client, Host server) {
            client.connect(server, QpChange.settings().pathMtu(Mtu.MTU_256).sqPsn(0));
            Launch.write(client, server, 600);
            fabric.assertPackets().lost().hasCount(RUNS.getAndIncrement() == 0 ? 0 : 1);
        }

        /** It takes the server's receive as proof that the client's send has completed. */
        @EachPacketLoss
        void reusesItsBufferEarly(Host client, Host server) {
            server.postRecv(1, server.sge(0, 8));
            client.post(SendWr.send(1, client.put(0, "old")));
            server.assertCompletion().succeeded();
            client.cq().cursor().next(Duration.ofMillis(1));
            client.put(0, "new");
            client.cq().cursor().next(Duration.ofSeconds(1));
        }

        @EachPacketLoss
        @WithFabric(faults = "duplicate rate=0.5", seed = 1)
        void hasRandomFaults(TestFabric fabric, Host client, Host server) {
            fabric.inject("reorder rate=0.3");
            Launch.write(client, server, 40_000);
        }

        @EachPacketLoss
        void differsEachTime(Host client, Host server) {
            Launch.write(client, server, RUNS.incrementAndGet());
        }

        @EachPacketLoss
        void leaks(Host client, Host server) {
            Launch.write(client, server, 8);
            client.device().allocPd();
        }

        @EachPacketLoss
        void sendsNothing(TestFabric fabric) {}

        @EachPacketLoss(maxPackets = 1)
        void sendsTooMuch(Host client, Host server) {
            Launch.write(client, server, 8);
        }

        @EachPacketLoss
        @WithFabric(wallClock = true)
        void usesRealTime(TestFabric fabric) {}
    }

    @BeforeEach
    void reset() {
        RUNS.set(0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"false", "true"})
    void eachPacketIsLostOnceUnderItsName(String parallel) {
        assertThat(Launch.method(
                        captures,
                        Samples.class,
                        "recovers",
                        "junit.jupiter.execution.parallel.enabled",
                        parallel,
                        "junit.jupiter.execution.parallel.mode.default",
                        "concurrent"))
                .allMatch(outcome -> outcome.failure() == null)
                .extracting(Launch.Outcome::name)
                .containsExactly(
                        "no loss",
                        "loses packet 1: client WRITE_FIRST psn=0 256 B",
                        "loses packet 2: client WRITE_MIDDLE psn=1 256 B",
                        "loses packet 3: client WRITE_LAST psn=2 88 B",
                        "loses packet 4: server ACK psn=2");
    }

    @Test
    void findsTheOneLossThatShowsABug() {
        List<Launch.Outcome> outcomes = Launch.method(captures, Samples.class, "reusesItsBufferEarly");
        assertThat(outcomes)
                .hasSize(3)
                .filteredOn(outcome -> outcome.failure() != null)
                .singleElement()
                .satisfies(outcome -> {
                    assertThat(outcome.name()).startsWith("loses packet 2: server ACK");
                    assertThat(outcome.text())
                            .contains("SEND_BUFFER_CHANGED", "lost X")
                            .endsWith("reusesItsBufferEarly-3.pcap");
                });
    }

    @Test
    void oneInvocationCanBeRunAlone() {
        String id = "[engine:junit-jupiter]/[class:" + Samples.class.getName()
                + "]/[test-template:reusesItsBufferEarly(io.jrxe.junit.Host, io.jrxe.junit.Host)]/[test-template-invocation:#3]";
        assertThat(Launch.run(captures, DiscoverySelectors.selectUniqueId(id)))
                .singleElement()
                .extracting(Launch.Outcome::text)
                .isEqualTo(Launch.method(captures, Samples.class, "reusesItsBufferEarly")
                        .get(2)
                        .text());
    }

    @Test
    void seededFaultsRepeatInEveryRun() {
        assertThat(Launch.method(captures, Samples.class, "hasRandomFaults"))
                .hasSizeGreaterThan(11)
                .allMatch(outcome -> outcome.failure() == null);
    }

    @Test
    void aTestThatDoesNotRepeatItselfIsToldSo() {
        assertThat(Launch.method(captures, Samples.class, "differsEachTime")
                        .get(1)
                        .text())
                .containsPattern("does not repeat itself: .* 2 B, and in the first run .* 1 B");
    }

    @ParameterizedTest
    @CsvSource({
        "leaks, never closed",
        "sendsNothing, none to lose",
        "sendsTooMuch, the test sent 2 packets",
        "usesRealTime, neither wallClock"
    })
    void aBadFirstRunIsTheOnlyOne(String sample, String words) {
        assertThat(Launch.method(captures, Samples.class, sample))
                .singleElement()
                .satisfies(outcome -> assertThat(outcome.text()).contains(words));
    }
}
