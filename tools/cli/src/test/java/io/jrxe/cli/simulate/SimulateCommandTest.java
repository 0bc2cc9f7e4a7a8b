package io.jrxe.cli.simulate;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.cli.Invocation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SimulateCommandTest {
    private static final String INCAST = """
            switches: {s1: {buffer: 256k, pfc: true}}
            hosts:
              sink: {nics: [{to: s1, gbit: 10}]}
              sender: {count: 2, nics: [{to: s1, gbit: 10}]}
            flows: [{from: sender, to: sink}]
            """;

    @TempDir
    Path folder;

    private Path lab = Path.of("");

    @BeforeEach
    void writeLab() throws IOException {
        lab = Files.writeString(folder.resolve("lab.yaml"), INCAST);
    }

    @Test
    void textNamesTheFlowsAndTheCongestedPorts() {
        assertThat(Invocation.of("simulate --for 2ms --skip 1ms", lab).exits(0).out())
                .containsPattern("From 1 ms to 2 ms, 2 flows delivered 9\\.[78]\\d Gbit/s")
                .containsPattern("(?m)^sender2 to sink +[45]\\.\\d\\d +0 +0$")
                .containsPattern("(?m)^s1:sink +\\d+ KB +0 +0 +0 +0$")
                .doesNotContain("sink:s1");
    }

    @Test
    void dropsAreExplainedLongBeforeTheRetriesRunOut() throws IOException {
        Files.writeString(lab, """
                switches: {s1: {}, s2: {}}
                links: [{between: [s1, s2], mtu: 1500}]
                hosts: {a: {nics: {to: s1}}, b: {nics: {to: s2}}}
                flows: [{from: a, to: b}]
                """);

        assertThat(Invocation.of("simulate --for 20us", lab).exits(0).out())
                .contains(
                        "1 flow delivered nothing.",
                        "s1:s2 dropped packets because its link to s2 has an MTU of only 1500.");
        assertThat(Invocation.of("simulate --for 20us --json", lab).exits(0).out())
                .containsOnlyOnce("\"drop_cause\":\"its link to s2 has an MTU of only 1500\"");
    }

    @Test
    void flowsThatWaitForTheirTimersArePointedOut() throws IOException {
        String cut = """
                star: {hosts: 4, gbit: 1}
                flows: [{from: h1, to: h2, size: 1k, depth: 1, timeout: %d}, {from: h3, to: h4}]
                events: [{at: 100us, fail: h2, for: 50us}]
                """;
        Files.writeString(lab, cut.formatted(14));
        assertThat(Invocation.of("simulate --for 2ms", lab).exits(0).out())
                .containsPattern("1 flow completed no message after [89]\\d")
                .contains("ACK timer");

        Files.writeString(lab, cut.formatted(6));
        assertThat(Invocation.of("simulate --for 2ms", lab).exits(0).out()).doesNotContain("ACK timer");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            pfc: true, ecn: true | dcqcn | none  | the flow from a to b, but b has none
            pfc: true, ecn: true | none  | dcqcn | the flow from a to b, but a has none
            pfc: true            | dcqcn | dcqcn | no switch has 'ecn'
            ecn: true            | dcqcn | dcqcn | s1 has no 'pfc', so it will ignore the pause storm of b
            pfc: [3], ecn: true  | dcqcn | dcqcn |
            pfc: true            | none  | none  |
            """)
    void aSettingThatCanDoNothingIsPointedOut(String options, String atA, String atB, @Nullable String note)
            throws IOException {
        Files.writeString(lab, """
                switches: {s1: {%s}}
                hosts: {a: {nics: {to: s1, congestion: %s}}, b: {nics: {to: s1, congestion: %s}}}
                flows: [{from: a, to: b}]
                events: [{at: 1us, pause-storm: b}]
                """.formatted(options, atA, atB));

        String notes = Invocation.of("simulate --for 2us", lab).exits(0).err();

        assertThat(notes).hasLineCount(note == null ? 0 : 1).contains(note == null ? "" : note);
    }

    @Test
    void jsonIsOneObjectWithEveryPort() {
        assertThat(Invocation.of("simulate --for 1ms --json", lab).exits(0).out())
                .hasLineCount(1)
                .containsSubsequence(
                        "\"flows\":[{\"from\":\"sender1\",\"to\":\"sink\",\"gbit_s\":4.",
                        "\"retransmits\":0,\"cnps\":0")
                .containsSubsequence(
                        "\"name\":\"sink:s1\"", "\"max_queue_bytes\":0,\"drops\":0,\"marks\":0,\"pauses\":0");
    }

    @Test
    void aCaptureHoldsWhatItsPortSawAndRepeatsByteForByte() throws IOException {
        Path first = folder.resolve("first.pcap");
        Path second = folder.resolve("second.pcap");
        String line = "simulate --for 1ms --port s1:sender2 --snaplen 128 --pcap";
        Invocation.of(line, first, lab).exits(0);
        Invocation.of(line, second, lab).exits(0);

        assertThat(first).hasSameBinaryContentAs(second);
        assertThat(Files.size(first)).isLessThan(50_000);
        // The sink is 10.0.0.1, and the senders follow.
        assertThat(HexFormat.of().formatHex(Files.readAllBytes(first)))
                .contains("0a0000030a000001", "0a0000010a000003")
                .doesNotContain("0a0000020a000001");
    }

    @Test
    void aDeadlockIsNamedAndFails() throws IOException {
        Files.writeString(lab, """
                switches: {s0: &s {pfc: true, buffer: 256k}, s1: *s, s2: *s, s3: *s, s4: *s}
                links: [{between: [s0, s1]}, {between: [s1, s2]}, {between: [s2, s3]}, {between: [s3, s4]}, {between: [s4, s0]}]
                hosts:
                  a: {nics: {to: s0, gbit: 400}}
                  b: {nics: {to: s1, gbit: 400}}
                  c: {nics: {to: s2, gbit: 400}}
                  d: {nics: {to: s3, gbit: 400}}
                  e: {nics: {to: s4, gbit: 400}}
                flows: [{from: [a, b, c, d, e], to: [a, b, c, d, e], shift: 2}]
                """);

        assertThat(Invocation.of("simulate --for 5ms", lab).exits(1).out())
                .contains("PFC deadlock on priority 0: s0:s1 waits for s1:s2 waits for s2:s3");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            LAB --for 61s                            | --for 61s is outside 1ns..60s
            LAB --for 1ms --skip 1ms                 | --skip 1ms leaves nothing of --for 1ms
            LAB.missing --for 1ms                    | no such file
            LAB --for 1ms --port sink                | --port needs --pcap
            LAB --for 1ms --pcap LAB                 | would overwrite the lab
            LAB --for 1ms --pcap LAB/x.pcap          | cannot write
            LAB --for 1ms --pcap LAB.pcap --port s1  | there is no port 's1'; s1 has s1:sink, s1:sender1, s1:sender2
            """)
    void badUsageGetsOneLineAndWritesNothing(String arguments, String cause) {
        Object[] words = Arrays.stream(arguments.split(" ", -1))
                .map(word -> word.replace("LAB", lab.toString()))
                .toArray();
        Invocation refused = Invocation.of("simulate", words).exits(2);

        assertThat(refused.err()).hasLineCount(1).contains(cause);
        assertThat(refused.out()).isEmpty();
        assertThat(folder.toFile().list()).containsExactly("lab.yaml");
        assertThat(lab).hasContent(INCAST);
    }

    @Test
    void aBadLabGetsItsPlace() throws IOException {
        Files.writeString(lab, INCAST.replace("to: sink", "to: snik"));

        assertThat(Invocation.of("simulate --for 1ms", lab).exits(2).err().strip())
                .isEqualTo("jrxe simulate: " + lab + ":5:28: there is no host 'snik'; did you mean 'sink'?");
    }
}
