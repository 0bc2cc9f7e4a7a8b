package io.jrxe.cli.output;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.cli.Invocation;
import io.jrxe.cli.Main;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OverwriteGuardTest {
    private static final String KERNEL = "../analyzer/src/test/resources/kernel/";
    private static final String ANALYZE = "analyze " + KERNEL + "loss-write-middle.a.pcap ";

    private static final String LAB = """
            version: 1
            switches: {s1: {}}
            hosts: {a: {nics: [{to: s1}]}, b: {nics: [{to: s1}]}}
            flows: [{from: a, to: b}]
            """;

    @TempDir
    Path folder;

    /** None has an extension that would give it away. */
    private static List<byte[]> precious() throws IOException {
        return List.of(
                Files.readAllBytes(Path.of(KERNEL, "format-nanosecond.pcap")),
                Files.readAllBytes(Path.of(KERNEL, "format-dumpcap.pcapng")),
                Files.readAllBytes(Path.of(KERNEL, "format.pcap.gz")),
                "0000  02 00 00 00 00 12 02 00 00 00 00 11 08 00 45 00\n".getBytes(StandardCharsets.UTF_8),
                "node a\nnode b\npost a WRITE\nwait 1ms\n".getBytes(StandardCharsets.UTF_8));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                ANALYZE + "--html",
                ANALYZE + "--extract",
                ANALYZE + "--annotate",
                ANALYZE + "--to-script",
                "script --suite psn/wrap --html",
                "script --suite psn/wrap --pcap",
                "learn loss --html",
                "learn loss --pcap",
                "learn loss --export",
                "demo --pcap"
            })
    void anOutputReplacesOnlyItsOwnUnlessForced(String command) throws IOException {
        Path file = folder.resolve("file");
        for (byte[] bytes : precious()) {
            Files.write(file, bytes);
            assertThat(Invocation.of(command, file).exits(2).err()).contains("--force");
            assertThat(file).hasBinaryContent(bytes);
        }
        if (command.startsWith(ANALYZE)) {
            return; // it prints past the test runner, so SavedFilesIT does the rest
        }
        Invocation.of(command, file, "--force").exits(0);
        Invocation.of(command, file).exits(0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"a.pcap", "a.pcapng"})
    void aSimulationKnowsItsOwnCaptureHoweverShortItsFrames(String name) throws IOException {
        Path lab = Files.writeString(folder.resolve("lab.yaml"), LAB);
        for (int run = 0; run < 2; run++) {
            Invocation.of("simulate --for 20us --snaplen 14", lab, "--pcap", folder.resolve(name))
                    .exits(0);
        }
        assertThat(Files.size(folder.resolve(name))).isGreaterThan(200);
        assertThat(Invocation.of("learn loss --pcap", lab).exits(2).err()).contains("would overwrite");
    }

    @Test
    void otherFilesAreReplacedAsEver() throws IOException {
        Invocation.of("learn loss --html", Files.writeString(folder.resolve("notes"), "old notes\n"))
                .exits(0);
    }

    @Test
    void everyCommandWithAnOutputHasTheGuard() {
        Set<String> outputs = Set.of("--pcap", "--html", "--export", "--extract");
        assertThat(Main.commandLine().getSubcommands().values())
                .map(command -> command.getCommandSpec().optionsMap().keySet())
                .filteredOn(flags -> flags.stream().anyMatch(outputs::contains))
                .isNotEmpty()
                .allMatch(flags -> flags.contains("--force"));
    }
}
