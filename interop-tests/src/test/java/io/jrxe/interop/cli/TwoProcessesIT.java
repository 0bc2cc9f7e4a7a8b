package io.jrxe.interop.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.support.Command;
import io.jrxe.interop.support.Jrxe;
import io.jrxe.interop.support.Result;
import io.jrxe.interop.support.Running;
import io.jrxe.interop.support.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** pingpong and perf between two JVMs. */
class TwoProcessesIT {
    private record Ends(Result client, Result server) {}

    @ParameterizedTest
    @ValueSource(strings = {"write-bw", "read-bw"})
    void bandwidthTestsAreBatchedAndSendNothingTwice(String test) {
        Ends ends = run(
                Jrxe.command("perf", test, "--size", "64k", "--mtu", 4096, "--warmup", 1, "--seconds", 2, "--json"));
        assertThat(ends.client().out()).contains("\"size\":65536,\"mtu\":4096", "\"retransmits\":0,\"batched\":true");
    }

    @ParameterizedTest
    @ValueSource(strings = {"write-bw", "send-lat"})
    void timeout8WorksOnColdJvmsThatShareOneCore(String test) throws IOException {
        Matcher allowed =
                Pattern.compile("Cpus_allowed_list:\\s*(\\d+)").matcher(Files.readString(Path.of("/proc/self/status")));
        assertThat(allowed.find()).isTrue();
        Ends ends = run(Tools.require("taskset", "util-linux")
                .with(
                        "-c",
                        allowed.group(1),
                        Jrxe.command("perf", test, "--timeout", 8, "--warmup", 0, "--seconds", 1)));
        assertThat(ends.client().out()).contains("data checked");
    }

    @Test
    void pingpongSurvivesLossDuplicationAndReordering() {
        Ends ends = run(Jrxe.command("pingpong", "-c", "-n", 2000, "--json")
                .with("--fault", "drop rate=0.02", "--fault", "duplicate rate=0.02", "--fault", "reorder rate=0.02")
                .within(Duration.ofMinutes(4)));
        for (Result end : List.of(ends.client(), ends.server())) {
            assertThat(end.out())
                    .contains("\"iters\":2000", "\"checked\":true")
                    .containsPattern("\"retransmits\":\\d{3}");
        }
    }

    @Test
    void pingpongRunsOverIpv6() {
        assertThat(run(Jrxe.command("pingpong", "-c", "-n", 20), "[::1]")
                        .client()
                        .out())
                .contains("GID ::1", "20 iters");
    }

    private static Ends run(Command command) {
        return run(command, "127.0.0.1");
    }

    /** Both ends must succeed, and neither may warn. */
    private static Ends run(Command command, String host) {
        try (Running server = command.with("--bind", host + ":0", "-p", 0).start()) {
            String port = server.awaitLine("on TCP \\S+:(\\d+)").group(1);
            Result client =
                    command.with("--bind", host + ":0", "-p", port, host).run().assertSuccess();
            Ends ends = new Ends(client, server.awaitExit().assertSuccess());
            assertThat(client.err() + ends.server().err()).doesNotContainIgnoringCase("warning");
            return ends;
        }
    }
}
