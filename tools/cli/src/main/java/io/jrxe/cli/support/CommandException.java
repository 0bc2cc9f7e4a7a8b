package io.jrxe.cli.support;

/** Ends a command with one line on standard error and no stack trace. */
public final class CommandException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final int exitStatus;

    private CommandException(int exitStatus, String message) {
        super(message);
        this.exitStatus = exitStatus;
    }

    /** The arguments or the input are at fault. */
    public static CommandException usage(String message) {
        return new CommandException(ExitStatus.USAGE, message);
    }

    /** The command ran, and what it tried failed. */
    public static CommandException failure(String message) {
        return new CommandException(ExitStatus.FAILURE, message);
    }

    public int exitStatus() {
        return exitStatus;
    }
}
