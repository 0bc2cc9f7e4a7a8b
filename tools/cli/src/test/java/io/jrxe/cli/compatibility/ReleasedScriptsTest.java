package io.jrxe.cli.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.cli.Main;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

/** The released scripts still pass, and no shipped script's packets change unnoticed. */
class ReleasedScriptsTest {
    private static final List<Path> SHIPPED =
            List.of(Path.of("../script/src/main/resources"), Path.of("../learn/src/main/resources"));

    /** The released text of the scripts that have since been edited or removed. */
    private static final Path KEPT = Facts.RECORDS.resolve("scripts");

    private static final int DIGEST_DIGITS = 8;
    private static final Map<String, Run> runs = new TreeMap<>();

    @TempDir
    static Path captures;

    /** A script's outcome in both profiles. */
    private record Run(String textDigest, Set<String> passedIn, Map<String, String> captureDigests) {}

    @BeforeAll
    static void runTheShippedScripts() throws IOException {
        runs.putAll(runAll(SHIPPED));
    }

    @Test
    void everyReleasedScriptStillPasses() throws IOException {
        Map<String, Run> released = new TreeMap<>(runs);
        if (Files.isDirectory(KEPT)) {
            released.putAll(runAll(List.of(KEPT)));
        }
        Facts facts = new Facts();
        released.forEach((name, run) -> {
            String script = name + " with the text " + run.textDigest();
            run.passedIn().forEach(profile -> facts.add("passes in " + profile, script));
        });
        facts.writeIfAsked("scripts");
        assertThat(Facts.read("scripts").without(facts))
                .as("released scripts that fail, or that were edited without a copy in %s; see the README there", KEPT)
                .isEmpty();
    }

    @Test
    void everyCaptureIsAsRecorded() throws IOException {
        Facts facts = new Facts();
        runs.forEach((name, run) -> facts.add("captures", name + " " + run.captureDigests()));
        facts.writeIfAsked("captures");
        Facts recorded = Facts.read("captures");
        String advice = "If that is meant, run tools/dev/record-captures";
        assertThat(facts.without(recorded))
                .as("captures that are new or have changed. " + advice)
                .isEmpty();
        assertThat(recorded.without(facts))
                .as("captures whose script is gone. " + advice)
                .isEmpty();
    }

    /** A script is named by its folder and file. */
    private static Map<String, Run> runAll(List<Path> folders) throws IOException {
        CommandLine jrxe = Main.commandLine().setOut(new PrintWriter(Writer.nullWriter()));
        Map<String, Run> all = new TreeMap<>();
        for (Path folder : folders) {
            try (Stream<Path> files = Files.walk(folder)) {
                for (Path script :
                        files.filter(file -> file.toString().endsWith(".rxe")).toList()) {
                    all.put(script.getParent().getFileName() + "/" + script.getFileName(), run(jrxe, script));
                }
            }
        }
        return all;
    }

    private static Run run(CommandLine jrxe, Path script) throws IOException {
        // Git may check the text out with other line ends.
        byte[] text = Files.readString(script).replace("\r\n", "\n").getBytes(StandardCharsets.UTF_8);
        Run run = new Run(digest(text), new TreeSet<>(), new TreeMap<>());
        for (String profile : List.of("strict", "linux")) {
            Path capture = Files.createTempFile(captures, profile, ".pcap");
            if (jrxe.execute("script", script.toString(), "--profile", profile, "--pcap", capture.toString()) == 0) {
                run.passedIn().add(profile);
            }
            run.captureDigests().put(profile, digest(Files.readAllBytes(capture)));
        }
        return run;
    }

    /** Not a CRC, which could cancel out against the ICRCs inside a capture. */
    private static String digest(byte[] bytes) {
        return UUID.nameUUIDFromBytes(bytes).toString().substring(0, DIGEST_DIGITS);
    }
}
