package io.jrxe.analyzer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jrxe.analyzer.decode.Decoder;
import io.jrxe.analyzer.decode.Event;
import io.jrxe.analyzer.decode.EventText;
import io.jrxe.analyzer.decode.IcrcVerdict;
import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.decode.Selection;
import io.jrxe.analyzer.html.ReportPage;
import io.jrxe.analyzer.input.FileSeries;
import io.jrxe.analyzer.output.JsonReport;
import io.jrxe.analyzer.output.TextReport;
import io.jrxe.analyzer.summary.Report;
import io.jrxe.wire.Framing;
import io.jrxe.wire.Icrc;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Link layers, tunnels, batches, ICRC mistakes and hostile bytes. */
class DecodingTest extends AnalyzerTestBase {
    private static final byte[] SEND = Script.frame("> SEND_ONLY psn=7 payload=5 tos=8 id=99");

    private List<Packet> decode(int linkType, Selection selection, byte[]... frames) throws IOException {
        Path file = Script.write(
                folder.resolve("a.pcap"),
                linkType,
                Stream.of(frames).map(bytes -> new Script.Frame(0, bytes)).toList());
        List<Packet> packets = new ArrayList<>();
        try (Decoder decoder = new Decoder(FileSeries.of(file), selection, tally -> {})) {
            for (Event event = decoder.next(); event != null; event = decoder.next()) {
                packets.add((Packet) event);
            }
        }
        return packets;
    }

    private static byte[] build(String template) {
        return FrameTemplate.fill(template, SEND);
    }

    @ParameterizedTest
    @CsvFileSource(resources = "/encapsulations.csv", delimiter = '|')
    void findsThePacket(String name, int linkType, String template) throws IOException {
        assertThat(decode(linkType, Selection.ALL, build(template)))
                .as(name)
                .singleElement()
                .satisfies(packet -> {
                    assertThat(EventText.line(packet))
                            .endsWith("192.0.2.1 > 192.0.2.2 RC_SEND_ONLY qp=18 psn=7 ackreq payload=5");
                    assertThat(packet.verdict()).isEqualTo(IcrcVerdict.OK);
                });
    }

    @Test
    void anotherPortIsRoceOnlyOnRequest() throws IOException {
        byte[] frame = Script.frame("> SEND_ONLY port=5000");

        assertThat(decode(1, Selection.ALL, frame)).isEmpty();
        assertThat(decode(1, new Selection(Set.of(5000), Set.of(), Set.of(), 0, 1), frame))
                .hasSize(1);
    }

