package io.jrxe.interop.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.support.Result;
import io.jrxe.interop.support.Tools;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What other people's builds and test scripts do. The sandbox's /dev/shm has 64 KiB throughout. */
class OrdinaryCiIT {
    @RegisterExtension
    static final Sandbox SANDBOX = new Sandbox();

    @BeforeAll
    static void build() {
        SANDBOX.compile("transfer", "transfer", "-libverbs");
    }

    @Test
    void anAsanBinaryAndAnotherPreloadWorkUnderALongTmpdir() {
        SANDBOX.compile("transfer", "transfer-asan", "-fsanitize=address,undefined", "-libverbs");
        SANDBOX.compile("preloaded", "preloaded.so", "-shared", "-fPIC");
        String temporary = SANDBOX.file("a folder: " + "long".repeat(50)).toString();
        SANDBOX.command("mkdir", temporary).output();

        Result result = SANDBOX.command(
                        "TMPDIR=" + temporary,
                        "LD_PRELOAD=" + SANDBOX.file("preloaded.so"),
                        "ASAN_OPTIONS=exitcode=9",
                        SANDBOX.jrxe("run", "sh", "-ec", "transfer-asan 1; echo \"$ASAN_OPTIONS $TMPDIR\""))
                .run()
                .assertSuccess();

        assertThat(result.out())
                .contains("saw /dev/infiniband/uverbs0", "moved and checked", "exitcode=9 " + temporary);
        assertThat(result.err()).matches("jrxe run: 2 processes used rxe0: 8 QPs, \\d+ packets sent, \\d+ received\n");
        assertThat(SANDBOX.command("ls", "-A", temporary).output()).isEmpty();
        assertThat(SANDBOX.leftovers()).isEmpty();
    }

    @Test
    void onlyAThreadThatSpinsGivesWayAndItNapsOnlyOnASmallMachine() {
        SANDBOX.compile("spinner", "spinner", "-rdynamic", "-libverbs");

        assertThat(SANDBOX.command("JAVA_TOOL_OPTIONS=-XX:ActiveProcessorCount=3", SANDBOX.jrxe("run", "spinner"))
                        .output())
                .isEqualTo("spinning: yields naps\nspinning on an extended queue: yields naps\nworking:\n");
        assertThat(SANDBOX.command("JRXE_CORES=4", SANDBOX.jrxe("run", "spinner"))
                        .output())
                .isEqualTo("spinning: yields\nspinning on an extended queue: yields\nworking:\n");
    }

    @Test
    void scriptsFindTheDeviceAndItsAddressAndRuntimesLoadTheLibraryLate() throws IOException {
        SANDBOX.install("late.py");
        SANDBOX.compile("discover", "discover");
        SANDBOX.compile("late", "late.so", "-shared", "-fPIC", "-libverbs");
        Files.writeString(SANDBOX.file("Late.java"), """
                class Late {
                    static native int countQueuePairs();

                    public static void main(String[] arguments) {
                        System.load(arguments[0]);
                        System.out.println(countQueuePairs() + " QP");
                    }
                }
                """);
        String script = """
                ls /sys/class/infiniband /sys/class/infiniband/*/device/net
                test -c /dev/infiniband/uverbs0
                cd /sys/class/infiniband/rxe0
                cat parent ports/1/state
                read -r name < /sys/class/infiniband/rxe0/ports/1/gid_attrs/ndevs/0
                ip -4 -o address show "$name" | awk '{print $4}'
                find /sys/class/infiniband/*/ -name link_layer -exec cat {} +
                """;

        try (OpenRun run = new OpenRun(SANDBOX, "--interface", Sandbox.INTERFACE)) {
            assertThat(run.command("sh", "-ec", script).output().lines())
                    .containsSubsequence("rxe0", "net0", "net0", "4: ACTIVE", "192.0.2.1/24", "Ethernet");
            assertThat(run.command("discover").output()).isEqualTo("/sys/class/infiniband/rxe0/ports/1\n");
            assertThat(run.command("late.py").output().lines())
                    .containsExactly("['rxe0']", "['0000:0000:0000:0000:0000:ffff:c000:0201']", "True True", "a PD");
            assertThat(run.command(Tools.java(), "-XX:-UsePerfData", "-XX:TieredStopAtLevel=1", "Late.java")
                            .with(SANDBOX.file("late.so"))
                            .output())
                    .isEqualTo("1 QP\n");
            assertThat(run.command("env", "-u", "JRXE_RUN", "transfer", 1).output())
                    .as("under a test runner that passes on LD_PRELOAD alone")
                    .contains("moved and checked");
        }
    }

    @Test
    void aServerThatDaemonisesServesAndIsEndedWithTheRun() {
        String script = """
                setsid -f rping -s -P -a 127.0.0.1 < /dev/null > /dev/null 2>&1
                setsid -f sh -c 'trap "" TERM; echo > deaf; exec sleep 1000' < /dev/null > /dev/null 2>&1
                until test -e deaf && grep -qx 7174 /sys/class/infiniband/rxe0/ports/1/cm_listeners; do sleep 0.01; done
                rping -c -a 127.0.0.1 -C 3 -V
                """;

        Result result = SANDBOX.run("--require-traffic", "sh", "-ec", script).run();

        assertThat(result.assertSuccess().err())
                .contains("ended 2 processes that the program left running", "rping[", "sleep[");
        assertThat(SANDBOX.leftovers()).isEmpty();
    }

    @Test
    void withoutACompilerItSaysWhatToInstall() {
        Result result = SANDBOX.command("PATH=/nowhere", SANDBOX.jar("run", "/bin/true"))
                .run();

        assertThat(result.assertStatus(2).err()).hasLineCount(1).contains("C compiler", "apt install gcc libc6-dev");
        assertThat(SANDBOX.leftovers()).isEmpty();
    }

    @Test
    void aStaticProgramGetsAWarningAndCannotPassByMissingTheDevice() {
        SANDBOX.shell("echo 'int main(void) { return 0; }' | cc -static -x c -o static -")
                .output();

        Result result = SANDBOX.run("--require-traffic", "./static").run();

        assertThat(result.assertStatus(1).err())
                .contains("warning: ./static is statically linked", "0 processes used rxe0", "it never opened rxe0");
    }

    @Test
    void aSetuidProgramGetsAWarning() {
        SANDBOX.shell("cp /bin/true setuid; chmod u+s setuid").output();

        assertThat(SANDBOX.run("./setuid").run().assertSuccess().err()).contains("warning: ./setuid is setuid");
    }
}
