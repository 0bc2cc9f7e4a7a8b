package io.jrxe.interop.run;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.jrxe.interop.support.Command;
import io.jrxe.interop.support.Result;
import io.jrxe.interop.support.Running;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What each {@code jrxe ctl} does, as the stock libraries report it to a program. The tests share one run. */
class ControlIT {
    @RegisterExtension
    static final Sandbox SANDBOX = new Sandbox();

    private static final String DEVICE = "/sys/class/infiniband/rxe0/";
    private static final String PORT = DEVICE + "ports/1/";

    private static OpenRun run;

    @BeforeAll
    static void start() {
        Puppet.compile(SANDBOX);
        SANDBOX.command("cp", "puppet", "a-puppet-with-a-long-name").output();
        run = new OpenRun(SANDBOX);
    }

    @AfterAll
    static void finish() {
        run.close();
    }

    @Test
    void statusSaysWhatEachQpWaitsForAndSinceWhen() throws IOException {
        try (Puppet puppet = puppet()) {
            puppet.obey("create");
            assertThat(waits(puppet)).containsExactly("nothing", "nothing", "setup");

            long beforePost = System.nanoTime();
            puppet.obey("send");
            ctl("wait", "packets", 20, "--more").output();
            JsonNode sender = processOf(puppet).get("qps").get(0);
            assertThat(waits(puppet)).containsExactly("send", "peer", "setup");
            assertThat(sender.get("peer_qp").asInt()).isEqualTo(puppet.secondQp);
            assertThat(sender.get("sends").asInt()).isEqualTo(1);
            // Nine RNR waits of 640 us lie between twenty packets.
            assertThat(sender.get("waiting_ns").asLong()).isBetween(5_000_000L, System.nanoTime() - beforePost);

            puppet.obey("receive");
            puppet.obey("receive");
            puppet.obey("complete");
            assertThat(waits(puppet)).containsExactly("nothing", "message", "setup");

            run.command("kill", "-STOP", puppet.pid).output();
            ctl("qp", "error", "--qp", puppet.firstQp).output();
            String text = ctl("status", "--process", puppet.pid).output();
            run.command("kill", "-CONT", puppet.pid).output();
            assertThat(text)
                    .containsSubsequence(
                            "puppet[" + puppet.pid + "]",
                            "It is stopped",
                            "It has 1 completion that it has not polled",
                            "It has 1 asynchronous event that it has not read",
                            "QP " + puppet.firstQp + ", RC to QP " + puppet.secondQp + " at 127.0.0.1: ERR",
                            "It failed because of jrxe ctl qp error",
                            "0 sends and 1 receive posted",
                            "The peer's QP " + puppet.firstQp + " on rxe0 is in ERR");
        }
    }

    @Test
    void aRuleForOneProcessLeavesTheOthersAlone() {
        String id = ctl(
                        "fault",
                        "add",
                        "--process",
                        "./a-puppet-with-a-long-name",
                        "h1/rxe0",
                        "hold",
                        "opcode=WRITE_ONLY")
                .output()
                .strip();
        try (Puppet other = puppet();
                Puppet chosen = new Puppet(run.command("a-puppet-with-a-long-name"))) {
            chosen.obey("write");
            chosen.obey("write");
            ctl("wait", "fault", id, "--count", 2).output();
            other.obey("write");
            assertThat(other.obey("complete")).isEqualTo("success");
            assertThat(ctl("status").output())
                    .contains("awaits an acknowledgement with timeout 0", "has acted twice, keeps 2 packets");

            ctl("fault", "release", id, "--count", 1).output();
            assertThat(chosen.obey("complete")).isEqualTo("success");
            assertThat(ctl("status").output()).contains("keeps 1 packet");

            ctl("fault", "heal", id).output();
            assertThat(chosen.obey("complete")).isEqualTo("success");
            assertThat(ctl("fault", "heal", id).run().assertStatus(2).err()).contains("healed already");
        }
    }