    @Test
    void anUnknownLinkTypeIsRefusedByNumber() {
        assertThatThrownBy(() -> decode(187, Selection.ALL, SEND)).hasMessageContaining("unsupported link type 187");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " ipv6"})
    void aBatchIsSplitIntoItsPackets(String version) throws IOException {
        int headers = Framing.ETHERNET_LENGTH + Framing.ipAndUdpLength(version.isEmpty());
        ByteBuffer batch = ByteBuffer.allocate(4000).put(Script.frame("> SEND_FIRST psn=0" + version));
        for (String line : List.of("> SEND_MIDDLE psn=1 id=1", "> SEND_LAST psn=2 payload=9 id=2")) {
            byte[] frame = Script.frame(version.isEmpty() ? line : line.replaceFirst(" id=.", version));
            batch.put(frame, headers, frame.length - headers);
        }
        batch.putShort(headers - 4, (short) (batch.position() - headers + Framing.UDP_LENGTH));
        byte[] bytes = new byte[batch.position()];
        batch.get(0, bytes);

        assertThat(decode(1, Selection.ALL, bytes))
                .extracting(each -> each.psn() + " " + each.payloadLength() + " " + each.verdict())
                .containsExactly("0 1024 OK", "1 1024 OK", "2 9 OK");
    }

    /** Offsets count from the IP header. Each row's CRC is computed here from scratch, with only those bytes masked. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            OK                       | 8 | 0 | 1 8 10 11 26 27 32
            PAD_LEFT_OUT             | 8 | 3 | 1 8 10 11 26 27 32
            PREFIX_LEFT_OUT          | 0 | 0 | 1 8 10 11 26 27 32
            TRAFFIC_CLASS_UNMASKED   | 8 | 0 | 8 10 11 26 27 32
            HOP_LIMIT_UNMASKED       | 8 | 0 | 1 10 11 26 27 32
            IP_CHECKSUM_UNMASKED     | 8 | 0 | 1 8 26 27 32
            UDP_CHECKSUM_UNMASKED    | 8 | 0 | 1 8 10 11 32
            CONGESTION_BYTE_UNMASKED | 8 | 0 | 1 8 10 11 26 27
            DAMAGED                  | 8 | 0 | 1 8 10 11 26 27 32 40
            """)
    void namesTheMistakeInAnIcrc(IcrcVerdict verdict, int prefix, int leftOut, String masked) throws IOException {
        byte[] covered = Arrays.copyOfRange(SEND, 14, SEND.length - 4 - leftOut);
        Stream.of(masked.split(" ")).forEach(offset -> covered[Integer.parseInt(offset)] = -1);
        CRC32 crc = new CRC32();
        IntStream.range(0, prefix).forEach(i -> crc.update(0xFF));
        crc.update(covered);

        assertThat(verdictWith(Integer.reverseBytes((int) crc.getValue()))).isEqualTo(verdict);
    }

    @Test
    void namesAnIcrcThatIsZeroSwappedOrForAnotherIdentification() throws IOException {
        byte[] forZero = Script.frame("> SEND_ONLY psn=7 payload=5");

        assertThat(verdictWith(0)).isEqualTo(IcrcVerdict.ZERO);
        assertThat(verdictWith(Integer.reverseBytes(ByteBuffer.wrap(SEND).getInt(SEND.length - 4))))
                .isEqualTo(IcrcVerdict.BYTE_SWAPPED);
        assertThat(verdictWith(ByteBuffer.wrap(forZero).getInt(forZero.length - 4)))
                .isEqualTo(IcrcVerdict.IDENTIFICATION_ZERO);
    }

    private IcrcVerdict verdictWith(int lastBytes) throws IOException {
        byte[] frame = SEND.clone();
        ByteBuffer.wrap(frame).putInt(frame.length - 4, lastBytes);
        return decode(1, Selection.ALL, frame).get(0).verdict();
    }

    @Test
    void noSnapLengthMakesAFault() throws IOException {
        for (String name : List.of("rc-mixed", "cm-rping", "rc-read", "ud-send-pingpong")) {
            List<Script.Frame> frames = kernel(name);
            for (int snap = 1; snap < 110; snap += 3) {
                int length = snap;
                Report report = analyze(frames.stream()
                        .map(frame -> new Script.Frame(
                                frame.nanos(), Arrays.copyOf(frame.bytes(), Math.min(length, frame.bytes().length))))
                        .toList());
                assertThat(withoutNotes(report)).as("%s cut at %d", name, snap).isEmpty();
            }
        }
    }

    @Test
    void damagedFilesGiveAReportOrARefusalAndNeverACrash() throws IOException {
        SplittableRandom random = new SplittableRandom(Long.getLong("jrxe.seed", 1));
        List<String> names = List.of(
                "rc-mixed.pcap",
                "cm-rping-ipv6.pcap",
                "rnr-recovered.pcap",
                "format-snap96.pcap",
                "cm-sidr-udaddy.pcap",
                "ird-zero.pcap",
                "format-dumpcap.pcapng",
                "loss-read-response.a.pcap");
        int reports = 0;
        int runs = 400 * Integer.getInteger("jrxe.depth", 1);
        for (int i = 0; i < runs; i++) {
            Path original = KERNEL.resolve(names.get(i % names.size()));
            Path file = folder.resolve("damaged");
            if (random.nextInt(4) == 0 || !original.toString().endsWith(".pcap")) {
                Files.write(file, damaged(Files.readAllBytes(original), 0, Integer.MAX_VALUE, random));
            } else {
                Script.write(
                        file,
                        Script.read(original).stream()
                                .map(frame -> random.nextInt(3) > 0 ? frame : resealed(frame, random))
                                .toList());
            }
            try {
                Analysis analysis = random.nextBoolean()
                        ? Analysis.of(file).withMessages()
                        : Analysis.of(file).withOtherEnd(original);
                Report report = analysis.run();
                TextReport.write(report, new StringWriter());
                JsonReport.write(report, true, new StringWriter());
                assertThat(ReportPage.render(analysis, report)).endsWith("</html>\n");
                reports++;
            } catch (IOException refusal) {
                assertThat(refusal).hasMessageStartingWith(file.toString());
            }
        }
        assertThat(reports).isGreaterThan(runs / 2);
    }

    /** Damage under a right ICRC reaches further than damage that the ICRC reveals. */
    private static Script.Frame resealed(Script.Frame frame, SplittableRandom random) {
        byte[] bytes = damaged(frame.bytes().clone(), random.nextInt(8) == 0 ? 12 : 42, 130, random);
        if (bytes[14] == 0x45) {
            ByteBuffer buffer = ByteBuffer.wrap(bytes);
            buffer.putInt(bytes.length - 4, Integer.reverseBytes(new Icrc().ofIpPacket(buffer, 14, bytes.length - 14)));
        }
        return new Script.Frame(frame.nanos(), bytes);
    }

    private static byte[] damaged(byte[] bytes, int from, int to, SplittableRandom random) {
        for (int i = random.nextInt(1, 6); i > 0; i--) {
            int at = random.nextInt(from, Math.min(random.nextBoolean() ? to : from + 60, bytes.length));
            bytes[at] = (byte) (random.nextBoolean() ? random.nextInt() : bytes[at] ^ 1 << random.nextInt(8));
        }
        return bytes;
    }
}
