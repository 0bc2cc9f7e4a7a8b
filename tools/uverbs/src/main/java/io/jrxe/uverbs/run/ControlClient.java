package io.jrxe.uverbs.run;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds a run and starts its {@code jrxe ctl}. The launcher does the same without a JVM, unless there is something to explain. */
public final class ControlClient {
    private static final Pattern SHIM =
            Pattern.compile("([^ :]+?)(?:/hosts/[^/ :]+)?/" + Pattern.quote(Shim.FILE_NAME));

    private static final long NANOS_BETWEEN_LOOKS = 20_000_000;

    private ControlClient() {}

    /** Returns the exit status. Throws {@link CannotRun} if there is no such run, and none starts in that time. */
    public static int run(Optional<String> share, List<String> words, Duration patience) {
        Platform.require();
        Path directory = share.map(RunDirectory::ofShare).orElseGet(ControlClient::ownRun);
        long started = System.nanoTime();
        while (!Files.exists(RunDirectory.controlSocketIn(directory))) {
            if (share.isEmpty()) {
                throw new CannotRun("the run has ended, or is another user's");
            }
            if (System.nanoTime() - started >= patience.toNanos()) {
                throw new CannotRun("you have no run with --share " + share.get());
            }
            LockSupport.parkNanos(NANOS_BETWEEN_LOOKS);
        }
        RunDirectory.requirePrivateOrAbsent(directory); // anyone could have made it meanwhile
        Path client = RunDirectory.supervisorIn(directory);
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
