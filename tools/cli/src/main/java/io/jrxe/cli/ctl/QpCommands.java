package io.jrxe.cli.ctl;

import io.jrxe.cli.support.CommandException;
import io.jrxe.uverbs.control.ControlServer.Request;
import io.jrxe.uverbs.control.Controls;
import io.jrxe.uverbs.control.Selection;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "qp", header = "Put QPs into error.", subcommands = QpCommands.Fail.class)
final class QpCommands extends ControlCommand.Group {
    @Command(name = "error", header = "Move QPs to ERR, with the event QP_FATAL. Their work is flushed.")
    static final class Fail extends ControlCommand {
        @Parameters(paramLabel = "PLACE", arity = "0..1", description = SelectionFlags.PLACE_HELP)
        @Nullable
        String place;

        @Mixin
        final SelectionFlags only = new SelectionFlags();

        @Mixin
        final QpFlag qp = new QpFlag();

        @Override
        void run(Controls run, Request from) {
            Selection selection = only.at(run, place);
            run.change(() -> {
                int failed = run.contexts(selection)
                        .mapToInt(context -> context.failQps(qp, "of jrxe ctl qp error"))
                        .sum();
                if (failed == 0) {
                    throw CommandException.failure("there is no " + qp.describe() + selection.describe()
                            + " in a state other than RESET and ERR");
                }
            });
        }
    }
}
