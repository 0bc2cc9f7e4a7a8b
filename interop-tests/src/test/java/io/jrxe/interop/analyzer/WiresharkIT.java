package io.jrxe.interop.analyzer;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.jrxe.analyzer.Script;
import io.jrxe.interop.support.Jrxe;
import io.jrxe.interop.support.Tshark;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the analyzer hands to Wireshark, as tshark reads it. */
class WiresharkIT {
    @TempDir
    Path folder;

    private static JsonNode report(Object... arguments) throws IOException {
        return Captures.jsonLines(
                        Jrxe.command("analyze", "--json").with(arguments).output())
                .get(0);
    }

    @Test
    void theDisplayFilterShowsExactlyTheCommentedFrames() throws IOException {
        Path original = Captures.kernel("loss-write-middle.a.pcap");
        Path copy = folder.resolve("copy.pcapng");
        Object[] arguments = {
            original, "--annotate", copy, "--to-script", folder.resolve("a.rxe"), "--compare", original
        };
        JsonNode report = report(arguments);

        List<Tshark.Frame> frames = Tshark.fields(
                copy,
                "frame.comment || " + report.at("/findings/0/display_filter").asText(),
                "frame.number",
                "frame.comment");
        assertThat(frames).map(frame -> frame.number("frame.number")).containsExactly(6L, 13L, 19L, 26L);
        assertThat(frames)
                .allMatch(frame -> frame.text("frame.comment").startsWith("jrxe finding 1: warning request-lost."));
        assertThat(frames.get(0).text("frame.comment"))
                .contains(report.at("/findings/0/summary").asText());
        assertThat(Script.read(copy)).usingRecursiveComparison().isEqualTo(Script.read(original));
        assertThat(report.at("/comparison/differences").toString()).isEqualTo("[]");
        assertThat(report(arguments)).as("each flag replaces its own file").isEqualTo(report);
    }

    @Test
    void nvmeQueueSizesAreThoseThatTsharkReads() throws IOException {
        Path capture =
                Script.write(folder.resolve("nvme.pcap"), Script.handshake(4420, "0000030080003f00", "00002000"));
        JsonNode terms = report(capture).at("/connections/0/upper_protocol/terms");

        String prefix = "nvme-rdma.cm.";
        List<Tshark.Frame> frames = Tshark.fieldsInHindsight(
                capture,
                "frame",
                prefix + "req.qid",
                prefix + "req.hrqsize",
                prefix + "req.hsqsize",
                prefix + "rsp.crqsize");
        assertThat(terms.get("queue_id").asLong()).isEqualTo(frames.get(0).number(prefix + "req.qid"));
        assertThat(terms.get("host_receive_queue").asLong())
                .isEqualTo(frames.get(0).number(prefix + "req.hrqsize"));
        assertThat(terms.get("host_send_queue").asLong())
                .isEqualTo(frames.get(0).number(prefix + "req.hsqsize") + 1);
        assertThat(terms.get("controller_receive_queue").asLong())
                .isEqualTo(frames.get(1).number(prefix + "rsp.crqsize"));
    }
}
