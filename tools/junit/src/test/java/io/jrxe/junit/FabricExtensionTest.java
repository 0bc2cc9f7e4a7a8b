package io.jrxe.junit;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.engine.Warning;
import io.jrxe.verbs.SendWr;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.opentest4j.TestAbortedException;

class FabricExtensionTest {
    @TempDir
    Path captures;

    static class Samples {
        @RdmaTest
        void fails(Host client, Host server) {
            client.inject("drop rate=0.3");
            Launch.write(client, server, 40_000);
            throw new IllegalStateException("the test's own failure");
        }

        @RdmaTest
        void failsBeforeClosing(Host client, Host server) {
            client.device().allocPd();
            client.inject("drop");
            throw new IllegalStateException("the test's own failure");
        }

        @RdmaTest
        void failsAmongThree(TestFabric fabric, Host client, Host server) {
            Launch.write(client, server, 11);
            Host third = fabric.newHost("third");
            client.connect(third);
            Launch.write(client, third, 22);
            throw new IllegalStateException("the test's own failure");
        }

        @RdmaTest
        void isAborted(Host client, Host server) {
            client.inject("drop nth=9");
            Launch.write(client, server, 8);
            Assumptions.abort("not here");
        }

        @RdmaTest
        void changesItsBuffer(Host client, Host server) {
            client.post(SendWr.write(1, server.remote(0), client.put(0, "old")));
            client.put(0, "new");
            client.assertCompletion().succeeded();
        }

        @RdmaTest
        @AllowMisuse(Warning.Kind.NEVER_CLOSED)
        void allowsAnotherKind(Host client, Host server) {
            changesItsBuffer(client, server);
        }

        @RdmaTest
        void injectsNothing(Host client, Host server) {
            client.inject("drop opcode=ACK");
            Launch.write(client, server, 8);
        }

        @RdmaTest
        void failsNoCall(Host client, Host server) {
            client.inject("fail call=destroy_qp errno=EIO");
        }

        @RdmaTest
        @WithFabric(faults = "drop")
        void sendsNothingToLose(Host client, Host server) {}

        @RdmaTest
        void leaksARegion(Host client, Host server) {
            client.pd().regMr(ByteBuffer.allocate(77));
        }

        @RdmaTest
        void leaksOnItsOwnDevice(TestFabric fabric) {
            fabric.openDevice("mine").createCq(5);
        }

        @RdmaTest
        void hasOneHost(Host client) {}

        @RdmaTest
        @WithFabric(faults = "stall")
        void stallsTheFabric(TestFabric fabric) {}

        @RdmaTest
        @WithFabric(faults = "drop rate=lots")
        void hasABadRule(TestFabric fabric) {}

        @RdmaTest
        void leavesWorkOnTheHosts(Host client, Host server) {
            server.postRecv(1, server.sge(0, 8));
            client.post(SendWr.send(1, client.sge(0, 8)));
            server.inject("remove");
        }
    }

    @AllowMisuse(Warning.Kind.SEND_BUFFER_CHANGED)
    @WithFabric(seed = 5)
    static class Allowing {
        @Nested
        class Inner {
            @Test
            @AllowMisuse(Warning.Kind.NEVER_CLOSED)
            void makesBothMistakes(TestFabric fabric, Host client, Host server) {
                new Samples().changesItsBuffer(client, server);
                client.device().allocPd();
                assertThat(fabric.warnings())
                        .extracting(Warning::kind)
                        .containsExactly(Warning.Kind.SEND_BUFFER_CHANGED);
                assertThat(fabric.seed()).isEqualTo(5);
            }
        }
    }

    @WithFabric
    static class Together {
        private static final CyclicBarrier ALL = new CyclicBarrier(4);

        @RepeatedTest(4)
        void failsInItsOwnWay(TestFabric fabric, Host client, Host server) throws Exception {
            ALL.await(1, TimeUnit.MINUTES);
            Launch.write(client, server, 8);
            ALL.await(1, TimeUnit.MINUTES);
            throw new IllegalStateException("seed " + fabric.seed() + ";");
        }
    }

    @Test
    void aFailureCarriesSeedLadderAndCapture() throws IOException {
        Launch.Outcome outcome = run("fails");
        Path file = captures.resolve("io.jrxe.junit.FabricExtensionTest.Samples.fails.pcap");
        assertThat(outcome.failure()).isInstanceOf(IllegalStateException.class).hasMessage("the test's own failure");
        assertThat(outcome.text())
                .containsPattern("time us  client +server")
                .contains("X lost", "completes: SUCCESS")
                .endsWith(file.toString());
        assertThat(Files.size(file)).isGreaterThan(40_000);
    }

