package io.jrxe.uverbs.run;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds a run and starts its {@code jrxe ctl}. The launcher does the same without a JVM, unless there is something to explain. */
public final class ControlClient {
    private static final Pattern SHIM =
            Pattern.compile("([^ :]+?)(?:/hosts/[^/ :]+)?/" + Pattern.quote(Shim.FILE_NAME));

    private ControlClient() {}

    /** Returns the exit status. Throws {@link CannotRun} if there is no such run. */
    public static int run(Optional<String> share, List<String> words) {
        Platform.require();
        Path client = RunDirectory.supervisorIn(share.map(RunDirectory::ofShare).orElseGet(ControlClient::ownRun));
        if (!Files.isExecutable(client)) {
            throw new CannotRun(
                    share.map(name -> "you have no run with --share " + name).orElse("the run has ended"));
        }
        List<String> command = new ArrayList<>(List.of(client.toString(), "ctl"));
        command.addAll(words);
        try {
            return new ProcessBuilder(command).inheritIO().start().waitFor();
        } catch (IOException | InterruptedException e) {
            throw new CannotRun("cannot reach the run: " + e.getMessage());
        }
    }

    private static Path ownRun() {
        Matcher shim = SHIM.matcher(System.getenv().getOrDefault("LD_PRELOAD", ""));
        if (!shim.find()) {
            throw new CannotRun(
                    "this is not inside a jrxe run; from outside, give the run and this command the same --share NAME");
        }
        return Path.of(shim.group(1));
    }
}
