package io.jrxe.interop.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.support.Command;
import io.jrxe.interop.support.Result;
import io.jrxe.interop.support.Running;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;

/** A {@code jrxe run} that stays open and lends its environment, so that many programs cost one JVM and one compile. */
final class OpenRun implements AutoCloseable {
    private static final String PORT = "/sys/class/infiniband/rxe0/ports/1/";
    private static final String HOLD = "echo ready $JRXE_PID LD_PRELOAD=$LD_PRELOAD JRXE_RUN=$JRXE_RUN; read -r _ || :";

    /** How a server and its client ended. */
    record Pair(Result server, Result client) {}

    private final Sandbox sandbox;
    private final UnaryOperator<Command> place;
    private final Running run;
    private final String pid;
    private final List<String> environment;

    OpenRun(Sandbox sandbox, Object... options) {
        this(sandbox, sandbox::command, List.of(options));
    }

    /** {@code place} says where, and as whom, the run and its programs start. */
    OpenRun(Sandbox sandbox, UnaryOperator<Command> place, List<Object> options) {
        this.sandbox = sandbox;
        this.place = place;
        this.run = place.apply(sandbox.jrxe("run", options, "--", "sh", "-c", HOLD))
                .start();
        List<String> words = List.of(run.awaitLine("^ready (.*)").group(1).split(" "));
        this.pid = words.get(0);
        this.environment = words.subList(1, words.size());
    }

    Command command(Object... words) {
        return place.apply(Command.of("env", environment).with(words));
    }

    Running process() {
        return run;
    }

    /** The JVM's, as the sandbox numbers it. */
    String pid() {
        return pid;
    }

    /** Where the socket and the shim are. */
    Path directory() {
        return Path.of(environment.get(0).substring("LD_PRELOAD=".length())).getParent();
    }

    /** Waits for a line of the run's own, later than those already waited for. */
    String awaitNote(String regex) {
        return run.awaitLine(regex).group();
    }

    long counter(String name) {
        return Long.parseLong(
                command("cat", PORT + "hw_counters/" + name).output().strip());
    }

    void awaitCmListener(Running server, int port) {
        Sandbox.awaitWhileAlive(server, command("grep", "-qx", port, PORT + "cm_listeners"));
    }

    /** Plays a server that first listens on a TCP port against its client. Both must succeed, through the device. */
    Pair playOverTcp(int port, Command server, Command client) {
        try (Running serving = command(server).start()) {
            sandbox.awaitTcpListener(serving, port);
            return play(serving, client);
        }
    }

    /** The same for a port of the RDMA CM. */
    Pair playOverCm(int port, Command server, Command client) {
        try (Running serving = command(server).start()) {
            awaitCmListener(serving, port);
            return play(serving, client);
        }
    }

    Result finish() {
        return run.awaitExit();
    }

    @Override
    public void close() {
        try (run) {
            assertThat(finish().err()).doesNotContain("a bug in jrxe");
        }
    }

    private Pair play(Running server, Command client) {
        long before = counter("rcvd_pkts");
        int notesBefore = run.err().length();
        try {
            Result asked = command(client).run().assertSuccess();
            Pair pair = new Pair(server.awaitExit().assertSuccess(), asked);
            assertThat(counter("rcvd_pkts")).as("packets through the device").isGreaterThan(before);
            return pair;
        } catch (AssertionError e) {
            throw new AssertionError(
                    e.getMessage() + "\n--- server\n" + server.out() + server.err() + "--- jrxe\n"
                            + run.err().substring(notesBefore),
                    e);
        }
    }
}
