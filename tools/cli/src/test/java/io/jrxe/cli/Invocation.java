package io.jrxe.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.cli.support.StopSignal;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Arrays;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A command line running on a thread of this JVM. Closing it stands for a signal. */
public final class Invocation implements AutoCloseable {
    private static final long DEADLINE_SECONDS = 60;

    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();
    private final FutureTask<Integer> status;
    private final Thread thread;

    private Invocation(String[] arguments) {
        status = new FutureTask<>(() -> Main.commandLine()
                .setOut(new PrintWriter(out, true))
                .setErr(new PrintWriter(err, true))
                .execute(arguments));
        thread = new Thread(status, "jrxe");
        thread.start();
    }

    /** Splits the line at spaces. Further arguments stay whole. */
    public static Invocation of(String line, Object... more) {
        return new Invocation(Stream.concat(
                        Arrays.stream(line.split(" ")).filter(word -> !word.isEmpty()),
                        Arrays.stream(more).map(String::valueOf))
                .toArray(String[]::new));
    }

    /** Waits for the end, and fails unless it has this status. */
    public Invocation exits(int expected) {
        try {
            assertThat(status.get(DEADLINE_SECONDS, TimeUnit.SECONDS))
                    .as("%s%s", out, err)
                    .isEqualTo(expected);
            return this;
        } catch (InterruptedException | ExecutionException | TimeoutException e) {
            close();
            throw new AssertionError(out + "" + err, e);
        }
    }

    /** Waits for either stream to match, and returns the first group. */
    public String await(String regex) {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(DEADLINE_SECONDS);
        while (true) {
            boolean last = status.isDone() || System.nanoTime() - deadline > 0;
            Matcher match = Pattern.compile(regex).matcher(out() + err());
            if (match.find()) {
                return match.group(1);
            }
            assertThat(last).as("no %s in %s%s", regex, out, err).isFalse();
            LockSupport.parkNanos(2_000_000);
        }
    }

    /** Waits for a server to listen. */
    public int tcpPort() {
        return Integer.parseInt(await("on TCP \\S+:(\\d+)\\R"));
    }

    public String out() {
        return out.toString();
    }

    public String err() {
        return err.toString();
    }

    public Invocation signal() {
        StopSignal.raiseOn(thread);
        return this;
    }

    @Override
    public void close() {
        StopSignal.raiseOn(thread);
    }
}
