package io.jrxe.cli.ctl;

import io.jrxe.cli.support.CommandException;
import io.jrxe.cli.support.Syntax;
import io.jrxe.uverbs.control.ControlServer.Request;
import io.jrxe.uverbs.control.Controls;
import io.jrxe.uverbs.control.Selection;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "fault",
        header = "Start and end fault rules.",
        subcommands = {FaultCommands.Add.class, FaultCommands.Heal.class, FaultCommands.Release.class})
final class FaultCommands extends ControlCommand.Group {
    @Command(
            name = "add",
            customSynopsis = "jrxe ctl fault add [OPTIONS] [PLACE] RULE",
            header = "Start a rule now, and print its id.",
            description = "Each device counts matches by itself, and at= counts from now.")
    static final class Add extends ControlCommand {
        @Parameters(
                paramLabel = "[PLACE] RULE",
                arity = "1..*",
                description = "A rule such as 'drop rate=0.05', for one host or device, or else for all.")
        List<String> words = new ArrayList<>();

        @Mixin
        final SelectionFlags only = new SelectionFlags();

        @Override
        void run(Controls run, Request from) {
            // A rule needs no quotes, as its action is followed by a key, and a place by an action.
            String rest = String.join(" ", words.subList(1, words.size()));
            boolean placed =
                    !rest.isBlank() && !words.get(0).strip().contains(" ") && !rest.matches("(?s)\\s*[\\w-]+\\s*=.*");
            Selection selection = only.at(run, placed ? words.get(0) : null);
            String rule = placed ? rest : String.join(" ", words);
            run.change(() -> out().println(run.faults.add(rule, selection)));
        }
    }

    @Command(name = "heal", header = "End a rule. One that never acted draws a warning.")
    static final class Heal extends ControlCommand {
        @Parameters(
                paramLabel = "ID|all",
                description = "What fault add printed. The rules of --fault are 1, 2 and so on.")
        String id = "";

        @Override
        void run(Controls run, Request from) {
            if (id.equalsIgnoreCase("all")) {
                run.change(run.faults::healAll);
            } else if (id.strip().matches("\\d{1,9}")) {
                run.change(() -> run.faults.heal(Integer.parseInt(id.strip())));
            } else {
                throw CommandException.usage("'" + id + "' is neither the id that fault add printed, nor all");
            }
        }
    }

    @Command(name = "release", header = "Let the packets that a hold rule keeps go on. The rule stays in force.")
    static final class Release extends ControlCommand {
        @Parameters(paramLabel = "ID", description = "What fault add printed.")
        int id;

        @Option(names = "--count", paramLabel = "N", description = "Only so many, oldest first.")
        int count = Integer.MAX_VALUE;

        @Override
        void run(Controls run, Request from) {
            int most = Syntax.within("--count", count, 1, Integer.MAX_VALUE);
            run.change(() -> {
                if (run.faults.release(id, most) == 0) {
                    throw CommandException.failure("rule " + id + " keeps no packet");
                }
            });
        }
    }
}
