package io.jrxe.cli.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.JsonToken;
import io.jrxe.cli.Invocation;
import io.jrxe.cli.support.NewProcess;
import io.jrxe.verbs.Counter;
import io.jrxe.wire.capture.CaptureFormat;
import io.jrxe.wire.capture.CaptureWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Runs the commands so that they print every field of their JSON. Each released one is there, and of its type. */
@Timeout(300)
class ReleasedJsonTest {
    private static final Path KERNEL_CAPTURES = Path.of("../analyzer/src/test/resources/kernel");
    private static final Pattern EVENT = Pattern.compile("^\\{\"event\":\"(\\w+)\"");
    private static final String DEVICE = " --json --bind 127.0.0.1:0 ";

    private final Facts facts = new Facts();

    @TempDir
    Path folder;

    @Test
    void captureCommands() throws IOException, InterruptedException {
        List<Path> captures = new ArrayList<>(List.of(rareFrames(), folder.resolve("xrc.pcap")));
        Invocation.of("learn xrc --pcap", captures.get(1)).exits(0);
        try (Stream<Path> files = Files.list(KERNEL_CAPTURES)) {
            files.filter(file -> file.toString().endsWith(".pcap")).sorted().forEach(captures::add);
        }
        add("decode", inNewProcess("decode --json", captures));
        add("analyze", inNewProcess("analyze --json --messages", captures));
        List<Path> ends = List.of(
                KERNEL_CAPTURES.resolve("loss-read-response.b.pcap"),
                KERNEL_CAPTURES.resolve("loss-read-response.a.pcap"));
        add("analyze", inNewProcess("analyze --json --other-end", ends));
        facts.assertKeeps("json-captures");
    }

    @Test
    void scriptCommands() throws IOException {
        Path failing = Files.writeString(folder.resolve("failing.rxe"), "node a\nnode b\nexpect completion a SEND\n");
        Path wrong = Files.writeString(folder.resolve("wrong.rxe"), "no such statement\n");
        add("script", Invocation.of("script --json", wrong).exits(2));
        add("script", Invocation.of("script --json", failing).exits(1));
        add("learn", Invocation.of("learn --json loss").exits(0));
        add("demo", Invocation.of("demo --json").exits(0));
        facts.assertKeeps("json-scripts");
    }

    @Test
    void deviceCommands() throws IOException {
        for (String type : List.of("rc", "xrc")) {
            pair("pingpong", "-n 2 --timeout 18 --linger 0.1 --type " + type);
        }
        pair("perf", "write-bw --warmup 0 --seconds 20ms");
        pair("perf", "send-lat --warmup 0 --seconds 20ms");
        try (Invocation server = Invocation.of("rping -s" + DEVICE)) {
            String port = server.await("UDP \\S+:(\\d+)");
            add(
                    "rping",
                    Invocation.of("rping -c -v -C 1 -a 127.0.0.1 --peer-port " + port + DEVICE)
                            .exits(0));
        }
        serveAndRequest();
        facts.assertKeeps("json-devices");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void nativeCommands() throws IOException, InterruptedException {
        assumeTrue(Files.isExecutable(Path.of("/usr/bin/cc")), "jrxe run needs a C compiler");
        add("run", inNewProcess("run --json sh -c", List.of("sleep 60 &")));
        // With no compiler on the PATH, it has a fix to name.
        add("doctor", inNewProcess("doctor --json", List.of(), folder.toString()));
        facts.assertKeeps("json-native");
    }

    private Path rareFrames() throws IOException {
        Path file = folder.resolve("rare.pcap");
        try (CaptureWriter capture =
                new CaptureWriter(Files.newOutputStream(file), CaptureFormat.PCAP, CaptureWriter.LINK_TYPE_ETHERNET)) {
            for (String line : Files.readAllLines(Facts.RECORDS.resolve("rare-frames.hex"))) {
                if (!line.isEmpty() && !line.startsWith("#")) {
                    byte[] frame = HexFormat.of().parseHex(line.replace(" ", ""));
                    capture.write(0, frame, frame.length);
                }
            }
        }
        // A file that ends inside a record brings out a warning.
        return Files.write(file, new byte[1], StandardOpenOption.APPEND);
    }

    private void pair(String command, String flags) {
        String line = command + " " + flags + DEVICE;
        try (Invocation server = Invocation.of(line + "-p 0")) {
            add(
                    command,
                    Invocation.of(line, "-p", server.tcpPort(), "127.0.0.1").exits(0));
            add(command, server.exits(0));
        }
    }

    private void serveAndRequest() throws IOException {
        int requesterPort;
        try (DatagramSocket free = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
            requesterPort = free.getLocalPort();
        }
        String shared = " --peer 127.0.0.1 --qpn 17 --peer-qpn 17 --peer-port ";
        try (Invocation serve =
                Invocation.of("serve --size 4k --rkey 0x1234 --addr 0x10000" + DEVICE + shared + requesterPort)) {
            String port = serve.await("\"udp_port\":(\\d+)");
            String request = "request --json --timeout 18 --remote-rkey 0x1234 --remote-addr 0x10000 --bind 127.0.0.1:"
                    + requesterPort + shared + port;
            add(
                    "request",
                    Invocation.of(request + " send-imm:8:1 read:8 fetch-add:1").exits(0));
            add("request", Invocation.of(request + " --sq-psn 3 read:8k").exits(1));
            serve.await("(\"async\")");
            add("serve", serve.signal().exits(0));
        }
        // It prints only those that are not zero.
        Stream.of(Counter.values()).forEach(counter -> facts.add("serve stopped", "counters." + counter + " number"));
    }

    /** For the commands that write straight to the descriptors of their process. */
    private static String inNewProcess(String line, List<?> more) throws IOException, InterruptedException {
        return inNewProcess(line, more, System.getenv("PATH"));
    }

    private static String inNewProcess(String line, List<?> more, String path)
            throws IOException, InterruptedException {
        ProcessBuilder builder = new ProcessBuilder(new ArrayList<>(NewProcess.command())).redirectErrorStream(true);
        builder.command().addAll(List.of(line.split(" ")));
        more.forEach(argument -> builder.command().add(argument.toString()));
        builder.environment().put("PATH", path);
        Process process = builder.start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(process.waitFor()).as(output).isLessThan(2);
        return output;
    }

    private void add(String command, Invocation finished) {
        add(command, finished.out());
    }

    private void add(String command, String output) {
        output.lines().filter(line -> line.startsWith("{")).forEach(line -> {
            Matcher event = EVENT.matcher(line);
            addFields(event.find() ? command + " " + event.group(1) : command, line);
        });
    }

    private void addFields(String subject, String line) {
        try (JsonParser parser = new JsonFactory().createParser(line)) {
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                if (token.isScalarValue() && token != JsonToken.VALUE_NULL) {
                    String type = token.isNumeric() ? "number" : token.isBoolean() ? "boolean" : "string";
                    facts.add(subject, path(parser.getParsingContext()).substring(1) + " " + type);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String path(JsonStreamContext at) {
        return at.inRoot() ? "" : path(at.getParent()) + (at.inArray() ? "[]" : "." + at.getCurrentName());
    }
}
