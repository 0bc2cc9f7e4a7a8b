package io.jrxe.cli.ctl;

import io.jrxe.uverbs.control.ControlServer.Request;
import io.jrxe.uverbs.control.Controls;
import io.jrxe.uverbs.device.Host;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "host",
        header = "Crash a host, and restart it.",
        subcommands = {HostCommands.Crash.class, HostCommands.Restart.class})
final class HostCommands extends ControlCommand.Group {
    @Command(
            name = "crash",
            header = "Take a host's links down and kill its processes, with no word to their RDMA peers.",
            description = "This command and the processes that it descends from are spared.")
    static final class Crash extends ControlCommand {
        @Parameters(paramLabel = "HOST", description = "Its name in the run.")
        String name = "";

        @Override
        void run(Controls run, Request from) {
            run.crash(run.cluster.host(name), from.pid());
        }
    }

    @Command(name = "restart", header = "Bring a crashed host's links up again. No process is started.")
    static final class Restart extends ControlCommand {
        @Parameters(paramLabel = "HOST", description = "Its name in the run.")
        String name = "";

        @Override
        void run(Controls run, Request from) {
            Host host = run.cluster.host(name);
            run.change(() -> run.restart(host));
        }
    }
}
