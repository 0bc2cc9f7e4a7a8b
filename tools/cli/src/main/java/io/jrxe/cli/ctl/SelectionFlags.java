package io.jrxe.cli.ctl;

import io.jrxe.uverbs.control.Controls;
import io.jrxe.uverbs.control.Selection;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Narrows a command to one process. */
final class SelectionFlags {
    static final String PLACE_HELP = "Only this host, or this device of it (default: the whole run).";

    @Option(
            names = "--process",
            paramLabel = "PID|NAME",
            description = "Only this process, or all that have this name.")
    @Nullable
    String process;

    Selection at(Controls run, @Nullable String place) {
        return Selection.of(run.cluster, Optional.ofNullable(place), Optional.ofNullable(process));
    }
}