    @Test
    void aLiveRuleRefusesTheVeryNextCallOfItsProcess() {
        try (Puppet other = puppet();
                Puppet chosen = puppet()) {
            chosen.obey("write");
            chosen.obey("complete");
            ctl("fault", "add", "--process", chosen.pid, "fail call=post_send errno=ENOMEM")
                    .output();
            ctl("fault", "add", "--process", chosen.pid, "fail call=reg_mr errno=EPERM")
                    .output();

            assertThat(List.of(other.obey("write"), other.obey("register"))).containsOnly("Success");
            assertThat(chosen.obey("write")).isEqualTo("Cannot allocate memory");
            assertThat(chosen.obey("register")).isEqualTo("Operation not permitted");

            ctl("fault", "heal", "all").output();
            assertThat(List.of(chosen.obey("write"), chosen.obey("register"))).containsOnly("Success");
            assertThat(chosen.obey("complete")).isEqualTo("success");
        }
    }

    @Test
    void aStallAndAQpErrorKeepToTheirProcess() throws IOException {
        try (Puppet other = puppet();
                Puppet chosen = puppet()) {
            String stall = ctl("fault", "add", "--process", chosen.pid, "stall")
                    .output()
                    .strip();
            chosen.obey("write");
            ctl("wait", "fault", stall).output();
            assertThat(processOf(chosen).at("/qps/0/explanation").asText()).endsWith("is stalled by a fault rule");

            ctl("fault", "add", "--process", chosen.pid, "qp-error").output();
            assertThat(waits(chosen)).containsExactly("recovery", "recovery");
            other.obey("write");
            assertThat(other.obey("complete")).isEqualTo("success");
            ctl("fault", "heal", "all").output();
        }
    }

    @Test
    void oneProcessLosesItsQps() throws IOException {
        try (Puppet other = puppet();
                Puppet chosen = puppet();
                Running waiting = ctl("wait", "qp", "err", "--count", 2).start()) {
            chosen.obey("receive");
            ctl("qp", "error", "--process", chosen.pid).output();

            assertThat(List.of(chosen.nextEvent(), chosen.nextEvent()))
                    .containsExactlyInAnyOrder("QP_FATAL first", "QP_FATAL second");
            assertThat(chosen.obey("complete")).isEqualTo("Work Request Flushed Error");
            assertThat(processOf(other).get("qps").findValuesAsText("state")).containsExactly("RTS", "RTS");
            waiting.awaitExit().assertSuccess();
            ctl("qp", "error", "--process", chosen.pid).run().assertStatus(1);
        }
    }

    @Test
    void aPulledCableShowsInEventsSysfsAndPackets() {
        try (Puppet puppet = puppet()) {
            long dropped = run.counter("drop_port_down");
            ctl("link", "down").output();
            assertThat(puppet.nextEvent()).isEqualTo("PORT_ERR port");
            assertThat(run.command("ibv_devinfo").output()).contains("PORT_DOWN");
            assertThat(run.command("cat", PORT + "state").output()).isEqualTo("1: DOWN\n");
            puppet.obey("write");
            assertThat(run.counter("drop_port_down")).isEqualTo(dropped + 1);

            ctl("link", "up", "h1/rxe0").output();
            assertThat(puppet.nextEvent()).isEqualTo("PORT_ACTIVE port");
        }
    }

    @Test
    void everyAsynchronousEventArrivesWithItsSubject() {
        Map<String, String> types = Map.of(
                "cq", "CQ_ERR",
                "second",
                        "QP_FATAL QP_REQ_ERR QP_ACCESS_ERR COMM_EST SQ_DRAINED PATH_MIG PATH_MIG_ERR QP_LAST_WQE_REACHED",
                "srq", "SRQ_ERR SRQ_LIMIT_REACHED",
                "port", "PORT_ACTIVE PORT_ERR LID_CHANGE PKEY_CHANGE SM_CHANGE CLIENT_REREGISTER GID_CHANGE",
                "device", "DEVICE_FATAL");
        try (Puppet puppet = puppet()) {
            types.forEach((subject, names) -> {
                for (String type : names.split(" ", -1)) {
                    List<Object> only = subject.equals("second") ? List.of("--qp", puppet.secondQp) : List.of();
                    ctl("event", "IBV_EVENT_" + type, only).output();
                    assertThat(puppet.nextEvent()).isEqualTo(type + " " + subject);
                }
            });
            puppet.obey("write");
            assertThat(puppet.obey("complete")).as("nothing else has changed").isEqualTo("success");
        }
    }