    @Test
    void thePrintedSeedReplaysTheRun() throws IOException {
        Path file = captures.resolve("io.jrxe.junit.FabricExtensionTest.Samples.fails.pcap");
        String random = run("fails", "jrxe.seed", "random").text();
        byte[] capture = Files.readAllBytes(file);
        assertThat(run("fails").text()).isEqualTo(run("fails").text()).isNotEqualTo(random);
        String seed = Pattern.compile("-Djrxe.seed=(\\d+)")
                .matcher(random)
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
        assertThat(run("fails", "jrxe.seed", seed).text()).isEqualTo(random);
        assertThat(file).hasBinaryContent(capture);
        assertThat(run("fails", "jrxe.seed", "seven").text()).contains("jrxe.seed=seven is neither");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "changesItsBuffer|add @AllowMisuse(Warning.Kind.SEND_BUFFER_CHANGED)",
                "allowsAnotherKind|changed before its completion",
                "injectsNothing|1 would have with dir=in",
                "failsNoCall|RULE_NEVER_MATCHED",
                "sendsNothingToLose|RULE_NEVER_MATCHED",
                "leaksARegion|(77 B at 0x21000) from FabricExtensionTest.java:",
                "leaksOnItsOwnDevice|mine: never closed: a completion queue of 5",
                "hasOneHost|two Host parameters, not 1",
                "stallsTheFabric|acts on one device",
                "hasABadRule|rate=lots is not a probability"
            })
    void aMistakeFailsATestThatWouldPass(String sample, String words) {
        assertThat(run(sample).failure()).hasMessageContaining(words);
    }

    @Test
    void allowedKindsAddUpAndSettingsReachNestedClasses() {
        assertThat(Launch.run(captures, DiscoverySelectors.selectClass(Allowing.class)))
                .singleElement()
                .extracting(Launch.Outcome::failure)
                .isNull();
    }

    @Test
    void passedAndAbortedTestsLeaveNothing() {
        assertThat(run("leavesWorkOnTheHosts").failure()).isNull();
        assertThat(run("isAborted").failure())
                .isInstanceOf(TestAbortedException.class)
                .hasNoSuppressedExceptions();
        assertThat(captures).isEmptyDirectory();
    }

    @Test
    void aFailedTestHearsOfIdleRulesButNotOfLeaks() {
        assertThat(run("failsBeforeClosing").text())
                .contains("'drop' never acted", "no packet was sent")
                .doesNotContain("never closed");
    }

    @Test
    void theLadderShowsEveryDevice() {
        assertThat(run("failsAmongThree").text())
                .containsPattern("client +server +third")
                .containsPattern(" 11 B -+>\\| +\\|\n")
                .containsPattern(" 22 B -+>\\|\n")
                .contains("capture of 4 packets");
    }

    @Test
    void anUnwritableFolderDoesNotHideTheFailure() throws IOException {
        Path file = Files.createFile(captures.resolve("file"));
        assertThat(run("fails", "jrxe.captures", file.toString()).text())
                .startsWith("the test's own failure")
                .contains("X lost", "could not be saved");
    }

    @Test
    void parallelTestsShareNothing() {
        String parallel = "junit.jupiter.execution.parallel.";
        assertThat(Launch.run(
                        captures,
                        DiscoverySelectors.selectClass(Together.class),
                        parallel + "enabled",
                        "true",
                        parallel + "mode.default",
                        "concurrent",
                        parallel + "config.strategy",
                        "fixed",
                        parallel + "config.fixed.parallelism",
                        "6"))
                .hasSize(4)
                .allSatisfy(outcome -> assertThat(outcome.failure().getSuppressed()[0])
                        .hasMessageStartingWith(outcome.failure().getMessage())
                        .hasMessageContaining("capture of 2 packets"));
        assertThat(captures.toFile().list()).hasSize(4);
    }

    private Launch.Outcome run(String sample, String... settings) {
        List<Launch.Outcome> outcomes = Launch.method(captures, Samples.class, sample, settings);
        assertThat(outcomes).hasSize(1);
        return outcomes.get(0);
    }
}
