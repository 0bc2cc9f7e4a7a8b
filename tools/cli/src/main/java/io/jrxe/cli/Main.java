package io.jrxe.cli;

import io.jrxe.cli.capture.AnalyzeCommand;
import io.jrxe.cli.capture.DecodeCommand;
import io.jrxe.cli.support.CommandException;
import io.jrxe.cli.support.ExitStatus;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** The jrxe command. */
@Command(
        name = "jrxe",
        description = "A Software RoCE device in Java.",
        mixinStandardHelpOptions = true,
        scope = ScopeType.INHERIT,
        versionProvider = Main.Version.class,
        subcommands = {DecodeCommand.class, AnalyzeCommand.class})
public final class Main {
    private Main() {}

    public static void main(String[] args) {
        System.exit(commandLine().execute(args));
    }

    /** The whole command, for running in this JVM. */
    public static CommandLine commandLine() {
        return new CommandLine(new Main())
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
        command.getErr().println(command.getCommandSpec().qualifiedName() + ": " + cause.getMessage());
        return exitStatus;
    }

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"jrxe " + Main.class.getPackage().getImplementationVersion()};
        }
    }
}
