package io.jrxe.interop.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.support.Command;
import io.jrxe.interop.support.Result;
import io.jrxe.interop.support.Running;
import io.jrxe.interop.support.Tshark;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Control that needs a run of its own: the ways to reach it, a crash, and the flags that act over time. */
class ControlledRunsIT {
    @RegisterExtension
    static final Sandbox SANDBOX = new Sandbox();

    @BeforeAll
    static void build() {
        Puppet.compile(SANDBOX);
    }

    @Test
    void aCrashedHostSaysNoGoodbyeAndComesBack() {
        String script = """
                rping -s & server=$!
                jrxe ctl wait listener 7174
                rping -c -a 127.0.0.1 & client=$!
                sleep 1000 & other=$!
                jrxe ctl wait packets 30
                jrxe ctl host crash h1
                for process in $server $client $other; do wait $process || echo "ended with $?"; done
                jrxe ctl status
                jrxe ctl host restart h1
                rping -s -p 7175 &
                jrxe ctl wait listener 7175
                rping -c -a 127.0.0.1 -p 7175 -C 1
                wait
                jrxe --version
                """;
        String out = SANDBOX.run("--pcap", "crash.pcap", "sh", "-ec", script).output();

        assertThat(out)
                .startsWith("ended with 137\n".repeat(3) + "h1 (crashed)\n")
                .contains("port DOWN", "\njrxe 0.")
                .doesNotContain("rping");
        // The capture has what was sent into the dead link too, so a farewell may show once. None may be resent or
        // answered.
        assertThat(Tshark.fields(SANDBOX.file("crash.pcap"), "infiniband.mad.attributeid == 0x16", "frame.number"))
                .as("DREPs, which only the second connection may have")
                .hasSizeBetween(1, 2);
    }

    @Test
    void aSharedDeviceIsControlledFromOutside() {
        Command outside = SANDBOX.command("JAVA_HOME=/nowhere", "bin/jrxe", "ctl");
        try (Running early = SANDBOX.command(SANDBOX.jrxe("ctl", "--share=live", "wait", "qp", "RTS", "--timeout=120s"))
                        .start();
                Puppet puppet = new Puppet(SANDBOX.run("--share", "live", "puppet"));
                Running waiting =
                        outside.with("wait", "listener", 9, "--share=live").start()) {
            early.awaitExit().assertSuccess();
            outside.with("--share", "live", "link", "down").output();
            assertThat(puppet.nextEvent()).isEqualTo("PORT_ERR port");
            SANDBOX.command(SANDBOX.jar("ctl", "--share", "live", "link", "up")).output();
            assertThat(puppet.nextEvent()).isEqualTo("PORT_ACTIVE port");

            puppet.process.awaitExit();
            assertThat(waiting.awaitExit().assertStatus(1).err()).contains("the run ended before it had answered");
        }
        assertThat(SANDBOX.command(SANDBOX.jrxe("ctl", "--share", "live", "status"))
                        .run()
                        .assertStatus(2)
                        .err())
                .contains("you have no run with --share live");
        assertThat(SANDBOX.command(SANDBOX.jrxe("ctl", "status"))
                        .run()
                        .assertStatus(2)
                        .err())
                .contains("not inside a jrxe run");
    }

    @Test
    void aRulesTimeCountsFromTheProgramsStartHoweverSlowTheRunsOwn() {
        SANDBOX.shell("printf '#!/bin/sh\\nsleep 3; exec cc \"$@\"\\n' > slow-cc; chmod +x slow-cc")
                .output();
        String script = "date +%s%3N; until grep -q DOWN /sys/class/infiniband/rxe0/ports/1/state; do sleep 0.05; done;"
                + " date +%s%3N; jrxe ctl status";
        List<String> lines = SANDBOX.command(
                        "JRXE_CC=slow-cc", SANDBOX.jrxe("run", "--fault", "port-down at=2s", "sh", "-c", script))
                .output()
                .lines()
                .toList();

        assertThat(Long.parseLong(lines.get(1)) - Long.parseLong(lines.get(0))).isGreaterThan(1000);
        assertThat(lines).contains("Rule 1, 'port-down at=2s': active, has acted once");
    }

    @Test
    void thePortFollowsItsInterface() {
        try (OpenRun run = new OpenRun(SANDBOX, "--interface", Sandbox.INTERFACE);
                Puppet puppet = new Puppet(run.command("puppet"))) {
            // The far end takes the carrier with it.
            for (String end : List.of(Sandbox.INTERFACE, "far0")) {
                SANDBOX.asRoot("ip", "link", "set", end, "down").output();
                assertThat(puppet.nextEvent()).isEqualTo("PORT_ERR port");
                assertThat(run.command("sh", "-c", "bin/jrxe ctl link up; ibv_devinfo")
                                .output())
                        .contains("PORT_DOWN");
                SANDBOX.asRoot("ip", "link", "set", end, "up").output();
                assertThat(puppet.nextEvent()).isEqualTo("PORT_ACTIVE port");
            }
        }
    }

    @Test
    void theCmsTimersCanBeShortened() {
        String script = """
                rping -s &
                jrxe ctl wait listener 7174
                jrxe ctl fault add 'drop qp=1 nth=1'
                rule=$(jrxe ctl fault add 'drop opcode=WRITE_ONLY')
                rping -c -a 127.0.0.1 -C 1 &
                jrxe ctl wait qp ERR
                """;
        Result result = SANDBOX.run("--cm-timeout", "50ms", "--pcap", "short.pcap", "sh", "-ec", script)
                .run()
                .assertSuccess();

        assertThat(result.err()).contains("ending in a timeout of 67.109 ms");
        List<Tshark.Frame> requests = Tshark.fields(
                SANDBOX.file("short.pcap"),
                "infiniband.cm.req",
                "infiniband.cm.req.prim_localacktout",
                "infiniband.cm.req.localresptout",
                "frame.time_relative");
        assertThat(requests.get(0).number("infiniband.cm.req.prim_localacktout"))
                .isEqualTo(14);
        assertThat(requests.get(0).number("infiniband.cm.req.localresptout")).isEqualTo(17);
        assertThat(Double.parseDouble(requests.get(1).text("frame.time_relative")))
                .as("the resend of the REQ, which Linux's timers put off for 4.8 s")
                .isBetween(0.5, 4.0);
    }
}
