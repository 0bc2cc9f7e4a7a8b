package io.jrxe.cli.ctl;

import io.jrxe.uverbs.control.ControlServer.Request;
import io.jrxe.uverbs.control.Controls;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "switch",
        header = "Fail a switch of the lab, and restore it.",
        subcommands = {SwitchCommands.Fail.class, SwitchCommands.Restore.class})
final class SwitchCommands extends ControlCommand.Group {
    @Command(name = "fail", header = "Fail a switch. Its links go down, and what it had queued is lost.")
    static final class Fail extends ControlCommand {
        @Parameters(paramLabel = "SWITCH", description = "Its name in the lab.")
        String name = "";

        @Override
        void run(Controls run, Request from) {
            run.change(() -> run.cables.setSwitch(name, false));
        }
    }

    @Command(name = "restore", header = "Bring a failed switch back.")
    static final class Restore extends ControlCommand {
        @Parameters(paramLabel = "SWITCH", description = "Its name in the lab.")
        String name = "";

        @Override
        void run(Controls run, Request from) {
            run.change(() -> run.cables.setSwitch(name, true));
        }
    }
}
