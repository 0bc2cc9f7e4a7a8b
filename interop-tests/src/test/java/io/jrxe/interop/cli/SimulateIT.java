package io.jrxe.interop.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.jrxe.interop.support.Jrxe;
import io.jrxe.interop.support.Tshark;
import io.jrxe.interop.support.Tshark.Frame;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A simulation's figures, against what tshark finds in its capture. */
class SimulateIT {
    private static final String LAB = """
            switches:
              s1: {buffer: 256k, pfc: [3], ecn: {min: 5k, max: 50k, probability: 0.5}}
            hosts:
              sink: {nics: [{to: s1, gbit: 10}]}
              sender: {count: 3, nics: [{to: s1, gbit: 10}]}
            flows: [{from: sender, to: sink, priority: 3, bytes: 256k}]
            """;

    @TempDir
    Path folder;

    @Test
    void tsharkAndTheAnalyzerFindThePausesAndMarksThatWereCounted() throws IOException {
        Path lab = Files.writeString(folder.resolve("lab.yaml"), LAB);
        Path capture = folder.resolve("lab.pcapng");
        JsonNode ports = new ObjectMapper()
                .readTree(Jrxe.command("simulate", lab, "--for", "2ms", "--json", "--pcap", capture)
                        .output())
                .get("ports");

        List<Frame> pauses =
                Tshark.fields(capture, "macc.opcode == 0x0101", "macc.cbfc.enbv", "macc.cbfc.pause_time.c3");
        assertThat(pauses).allMatch(pause -> pause.number("macc.cbfc.enbv") == 1 << 3);
        assertThat(pauses.stream()
                        .filter(pause -> pause.number("macc.cbfc.pause_time.c3") == 0xFFFF)
                        .count())
                .isPositive()
                .isEqualTo(sum(ports, "pauses"))
                .isEqualTo(pauses.size() / 2);

        List<Frame> writes =
                Tshark.fields(capture, "infiniband.bth.opcode in {6..8}", "ip.dsfield.dscp", "ip.dsfield.ecn");
        assertThat(writes).hasSize(3 * 64).allMatch(write -> write.number("ip.dsfield.dscp") == 24);
        assertThat(writes.stream()
                        .filter(write -> write.number("ip.dsfield.ecn") == 3)
                        .count())
                .isPositive()
                .isEqualTo(sum(ports, "marks"));
        assertThat(Tshark.fields(capture, "_ws.expert.severity >= warning", "frame.number"))
                .isEmpty();

        assertThat(Jrxe.command("analyze", capture).output()).containsIgnoringCase("pause");
    }

    private static long sum(JsonNode ports, String field) {
        return ports.findValues(field).stream().mapToLong(JsonNode::asLong).sum();
    }
}
