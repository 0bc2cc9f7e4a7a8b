package io.jrxe.interop.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.support.Command;
import io.jrxe.interop.support.Result;
import io.jrxe.interop.support.Running;
import io.jrxe.interop.support.Tshark;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs that keep apart, talk over UDP, or share a device. */
class SeveralRunsIT {
    @RegisterExtension
    static final Sandbox SANDBOX = new Sandbox();

    private static final int RPING_PORT = 7174;
    private static final Command SERVER = Command.of("rping", "-s", "-V", "-a", "127.0.0.1");
    private static final Command CLIENT = Command.of("rping", "-c", "-V", "-v", "-C", 5, "-a", "127.0.0.1");
    private static final String AWAIT_SERVER =
            "until grep -qx 7174 /sys/class/infiniband/rxe0/ports/1/cm_listeners; do sleep 0.02; done; ";

    @AfterEach
    void nothingIsLeft() {
        assertThat(SANDBOX.leftovers()).allMatch(name -> name.startsWith("/tmp/xrc_domain"));
    }

    @Test
    void runsSideBySideTakeNoPortAndARefusedConnectionSuggestsSharing() {
        try (OpenRun first = new OpenRun(SANDBOX);
                OpenRun second = new OpenRun(SANDBOX);
                Running waiting = first.command(SERVER).start()) {
            first.awaitCmListener(waiting, RPING_PORT);

            assertThat(SANDBOX.command("ss", "-Hantu").output()).isEmpty();
            second.command(CLIENT).run().assertStatus(255);
            second.awaitNote("CM event REJECTED: .*the same --share NAME");
            second.playOverCm(RPING_PORT, SERVER, CLIENT);

            assertThat(first.counter("rcvd_pkts")).isZero();
            first.command(CLIENT).output();
            waiting.awaitExit().assertSuccess();
        }
    }

    @ParameterizedTest
    @CsvSource({"fault add drop, under the fault rule", "link down, its port was down"})
    void aFailureThatWasAskedForDoesNotSuggestSharing(String change, String cause) {
        String script = """
                rping -s & jrxe ctl wait listener 7174
                rping -c -a 127.0.0.1 & jrxe ctl wait packets 100
                jrxe ctl %s
                jrxe ctl wait qp ERR
                """.formatted(change);

        String notes = SANDBOX.run("--cm-timeout", "20ms", "sh", "-ec", script)
                .run()
                .assertSuccess()
                .err();

        assertThat(notes).containsPattern("RETRY_EXC_ERR.*" + cause).doesNotContain("--share NAME");
    }

    @Test
    void runsOnTwoAddressesTalkOverUdp() {
        try (OpenRun first = new OpenRun(SANDBOX, "--bind", "127.0.0.1");
                OpenRun second = new OpenRun(SANDBOX, "--bind", "127.0.0.2");
                Running server = first.command(SERVER).start()) {
            first.awaitCmListener(server, RPING_PORT);

            assertThat(second.command(CLIENT).output()).contains("rdma-ping-4:");

            server.awaitExit().assertSuccess();
            assertThat(first.counter("rcvd_pkts")).isGreaterThan(5 * 4);
            assertThat(SANDBOX.run("--bind", "127.0.0.2", "true")
                            .run()
                            .assertStatus(2)
                            .err())
                    .hasLineCount(1)
                    .contains("127.0.0.2", "4791");
        }
    }

    @Test
    void runsThatStartTogetherShareOneDevice() {
        try (Running server = SANDBOX.run("--share", "both", SERVER).start();
                Running client = SANDBOX.run("--share", "both", "sh", "-c", AWAIT_SERVER + CLIENT)
                        .start()) {
            assertThat(client.awaitExit().assertSuccess().out()).contains("rdma-ping-4:");
            assertThat(server.awaitExit().assertSuccess().err()).contains("1 process used rxe0: 1 QP,");
        }
    }

    @Test
    void aDaemonisedServerKeepsTheDeviceAndItsOptionsForLaterSteps() {
        SANDBOX.run("--share", "steps", "--pcap", "steps.pcap", "sh", "-c", SERVER + " > /dev/null 2>&1 &")
                .output();

        Result differing =
                SANDBOX.run("--share", "steps", "--profile", "linux", "true").run();
        String awaitServersEnd = "; while pgrep -x rping > /dev/null; do sleep 0.02; done";
        String pings = SANDBOX.run("--share", "steps", "sh", "-ec", AWAIT_SERVER + CLIENT + awaitServersEnd)
                .output();

        assertThat(differing.assertStatus(2).err()).hasLineCount(1).contains("started with --pcap=steps.pcap");
        assertThat(pings).contains("rdma-ping-4:");
        assertThat(Tshark.fields(SANDBOX.file("steps.pcap"), "infiniband.bth.opcode == 12", "frame.number"))
                .as("READ requests")
                .hasSizeGreaterThanOrEqualTo(5);
    }

    @Test
    void theDeathOfASharedDeviceEndsItsRunsAndFreesTheName() {
        try (Running run = SANDBOX.run("--share", "doomed", "sh", "-c", "pgrep -f [-]-host-share; exec sleep 1000")
                .start()) {
            String daemon = run.awaitLine("^\\d+$").group();

            SANDBOX.command("kill", "-s", "KILL", daemon).output();

            assertThat(run.awaitExit().assertStatus(1).err()).contains("the device's process ended during the run");
        }
        assertThat(SANDBOX.run("--share", "doomed", "ibv_devices").output()).contains("rxe0");
    }
}
