package io.jrxe.interop.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.support.Command;
import io.jrxe.interop.support.Result;
import io.jrxe.interop.support.Running;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A run as a process: streams, arguments, signals and status. No way of ending may leave anything behind. */
class ProcessIT {
    @RegisterExtension
    static final Sandbox SANDBOX = new Sandbox();

    @AfterEach
    void nothingIsLeft() {
        assertThat(SANDBOX.leftovers()).isEmpty();
    }

    @Test
    void streamsAndStatusAreTheProgramsOwn() {
        String script = "read -r line; echo \"out $line\"; echo err >&2; grep SigBlk /proc/self/status; exit 42";
        try (Running run = SANDBOX.run("--", "bash", "-c", script).start()) {
            run.send("in");

            Result result = run.awaitExit().assertStatus(42);

            assertThat(result.out()).isEqualTo("out in\nSigBlk:\t0000000000000000\n");
            assertThat(result.err())
                    .isEqualTo("err\njrxe run: 0 processes used rxe0: 0 QPs, 0 packets sent, 0 received\n");
        }
    }

    @Test
    void argumentsKeepTheirBytesWithoutALocale() {
        String script = """
                word=$(printf 'caf\\303\\251') && mkdir "$word" && cd "$word" && cp /usr/bin/printf "$word"
                PATH=$PWD:$PATH exec "$@" "./$word" '[%s]' "$word" "it's" '100%\\n $HOME' '' @../lib/launch.sh -- --help
                """;

        String out = SANDBOX.shell(script).with("sh", SANDBOX.jrxe("run")).output();

        assertThat(out).isEqualTo("[caf\u00e9][it's][100%\\n $HOME][][@../lib/launch.sh][--][--help]");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void signalsReachTheProgramAndOneThatEndsItShowsInTheStatus(boolean throughLauncher) {
        String script = """
                import os, signal
                names = [signal.SIGINT, signal.SIGHUP, signal.SIGUSR1, signal.SIGTERM]
                signal.pthread_sigmask(signal.SIG_BLOCK, names)
                print("ready", flush=True)
                for _ in names:
                    print("got", signal.sigwait(names).name, flush=True)
                os.kill(os.getpid(), signal.SIGKILL)
                """;
        // The tests may have been started in the background or under nohup, and an ignored signal stays ignored.
        Command jrxe = throughLauncher ? SANDBOX.jrxe() : SANDBOX.jar();
        try (Running run = SANDBOX.shell("setsid env --default-signal \"$@\" & echo started $!; wait $!")
                .with("sh", jrxe, "run", "python3", "-c", script)
                .start()) {
            String started = run.awaitLine("started (\\d+)").group(1);
            run.awaitLine("ready");

            for (String signal : new String[] {"INT", "HUP", "USR1", "TERM"}) {
                SANDBOX.command("kill", "-s", signal, started).output();
                run.awaitLine("got SIG" + signal);
            }

            assertThat(run.awaitExit().assertStatus(128 + 9).err()).contains("0 processes used rxe0");
        }
    }

    @Test
    void killingJrxeEndsTheProgramsAndTheNextRunCleansUp() {
        SANDBOX.compile("unruly", "unruly", "-libverbs");
        String script = "echo jvm $(pgrep -P $PPID -x java); unruly spin & exec sleep 1000";
        try (Running run = SANDBOX.run("sh", "-c", script).start()) {
            String jvm = run.awaitLine("jvm (\\d+)").group(1);
            run.awaitLine("spinning");

            SANDBOX.command("kill", "-s", "KILL", jvm).output();

            // The output ends only when both programs have.
            assertThat(run.awaitExit().err())
                    .containsPattern("the device's process has gone, so unruly\\[\\d+] is ended too")
                    .contains("jrxe has been killed, so the program is ended too");
        }
        assertThat(SANDBOX.leftovers()).anyMatch(name -> name.startsWith("/tmp/jrxe-run-"));

        SANDBOX.run("true").output();
    }

    @Test
    void aMissingProgramIsBadUsage() {
        assertThat(SANDBOX.run("no-such-program").run().assertStatus(2).err())
                .isEqualTo("jrxe run: there is no program 'no-such-program' on the PATH\n");
    }
}
