package io.jrxe.cli.support;

import io.jrxe.text.Words;
import picocli.CommandLine;

/** What every command line of jrxe has in common: the syntax of values, and one line for an error. */
public final class Conventions {
    private Conventions() {}

    /** Also applies them to the subcommands that it has so far. */
    public static CommandLine apply(CommandLine jrxe) {
        return Syntax.register(jrxe)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false)
                .setParameterExceptionHandler((e, args) -> report(e.getCommandLine(), e, ExitStatus.USAGE))
                .setExecutionExceptionHandler((e, command, parsed) -> {
                    if (e instanceof CommandException known) {
                        return report(command, known, known.exitStatus());
                    }
                    throw e;
                });
    }

    private static int report(CommandLine command, Exception cause, int exitStatus) {
        // A message may quote an argument, which must neither start a second line nor steer the terminal.
        String message = Words.printable(String.valueOf(cause.getMessage()));
        if (String.valueOf(cause.getMessage()).indexOf('\uFFFD') >= 0) {
            message += " (the locale cannot spell this name: set LC_ALL to one that can, or rename the file)";
        }
        command.getErr().println(command.getCommandSpec().qualifiedName() + ": " + message);
        return exitStatus;
    }
}
