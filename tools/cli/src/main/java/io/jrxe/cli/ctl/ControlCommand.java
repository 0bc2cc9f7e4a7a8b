package io.jrxe.cli.ctl;

import io.jrxe.cli.support.CommandException;
import io.jrxe.cli.support.ExitStatus;
import io.jrxe.uverbs.control.ControlServer.Request;
import io.jrxe.uverbs.control.Controls;
import io.jrxe.uverbs.control.Selection;
import io.jrxe.uverbs.device.NativeDevice;
import io.jrxe.uverbs.run.CannotRun;
import io.jrxe.uverbs.run.ControlClient;
import io.jrxe.verbs.VerbsException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** One control command. Started in a JVM of its own, it only passes its words on to the run. */
@Command(abbreviateSynopsis = true, sortOptions = false, usageHelpWidth = 100)
abstract class ControlCommand implements Callable<Integer> {
    /** A word that needs another after it. */
    @Command(usageHelpWidth = 100)
    abstract static class Group implements Runnable {
        @Spec
        @SuppressWarnings("NullAway.Init") // picocli sets it
        CommandSpec spec;

        @Override
        public void run() {
            throw CommandException.usage(
                    "name one of " + String.join(", ", spec.subcommands().keySet()));
        }
    }

    @Spec
    @SuppressWarnings("NullAway.Init") // picocli sets it
    CommandSpec spec;

    @Option(names = "--share", paramLabel = "NAME", hidden = true)
    @Nullable
    String share;

    private @Nullable Controls controls;
    private @Nullable Request request;

    /** Throws {@link CommandException}, or {@link IllegalArgumentException} for a name or value that is wrong. */
    abstract void run(Controls run, Request from);

    /** How long to wait for a shared device that has yet to start. */
    Duration patience() {
        return Duration.ZERO;
    }

    final void attach(Controls run, Request from) {
        controls = run;
        request = from;
    }

    @Override
    public final Integer call() {
        try {
            if (controls == null || request == null) {
                return passOn();
            }
            run(controls, request);
            return ExitStatus.FINE;
        } catch (IllegalArgumentException | CannotRun e) {
            throw CommandException.usage(String.valueOf(e.getMessage()));
        } catch (VerbsException e) {
            throw CommandException.failure(String.valueOf(e.getMessage()));
        }
    }

    final PrintWriter out() {
        return spec.commandLine().getOut();
    }

    /** A lab has several, so one must be named. */
    static NativeDevice oneDevice(Controls run, @Nullable String place) {
        List<NativeDevice> devices = Selection.of(run.cluster, Optional.ofNullable(place), Optional.empty())
                .devices();
        if (devices.size() > 1) {
            throw CommandException.usage("name one device, such as " + devices.get(devices.size() - 1).label);
        }
        return devices.get(0);
    }

    private int passOn() {
        List<String> words = spec.root().commandLine().getParseResult().originalArgs();
        String name = share;
        for (CommandSpec above = spec.parent(); above != null && name == null; above = above.parent()) {
            name = above.userObject() instanceof CtlCommand root ? root.share : null;
        }
        return ControlClient.run(Optional.ofNullable(name), words.subList(1, words.size()), patience());
    }
}
