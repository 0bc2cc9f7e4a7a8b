package io.jrxe.cli.capture;

import io.jrxe.analyzer.decode.Selection;
import io.jrxe.analyzer.input.Capture;
import io.jrxe.analyzer.input.FileSeries;
import io.jrxe.analyzer.input.LiveCapture;
import io.jrxe.cli.support.CommandException;
import io.jrxe.cli.support.StopSignal;
import io.jrxe.engine.literal.Literals;
import io.jrxe.text.Words;
import io.jrxe.wire.IpAddress;
import io.jrxe.wire.Psn;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options by which {@code decode} and {@code analyze} choose their traffic. */
final class SourceOptions {
    private static final int MAX_PORT = 65_535;

    /** Ctrl-C ends a live capture, and then waits this long for its results. */
    private static final Duration LIVE_GRACE = Duration.ofSeconds(30);

    @Option(
            names = {"-i", "--interface"},
            paramLabel = "NAME",
            description = "Capture live on this interface instead of reading a file. Needs libpcap.")
    @Nullable
    String device;

    @Option(
            names = "--filter",
            paramLabel = "BPF",
            description = "With --interface: a capture filter, such as 'udp port 4791'.")
    @Nullable
    String filter;

    @Option(names = "--count", paramLabel = "N", description = "With --interface: stop after N frames.")
    @Nullable
    Long count;

    @Option(
            names = "--seconds",
            paramLabel = "S",
            description = "With --interface: stop after S seconds. Ctrl-C stops too.")
    @Nullable
    BigDecimal seconds;

    @Option(
            names = "--port",
            paramLabel = "PORT",
            split = ",",
            description = "Another UDP port that carries RoCEv2, besides 4791. Repeatable.")
    List<String> ports = new ArrayList<>();

    @Option(
            names = {"--address", "--host"},
            paramLabel = "ADDR",
            split = ",",
            description = "Only packets from or to this IP address, GID or lid:N. Repeatable.")
    List<String> addresses = new ArrayList<>();

    @Option(
            names = "--qp",
            paramLabel = "QPN",
            split = ",",
            description = "Only this QP: packets that name it (decode), or its connections (analyze). Repeatable.")
    List<String> queuePairs = new ArrayList<>();

    @Option(
            names = "--from",
            paramLabel = "S",
            description = "Only from this time after the first frame on, such as 1.5 or 20ms.")
    @Nullable
    BigDecimal from;

    @Option(names = "--to", paramLabel = "S", description = "Only up to this time.")
    @Nullable
    BigDecimal to;

    @Option(names = "--json", description = "Print JSON Lines.")
    boolean json;

    Capture capture(List<Path> files, Terminal terminal) {
        if (device == null && (filter != null || count != null || seconds != null)) {
            throw CommandException.usage("--filter, --count and --seconds need --interface");
        }
        if (files.isEmpty() == (device == null)) {
            throw CommandException.usage("name either a capture file (- for standard input) or an --interface");
        }
        if (device == null) {
            return new FileSeries(files);
        }
        if ((count != null && count <= 0) || (seconds != null && seconds.signum() <= 0)) {
            throw CommandException.usage("--count and --seconds must be positive");
        }
        long limit = nanos("--seconds", seconds, Long.MAX_VALUE);
        StopSignal.heed(LIVE_GRACE);
        long[] start = new long[1];
        return new LiveCapture(
                device,
                Objects.requireNonNullElse(filter, ""),
                Objects.requireNonNullElse(count, Long.MAX_VALUE),
                () -> StopSignal.isRaised() || System.nanoTime() - start[0] >= limit,
                () -> {
                    start[0] = System.nanoTime();
                    terminal.say("listening on " + device);
                });
    }

    Selection selection() {
        long fromNanos = nanos("--from", from, Long.MIN_VALUE);
        long toNanos = nanos("--to", to, Long.MAX_VALUE);
        if (fromNanos > toNanos) {
            throw CommandException.usage("--from is later than --to");
        }
        Set<IpAddress> hosts = new HashSet<>();
        for (String address : addresses) {
            hosts.add(address(address));
        }
        return new Selection(
                numbers("--port", ports, MAX_PORT), hosts, numbers("--qp", queuePairs, Psn.MASK), fromNanos, toNanos);
    }

    private static long nanos(String option, @Nullable BigDecimal seconds, long absent) {
        if (seconds != null && Math.abs(seconds.doubleValue()) > 1e9) {
            throw CommandException.usage(
                    option + " counts seconds from the first frame, and " + seconds + " is too many");
        }
        return seconds == null ? absent : Math.round(seconds.doubleValue() * 1e9);
    }

    private static Set<Integer> numbers(String option, List<String> texts, int max) {
        Set<Integer> numbers = new HashSet<>();
        for (String text : texts) {
            numbers.add(number(option, text, max));
        }
        return numbers;
    }

    private static int number(String option, String text, int max) {
        try {
            BigInteger value = Literals.number(text);
            if (value.bitLength() < Integer.SIZE && value.signum() >= 0 && value.intValue() <= max) {
                return value.intValue();
            }
        } catch (Literals.MalformedException e) {
            // The message below serves for this too.
        }
        throw CommandException.usage(
                option + " takes a number from 0 to " + max + ", not '" + Words.printable(text) + "'");
    }

    /** Takes only literals, as a name would be looked up and a capture's addresses need not exist here. */
    private static IpAddress address(String text) {
        if (text.startsWith("lid:")) {
            return new IpAddress(0, number("--address lid:", text.substring(4), MAX_PORT));
        }
        try {
            return IpAddress.of(Literals.address(text));
        } catch (Literals.MalformedException e) {
            throw CommandException.usage("--address takes an IP address or lid:N, not '" + Words.printable(text) + "'");
        }
    }
}
