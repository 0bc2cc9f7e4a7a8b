package io.jrxe.lab.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jrxe.engine.InProcessFabric;
import io.jrxe.engine.topology.SwitchOptions;
import io.jrxe.engine.topology.Topology;
import io.jrxe.lab.Event;
import io.jrxe.lab.Flow;
import io.jrxe.lab.Lab;
import io.jrxe.verbs.Limit;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LabFileTest {
    private static final String LAB = """
            version: 1
            switches:
              s1: {buffer: 2MiB, pfc: true, ecn: {min: 5k, max: 200k, probability: 1%}}
              s2: {pfc: {priorities: [3], xoff: 24k}}
            links:
              - {between: [s1, s2], gbit: 2.5, delay: 3us}
            hosts:
              sink:
                nics: [{to: s1, gbit: 40}, {to: s2, mtu: 1500}]
              sender:
                count: 2
                nics: [{to: s1, address: 192.0.2.7}]
            flows:
              - {from: sender, to: sink/rxe1, op: read, size: 4k, start: 1ms, bytes: 1M, qps: 2, priority: 3}
            events:
              - {at: 2ms, fail: "s1:s2", for: 1ms}
            """;

    @Test
    void aRuleMayNameOnlyWhatTheLabHas() {
        String lab = "switches: {s1: {}}\nhosts:\n  node: {count: 2, nics: [{to: s1, faults: [\"drop peer=NAME\"]}]}";
        assertThat(LabFile.parse(lab.replace("NAME", "node,Node2,s1"))
                        .topology()
                        .groups())
                .containsEntry("node", List.of("node1", "node2"));
        assertThatThrownBy(() -> LabFile.parse(lab.replace("NAME", "node3")))
                .hasMessageStartingWith("lab:3:")
                .hasMessageContaining("there is no host 'node3'");
    }

    @Test
    void aNicIsLikeANamedAdapterOrOneInAFileBesideTheLab(@TempDir Path folder) throws IOException {
        Files.writeString(folder.resolve("site.txt"), "hca_id: acme0\nmax_sge: 3\n");
        Path file = Files.writeString(folder.resolve("lab.yaml"), """
                switches: {s1: {}}
                hosts:
                  a: {count: 2, nics: [{to: s1, like: e810}, {to: s1, like: site.txt}]}
                """);

        Lab lab = LabFile.read(file);

        InProcessFabric fabric = InProcessFabric.virtualTime();
        fabric.build(lab.topology());
        assertThat(List.of("a2/rxe0", "a2/rxe1"))
                .map(nic -> lab.open(fabric, nic).queryDevice().limit(Limit.MAX_SGE))
                .containsExactly(6L, 3L);
        assertThat(lab.differences())
                .doesNotHaveDuplicates()
                .anyMatch(line -> line.startsWith("like acme0: not known"));
        assertThatThrownBy(() -> LabFile.parse(Files.readString(file)))
                .hasMessageStartingWith("lab:3:")
                .hasMessageContaining("there is no adapter or file 'site.txt'");
    }

    @Test
    void everyKeyHasItsEffect() {
        Lab lab = LabFile.parse(LAB);

        Topology topology = lab.topology();
        SwitchOptions first = Objects.requireNonNull(topology.switches().get("s1"));
        SwitchOptions second = Objects.requireNonNull(topology.switches().get("s2"));
        assertThat(first.buffer()).isEqualTo(2 << 20);
        assertThat(first.ecn()).contains(new SwitchOptions.Ecn(5120, 204_800, 0.01));
        assertThat(List.of(first.isLossless(0), second.isLossless(0), second.isLossless(3)))
                .containsExactly(true, false, true);
        assertThat(second.xoff()).hasValue(24 << 10);
        assertThat(topology.links().get(0).cable().bitsPerSecond()).isEqualTo(2_500_000_000L);
        assertThat(topology.links().get(0).cable().delay()).isEqualTo(Duration.ofNanos(3000));
        assertThat(topology.nics())
                .map(nic -> nic.name() + " " + nic.address() + " " + nic.switchName() + " "
                        + nic.cable().mtu())
                .containsExactly(
                        "sink/rxe0 10.0.0.1 s1 9000",
                        "sink/rxe1 10.1.0.1 s2 1500",
                        "sender1 192.0.2.7 s1 9000",
                        "sender2 192.0.2.8 s1 9000");
        assertThat(lab.flows())
                .hasSize(2)
                .endsWith(new Flow(
                        "sender2",
                        "sink/rxe1",
                        Flow.Operation.READ,
                        4096,
                        Duration.ofMillis(1),
                        OptionalLong.of(1 << 20),
                        2,
                        3,
                        OptionalInt.empty(),
                        14));
        assertThat(lab.events())
                .containsExactly(
                        new Event(Duration.ofMillis(2), Event.Kind.FAIL, "s1:s2"),
                        new Event(Duration.ofMillis(3), Event.Kind.RESTORE, "s1:s2"));
    }

    @Test
    void troublesOfOnePartThatOverlapLastUntilTheLastHasEnded() {
        Lab lab = LabFile.parse("""
                fat-tree: {k: 2}
                events:
                  - {at: 5ms, fail: h1, for: 2ms}
                  - {at: 1ms, fail: h1, for: 4ms}
                  - {at: 2ms, fail: h1, for: 1ms}
                  - {at: 2ms, pause-storm: h1, for: 2ms}
                  - {at: 10ms, fail: h}
                  - {at: 11ms, fail: h, for: 1ms}
                  - {at: 13ms, restore: h}
                  - {at: 14ms, fail: h, for: 1ms}
                """);

        assertThat(lab.events())
                .filteredOn(event -> event.kind() == Event.Kind.RESTORE || event.kind() == Event.Kind.END_PAUSE_STORM)
                .map(event -> event.at().toMillis() + " " + event.kind() + " " + event.target())
                .containsExactly("4 END_PAUSE_STORM h1", "7 RESTORE h1", "13 RESTORE h", "15 RESTORE h");
    }

    @Test
    void aShapeMakesTheGroupOfAllHosts() {
        Lab allPairs = LabFile.parse("""
                leaf-spine: {leaves: 3, spines: 2, hosts-per-leaf: 2, gbit: 25, uplink: {gbit: 50}}
                flows: [{from: h, to: h}]""");
        Lab shifted = LabFile.parse("{fat-tree: {k: 4, faults: drop peer=h}, flows: [{from: h, to: h, shift: 5}]}");
        Lab star = LabFile.parse("{star: {hosts: 3, gbit: 25}, flows: [{from: h, to: h1}]}");

        assertThat(star.flows()).map(Flow::from).containsExactly("h2", "h3");
        assertThat(star.topology().nics()).allMatch(nic -> nic.cable().bitsPerSecond() == 25e9);
        assertThat(allPairs.flows()).hasSize(6 * 5);
        assertThat(allPairs.topology().links())
                .hasSize(6)
                .allMatch(link -> link.cable().bitsPerSecond() == 50e9);
        assertThat(shifted.topology().switches()).hasSize(20);
        assertThat(shifted.flows())
                .map(flow -> flow.from() + " " + flow.to())
                .hasSize(16)
                .contains("h1 h6", "h16 h5");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            version: 1      | version: 2       | 1:10: this jrxe reads only version 1, not '2'
            buffer:         | bufer:           | 3:8: s1 has no key 'bufer'; did you mean 'buffer'?
            2MiB            | lots             | 3:16: buffer 'lots' is not a size such as 4096, 0x1000, 64k or 1MiB
            2MiB            | 2GiB             | 3:16: a switch's buffer must be 8192 bytes to 1 GiB
            pfc: true       | pfc: maybe       | 3:27: pfc 'maybe' is neither true nor false
            pfc: true       | pfc: 3           | 3:27: write pfc as true, false, or a list of priorities such as [3]
            pfc: true       | pfc:true         | 3:22: s1 has no key 'pfc:true'; put a space after the colon
            min: 5k         | min: 300k        | 3:38: ECN's min of 307200 is above its max of 204800
            `  s2:`         | `  s1:`          | 4:3: 's1' is given twice
            [3]             | [8]              | 4:27: priority 8 is outside 0..7
            [s1, s2]        | [s1, sx2]        | 6:20: there is no switch 'sx2'; did you mean 's2'?
            [s1, s2]        | [s1]             | 6:15: between needs two switches, as in [s1, s2]
            [s1, s2]        | [s1, s1]         | 6:5: a link cannot join 's1' to itself
            gbit: 2.5       | gbit: 0          | 6:31: a link's rate must be 0.001 to 3200 Gbit/s
            gbit: 2.5       | gbit: [1]        | 6:31: gbit must be one value, not a list
            3us             | 3                | 6:43: delay '3' is not a time with a unit, such as 50us, 0.64ms or 2s
            3us             | 900ms            | 6:43: a link of this rate and delay would hold more than 128 MiB
            `  sink:`       | `  sender2:`     | 10:3: the name 'sender2' is already taken
            `  sink:`       | `  s2:`          | 8:3: there is already a switch 's2'
            `  sink:`       | `  Sender:`      | 10:3: 'sender' and 'Sender' differ only in letter case, which fault rules ignore
            `  sink:`       | `  Sender2:`     | 10:3: 'sender2' and 'Sender2' differ only in letter case, which fault rules ignore
            `  sink:`       | `  S2:`          | 8:3: 'S2' and 's2' differ only in letter case, which fault rules ignore
            `  s2:`         | `  S1:`          | 4:3: 'S1' and 's1' differ only in letter case, which fault rules ignore
            {to: s1, gbit   | {gbit            | 9:12: a NIC needs 'to'
            count: 2        | count: 99999     | 11:12: count 99999 is outside 1..16384
            count: 2        | count: 16384     | 12:30: there can be at most 16384 NICs
            192.0.2.7       | 255.255.255.254  | 12:30: 255.255.255.255 cannot be the address of a NIC
            192.0.2.7       | 224.0.0.1        | 12:30: 224.0.0.1 cannot be the address of a NIC
            192.0.2.7       | `"fd00::1"`      | 14:5: sender1 and sink/rxe1 have addresses of different IP versions
            from: sender    | from: sendr      | 14:12: there is no host 'sendr'; did you mean 'sender'?
            from: sender    | from: sink/rxe1  | 14:5: this flow only goes from a NIC to itself
            sink/rxe1       | sink/rxe2        | 14:24: there is no NIC 'sink/rxe2'
            op: read        | op: wirte        | 14:39: there is no op 'wirte'; did you mean 'write'?
            qps: 2          | qps: 40000       | 14:5: the flows can have at most 65536 connections together
            `"s1:s2"`       | s9               | 16:21: there is no switch or host 's9'; did you mean 's1'?
            for: 1ms        | restore: s1      | 16:39: 'restore' cannot go with 'fail'
            """)
    void aMistakeGetsItsPlaceAndCause(String right, String wrong, String message) {
        assertThatThrownBy(() -> LabFile.parse(LAB.replace(right, wrong)))
                .isInstanceOf(LabFileException.class)
                .hasMessage("lab:" + message);
    }

    @Test
    void whatIsNotYamlGetsOneLine() {
        assertThatThrownBy(() -> LabFile.parse("# nothing\n")).hasMessage("lab: the file is empty");
        assertThatThrownBy(() -> LabFile.parse(LAB.replace("  s2", "\ts2")))
                .hasMessageStartingWith("lab:4:1: bad YAML")
                .hasMessageContaining("TAB");
        assertThatThrownBy(() -> LabFile.parse(LAB.replace("24k}}", "24k}"))).hasMessageContaining("from line 4");
        assertThatThrownBy(() -> LabFile.parse("# a\u00a0lab\nversion:\u00a01\nswitches: {}"))
                .hasMessageStartingWith("lab:2:9: this line has a no-break space");
        assertThatThrownBy(() -> read(new byte[] {'a', (byte) 0xFF})).hasMessage("f: the file is not UTF-8 text");
        assertThatThrownBy(() -> LabFile.parse("\"\\e[2J\\n\": 1")).hasMessageContaining("'\\u001b[2J\\u000a'");
    }

    @Test
    @Timeout(60)
    void sizeNestingAndAliasesAreBounded() {
        StringBuilder laughs = new StringBuilder("flows:\n- &a0 [x, x]\n");
        for (int i = 1; i < 100; i++) {
            laughs.append("- &a%d [*a%d, *a%d]\n".formatted(i, i - 1, i - 1));
        }
        assertThatThrownBy(() -> LabFile.parse(laughs + "fat-tree: {k: 2}")).hasMessageContaining("must be a mapping");
        assertThatThrownBy(() -> LabFile.parse("#".repeat((1 << 20) + 1))).hasMessageContaining("larger than 1 MiB");
        assertThatThrownBy(() -> LabFile.parse("[".repeat(100_000))).hasMessageContaining("Nesting Depth");
        assertThatThrownBy(() -> LabFile.parse("x".repeat(100_000)))
                .satisfies(refusal -> assertThat(refusal.getMessage()).hasSizeLessThan(500));
    }

    @Test
    void namesThatMakeNoFlowAreBoundedToo() {
        String same = "[" + "h1, ".repeat(2000) + "h1]";

        assertThatThrownBy(() -> LabFile.parse("fat-tree: {k: 4}\nflows: [{from: %s, to: %s}]".formatted(same, same)))
                .hasMessage("lab:2:9: the flows can name at most 1048576 NICs together");
    }

    @Test
    void filesAsEditorsSaveThemAreTheSame() throws IOException {
        List<Flow> flows = LabFile.parse(LAB).flows();
        String windows = "\uFEFF" + LAB.replace("\n", " \r\n\r\n").replace("op: read", "Op: READ");

        assertThat(read(windows.getBytes(StandardCharsets.UTF_8)).flows()).isEqualTo(flows);
        assertThat(read(windows.getBytes(StandardCharsets.UTF_16LE)).flows()).isEqualTo(flows);
    }

    @Test
    void damageNeverGivesAnotherKindOfException() {
        Random random = new Random(1);
        String alphabet = "{}[]:,-&*!|>#'\"%/.0 \n9ks\\?";
        int refused = 0;
        for (int i = 0; i < 1500; i++) {
            StringBuilder text = new StringBuilder(LAB);
            int at = random.nextInt(text.length());
            int from = random.nextInt(alphabet.length());
            text.replace(at, at + random.nextInt(4), alphabet.substring(from, from + random.nextInt(2)));
            try {
                LabFile.parse(text.toString());
            } catch (LabFileException e) {
                assertThat(e.getMessage()).matches("lab:\\d+:\\d+: .+");
                refused++;
            }
        }
        assertThat(refused).isGreaterThan(750);
    }

    private static Lab read(byte[] bytes) throws IOException {
        return LabFile.read("f", new ByteArrayInputStream(bytes));
    }
}
