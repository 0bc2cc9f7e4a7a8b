package io.jrxe.interop.analyzer;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.jrxe.interop.support.Command;
import io.jrxe.interop.support.Jrxe;
import io.jrxe.interop.support.Locations;
import io.jrxe.interop.support.Result;
import io.jrxe.interop.support.Tools;
import io.jrxe.interop.support.Tshark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code decode} and {@code analyze} as a shell sees them. */
class CaptureCommandsIT {
    private static final Path LOSS = Captures.kernel("loss-write-middle.a.pcap");

    @TempDir
    Path folder;

    /** Runs a pipeline in which {@code "$@"} is the command. */
    private static Result shell(String pipeline, Command command) {
        return Tools.require("bash", "bash")
                .with("-o", "pipefail", "-c", pipeline, "bash", command)
                .within(Duration.ofMinutes(5))
                .run();
    }

    private static String generator(int megabytes) {
        Path source =
                Locations.projectRoot().resolve("interop-tests/src/test/java/io/jrxe/interop/analyzer/BigCapture.java");
        return "'" + Tools.java().words().get(0) + "' -cp '" + Locations.jar() + "' '" + source + "' " + megabytes
                + " 4096 4 16384";
    }

    @Test
    void theJsonHasTheFixedFieldsAndAnErrorSetsTheStatus() throws IOException {
        Result result = Jrxe.command("analyze", "--json", Captures.kernel("access-bad-rkey.pcap"))
                .run()
                .assertStatus(1);
        JsonNode report = Captures.jsonLines(result.out()).get(0);

        assertThat(result.out()).hasLineCount(1).startsWith("{\"frames\":7,\"roce_frames\":7,");
        assertThat(report.get("connections")).hasSize(1);
        assertThat(report.at("/findings/0").toString())
                .contains(
                        "\"code\":\"remote-access-error\",\"severity\":\"error\",\"connection\":1",
                        "\"psn\":1002",
                        "\"frames\":[4,7]",
                        "\"summary\":",
                        "\"advice\":");
    }

    @Test
    void filtersChooseByQpAddressAndTime() throws IOException {
        Path four = Captures.kernel("rc-write-4qp.pcap");
        List<JsonNode> packets = Captures.jsonLines(
                Jrxe.command("decode", "--json", "--qp", "0x17", "--from", "0.006", "--to", "0.0076", four)
                        .output());
        JsonNode report = Captures.jsonLines(
                        Jrxe.command("analyze", "--json", "--qp", "23", "--address", "192.0.2.11", four)
                                .output())
                .get(0);

        assertThat(packets).extracting(packet -> packet.get("frame").asInt()).containsExactly(14, 15, 17, 18);
        assertThat(report.get("connections"))
                .singleElement()
                .satisfies(connection -> assertThat(
                                connection.at("/directions/0/messages").asInt())
                        .isEqualTo(5));
        assertThat(Jrxe.command("decode", "--address", "fd00::1", four).output())
                .isEmpty();
    }

    @Test
    void aGzippedPipeCanBeAnalysedDrawnAndExtractedFrom() throws IOException {
        Path extract = folder.resolve("finding.pcap");
        Path page = folder.resolve("page.html");
        Result result = shell(
                "gzip < '" + LOSS + "' | \"$@\"",
                Jrxe.command(
                        "analyze",
                        "-",
                        "--extract",
                        extract,
                        "--html",
                        page,
                        "--other-end",
                        Captures.kernel("loss-write-middle.b.pcap")));

        assertThat(result.assertSuccess().out()).contains("warning request-lost", "Frames: 6, 13, 19, 26");
        assertThat(Files.readString(page)).contains("request-lost");
        assertThat(Tshark.fields(extract, "frame", "infiniband.bth.psn"))
                .extracting(frame -> frame.number("infiniband.bth.psn"))
                .containsExactly(1005L, 1005L, 1005L, 1007L);
    }

    @Test
    void aFileCutInMidPacketGivesTheResultsSoFarAndAWarning() throws IOException {
        Path cut = Files.write(folder.resolve("cut\033[2J.pcap"), Arrays.copyOf(Files.readAllBytes(LOSS), 30_000));
        Result result = Jrxe.command("analyze", cut).run().assertSuccess();

        assertThat(result.out()).contains("request-lost").doesNotContain("\033");
        assertThat(result.err()).contains("cut\\u001b[2J.pcap is cut short").hasLineCount(1);
    }

    @Test
    void badInputGetsOneLineThatNamesTheCause() throws IOException {
        byte[] absurd = Files.readAllBytes(LOSS);
        absurd[24 + 11] = 0x7F;
        byte[] bluetooth = Files.readAllBytes(LOSS);
        bluetooth[20] = (byte) 187;
        Path copy = Files.copy(LOSS, folder.resolve("copy.pcap"));

        assertRefused("not a capture", "analyze", Files.writeString(folder.resolve("text.pcap"), "hello"));
        assertRefused("the limit is 1048576", "decode", Files.write(folder.resolve("absurd"), absurd));
        assertRefused("unsupported link type 187", "analyze", Files.write(folder.resolve("bluetooth"), bluetooth));
        assertRefused("no such file", "decode", folder.resolve("absent"));
        assertRefused("--address takes an IP address", "decode", "--address", "example", LOSS);
        assertRefused("will not overwrite", "analyze", copy, "--extract", copy);
        assertThat(copy).hasSameBinaryContentAs(LOSS);
    }

    private static void assertRefused(String cause, Object... arguments) {
        assertThat(Jrxe.command(arguments).run().assertStatus(2).err())
                .contains(cause)
                .hasLineCount(1);
    }

    @Test
    void aCaptureWithoutRoceSaysSo() {
        Path tcp = folder.resolve("tcp.pcap");
        Tshark.command(Captures.kernel("unfiltered.pcap"))
                .with("-Y", "tcp", "-w", tcp)
                .output();

        assertThat(Jrxe.command("analyze", tcp).run().assertSuccess().err())
                .contains("no RoCE packets among 11 frames");
    }

    @Test
    void aClosedPipeEndsQuietlyAndAFullDiskDoesNot() {
        Path big = folder.resolve("big.pcap");
        Result result =
                shell(generator(40) + " 2>/dev/null > '" + big + "' && \"$@\" | head -1", Jrxe.command("decode", big));

        assertThat(result.assertSuccess().out()).hasLineCount(1);
        assertThat(result.err()).isEmpty();
        assertThat(shell("\"$@\" > /dev/full", Jrxe.command("decode", LOSS))
                        .assertStatus(2)
                        .err())
                .contains("cannot write the output");
    }

    @Test
    void aStreamOfMoreThanFourGibibytesFitsASmallHeap() throws IOException {
        Result result = shell(
                        generator(4400) + " | \"$@\"",
                        Tools.java().with("-Xmx256m", "-jar", Locations.jar(), "analyze", "--json", "-"))
                .assertSuccess();
        JsonNode report = Captures.jsonLines(result.out()).get(0);

        assertThat(result.err().strip()).isEqualTo(report.get("roce_frames") + " frames");
        assertThat(report.get("findings"))
                .map(finding -> finding.get("code").asText() + finding.get("count"))
                .containsExactly("common-loss1", "request-lost5", "request-lost5", "request-lost5", "request-lost5");
    }
}
