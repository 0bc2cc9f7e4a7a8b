package io.jrxe.cli.run;

import io.jrxe.cli.support.CommandException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Unmatched;

/** The help of {@code jrxe on}. Inside a run, {@code on.c} does the work, and no JVM starts. */
@Command(
        name = "on",
        customSynopsis = {"jrxe on HOST -- PROGRAM [ARGUMENT...]", "       jrxe on HOST COMMAND..."},
        header = "Inside a run with a lab, start a program on one of its hosts.",
        description = {
            "The program takes the place of this command, so it keeps the process id, directory, streams and variables."
                    + " Without --, the words are joined and given to sh, as ssh does and as mpirun expects of its launch"
                    + " agent.",
            ""
        },
        footerHeading = "%nExamples:%n",
        footer = {"  jrxe on h2 -- ib_write_bw &", "  jrxe on h3 'ibv_devinfo | grep state'"})
public final class OnCommand implements Runnable {
    @Parameters(hidden = true)
    List<String> words = new ArrayList<>();

    @Unmatched
    List<String> flagsOfProgram = new ArrayList<>();

    public OnCommand() {}

    @Override
    public void run() {
        throw CommandException.usage("this works only inside a run, and takes the host first, as in: jrxe run --hosts 2"
                + " -- jrxe on h2 -- ibv_devinfo");
    }
}
