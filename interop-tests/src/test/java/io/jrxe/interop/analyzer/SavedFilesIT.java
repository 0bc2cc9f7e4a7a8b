package io.jrxe.interop.analyzer;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.analyzer.Analysis;
import io.jrxe.analyzer.FrameTemplate;
import io.jrxe.analyzer.Script;
import io.jrxe.analyzer.summary.Report;
import io.jrxe.interop.support.Jrxe;
import io.jrxe.interop.support.Locations;
import io.jrxe.interop.support.Tools;
import io.jrxe.interop.support.Tshark;
import io.jrxe.wire.capture.CaptureFormat;
import io.jrxe.wire.capture.CaptureWriter;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Files as the real programs write them, and encapsulations as tshark reads them. */
class SavedFilesIT {
    private static final Path LOSS = Captures.kernel("loss-write-middle.a.pcap");

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "tshark -n -P -x -r \"$1\"",
                "tcpdump -n -x -r - <\"$1\"",
                "tcpdump -nv -tttt -XX -r - <\"$1\"",
                "tcpdump -n -tt -X -r - <\"$1\" | gzip"
            })
    void aDumpGivesTheFindingsOfItsCapture(String pipeline) throws IOException {
        Tools.require("tcpdump", "tcpdump");
        Path saved = folder.resolve("saved");
        Tools.require("bash", "bash")
                .with("-o", "pipefail", "-c", pipeline + " >\"$2\"", "bash", LOSS, saved)
                .output();

        Report report = Analysis.of(saved).run();
        assertThat(report.findings()).isEqualTo(Analysis.of(LOSS).run().findings());
        assertThat(report.warnings()).isEmpty();
    }

    @Test
    void tsharkFindsThePacketInEveryEncapsulationOfTheUnitTests() throws IOException {
        ByteArrayOutputStream sections = new ByteArrayOutputStream();
        List<String> names = new ArrayList<>();
        for (String row : Files.readAllLines(
                Locations.projectRoot().resolve("tools/analyzer/src/test/resources/encapsulations.csv"))) {
            if (!row.startsWith("#")) {
                String[] cells = row.split("\\s*\\|\\s*", -1);
                byte[] frame = FrameTemplate.fill(cells[2], Script.frame("> SEND_ONLY psn=7 payload=5"));
                new CaptureWriter(sections, CaptureFormat.PCAPNG, Integer.parseInt(cells[1]))
                        .write(0, frame, frame.length);
                names.add(cells[0]);
            }
        }
        Path file = Files.write(folder.resolve("all.pcapng"), sections.toByteArray());

        assertThat(Tshark.fields(file, "infiniband.bth.psn == 7", "frame.number"))
                .map(frame -> names.get((int) frame.number("frame.number") - 1))
                .containsExactlyElementsOf(names);
    }

    @ParameterizedTest
    @ValueSource(strings = {"a.pcap", "a.pcapng"})
    void anExtractReplacesAnExtractAndOtherwiseNeedsForce(String name) throws IOException {
        Path file = Files.copy(LOSS, folder.resolve(name));

        Jrxe.command("analyze", LOSS, "--extract", file, "--force").run().assertStatus(0);
        Jrxe.command("analyze", LOSS, "--extract", file).run().assertStatus(0);
        Jrxe.command("learn", "loss", "--pcap", file).run().assertStatus(2);
        assertThat(Tshark.fields(file, "infiniband", "frame.number")).hasSize(4);
    }

    @Test
    void aNameOutsideAsciiIsReadWithoutALocale() {
        String script = "cd \"$1\" && name=$(printf '\\303\\251') && cp \"$2\" \"$name\" && export LC_ALL=C"
                + " && . \"$3\" && launch jrxe \"$4\" none analyze \"$name\"";

        assertThat(Tools.require("sh", "dash")
                        .with(
                                "-c",
                                script,
                                "sh",
                                folder,
                                LOSS,
                                Locations.projectRoot().resolve("distribution/src/lib/launch.sh"),
                                Locations.jar())
                        .output())
                .contains("request-lost");
    }
}