    @Test
    void cmEventsArriveWithTheirStatus() {
        try (Puppet puppet = puppet()) {
            puppet.process.send("listen");
            assertThat(puppet.nextCmEvent()).isEqualTo("MULTICAST_JOIN 0 member");
            for (String expected : List.of(
                    "ADDR_RESOLVED 0",
                    "ADDR_ERROR -110",
                    "ROUTE_ERROR -110",
                    "CONNECT_ERROR -110",
                    "UNREACHABLE -110",
                    "REJECTED 28",
                    "ESTABLISHED 0",
                    "DISCONNECTED 0",
                    "MULTICAST_ERROR -110",
                    "TIMEWAIT_EXIT 0")) {
                ctl("event", expected.split(" ", -1)[0]).output();
                assertThat(puppet.nextCmEvent()).isEqualTo(expected + " member");
            }
            ctl("event", "addr-change", "--port", 7000, "--status", -5).output();
            assertThat(puppet.nextCmEvent()).isEqualTo("ADDR_CHANGE -5 listener");
            ctl("event", "RDMA_CM_EVENT_DEVICE_REMOVAL").output();
            assertThat(List.of(puppet.nextCmEvent(), puppet.nextCmEvent()))
                    .containsExactly("DEVICE_REMOVAL 0 listener", "DEVICE_REMOVAL 0 member");
        }
    }

    @Test
    void aListenerAnswersAtANewGidAndARemovedOneGetsNoPackets() {
        try (Puppet puppet = puppet();
                Running server = run.command("rping", "-s").start()) {
            ctl("wait", "listener", 7174).output();
            ctl("gid", "set", 5, "198.51.100.7").output();
            assertThat(puppet.nextEvent()).isEqualTo("GID_CHANGE port");
            assertThat(run.command("ibv_devinfo", "-v").output()).containsPattern("GID\\[  5]:\\s+::ffff:198.51.100.7");
            run.command("rping", "-c", "-a", "198.51.100.7", "-C", 2, "-V").output();
            server.awaitExit().assertSuccess();
            ctl("gid", "remove", 5).output();

            long lost = run.counter("drop_no_route");
            ctl("gid", "remove", 1).output();
            try {
                assertThat(run.command("ibv_devinfo", "-v").output())
                        .contains("GID[  2]")
                        .doesNotContain("GID[  1]");
                run.command("cat", PORT + "gid_attrs/types/1").run().assertStatus(1);
                puppet.obey("write");
                assertThat(run.counter("drop_no_route")).isEqualTo(lost + 1);
            } finally {
                ctl("gid", "set", 1, "127.0.0.1").output();
            }
        }
    }

    @Test
    void waitingForATcpServerLeavesItsOneAcceptUnused() {
        try (Running waiting = ctl("wait", "listener", "--tcp", 18515).start();
                Running server =
                        run.command("ibv_rc_pingpong", "-g", 1, "-n", 2, "-e").start()) {
            waiting.awaitExit().assertSuccess();
            run.command("ibv_rc_pingpong", "-g", 1, "-n", 2, "-e", "127.0.0.1").output();
            server.awaitExit().assertSuccess();
        }
    }

    @Test
    void sysfsTakesNoWrite() {
        for (String file :
                List.of(DEVICE + "node_desc", DEVICE + "uevent", PORT + "hw_counters/lifespan", PORT + "state")) {
            String before = run.command("cat", file).output();
            assertThat(run.command("sh", "-c", "echo 7 > " + file).run().err()).contains("Permission denied");
            assertThat(run.command("sh", "-c", "echo 7 | tee -a " + file).run().err())
                    .contains("Permission denied");
            assertThat(run.command("cat", file).output()).isEqualTo(before);
        }
    }

