package io.jrxe.cli.support;

/** The exit statuses of every subcommand. */
public final class ExitStatus {
    public static final int FINE = 0;

    /** The command ran and found a failure. */
    public static final int FAILURE = 1;

    /** Bad usage or unreadable input. */
    public static final int USAGE = 2;

    private ExitStatus() {}
}