    @Test
    void eachMistakeGetsOneLineThatNamesIt() {
        Map<String, String> usage = Map.ofEntries(
                Map.entry("fault", "name one of add, heal, release"),
                Map.entry("fault add dorp rate=1%", "'dorp' is no action"),
                Map.entry("fault add delay by = 3", "by=3"),
                Map.entry("fault add h9 drop", "there is no host 'h9'"),
                Map.entry("fault add --process 1 port-down", "acts on a whole device"),
                Map.entry("fault heal 999", "there is no rule 999"),
                Map.entry("link down h1/rxe7", "h1 has no device 'rxe7'"),
                Map.entry("switch fail s1", "only a run with --lab or --hosts"),
                Map.entry("event NOTHING", "PATH_MIG_ERR"),
                Map.entry("event CONNECT_REQUEST", "only a real rdma_connect"),
                Map.entry("event PORT_ERR --qp 17", "not about a QP"),
                Map.entry("gid set 16 10.0.0.1", "entries 0 to 15"),
                Map.entry("gid set 3 224.0.0.1", "cannot be a device's address"),
                Map.entry("gid set 3 \033[2J", "'\\u001b[2J'"),
                Map.entry("wait listener 70000", "outside 1..65535"),
                Map.entry("status --process " + "x".repeat(70_000), "must fit in 65536 bytes"));
        usage.forEach((words, cause) -> assertThat(
                        ctl(List.of(words.split(" ", -1))).run().assertStatus(2).err())
                .startsWith("jrxe ctl")
                .contains(cause)
                .hasLineCount(1));
        assertThat(ctl("wait", "listener", 9, "--timeout", "20ms")
                        .run()
                        .assertStatus(1)
                        .err())
                .isEqualTo("jrxe ctl wait listener: gave up after 20 ms, with 0 of 1 listeners on CM port 9\n");
        assertThat(ctl("event", "SRQ_ERR", "--process", "nobody")
                        .run()
                        .assertStatus(1)
                        .err())
                .contains("there is no SRQ of process nobody");
    }

    @Test
    void noOtherUserMayControlTheRunNotEvenRoot() {
        Result refused = SANDBOX.asRoot(run.directory().resolve("bin/jrxe"), "ctl", "link", "down")
                .run();

        assertThat(refused.assertStatus(2).err()).contains("only the user who started the run may control it");
        assertThat(ctl("status").output()).contains("port ACTIVE");
    }

    /** The best of many, as other work on the machine can only add to it. */
    @Test
    void theShellFormAnswersWithinFiftyMilliseconds() {
        String script = "for i in $(seq 40); do a=$EPOCHREALTIME; \"$0\" ctl status >/dev/null || exit;"
                + " echo $(( ${EPOCHREALTIME/./} - ${a/./} )); done | sort -n | head -n 1";
        try (Puppet puppet = puppet()) {
            puppet.obey("receive");
            String micros = run.command("bash", "-c", script, run.directory().resolve("bin/jrxe"))
                    .output();
            assertThat(Long.parseLong(micros.strip())).isLessThan(50_000);
        }
    }

    /** Under a shell, as nsenter stops for good when its own child stops. */
    private static Puppet puppet() {
        return new Puppet(run.command("sh", "-c", "puppet; exit"));
    }

    /** Through the launcher, which has no Java here. */
    private static Command ctl(Object... words) {
        return run.command("JAVA_HOME=/nowhere", "bin/jrxe", "ctl").with(words);
    }

    private static JsonNode processOf(Puppet puppet) throws IOException {
        return new ObjectMapper()
                .readTree(ctl("status", "--json", "--process", puppet.pid).output())
                .at("/hosts/0/processes/0");
    }

    private static List<String> waits(Puppet puppet) throws IOException {
        return processOf(puppet).get("qps").findValuesAsText("waits_for");
    }
}
