package io.jrxe.analyzer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jrxe.analyzer.decode.Decoder;
import io.jrxe.analyzer.decode.EventText;
import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.decode.Selection;
import io.jrxe.analyzer.input.FileSeries;
import io.jrxe.analyzer.input.Frames;
import io.jrxe.analyzer.summary.Report;
import io.jrxe.wire.capture.CapturedFrame;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Compressed files, pasted dumps, and captures of something else. */
class SavedFilesTest extends AnalyzerTestBase {
    private static final Path LOSS = KERNEL.resolve("loss-write-middle.a.pcap");
    private static final byte[] SEND = Script.frame("> SEND_ONLY psn=1 payload=64");

    /** Its last line's text column reads "ab", which is hex too. */
    private static final byte[] PADDED = FrameTemplate.fill("ETH 0000 6162", Script.frame("< ACK psn=1 msn=1"));

    private static byte[] compress(String format, byte[] bytes) throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = new CompressorStreamFactory().createCompressorOutputStream(format, packed)) {
            out.write(bytes);
        }
        return packed.toByteArray();
    }

    private Path file(byte[] bytes) throws IOException {
        return Files.write(folder.resolve("saved"), bytes);
    }

    private List<String> framesOf(String dump) throws IOException {
        List<String> frames = new ArrayList<>();
        try (Frames all =
                FileSeries.of(Files.writeString(folder.resolve("dump"), dump)).open()) {
            for (CapturedFrame frame = all.next(); frame != null; frame = all.next()) {
                frames.add(HexFormat.of().formatHex(frame.bytes()));
            }
        }
        return frames;
    }

    @ParameterizedTest
    @ValueSource(strings = {"gz", "zstd", "lz4-framed", "xz", "bzip2"})
    void aCompressedFileInPartsGivesTheSameFindingsAndACutOneWhatItHas(String format) throws IOException {
        byte[] plain = Files.readAllBytes(LOSS);
        int split = plain.length - 2000;
        ByteArrayOutputStream parts = new ByteArrayOutputStream();
        parts.write(compress(format, Arrays.copyOf(plain, split)));
        int firstPart = parts.size();
        parts.write(compress(format, Arrays.copyOfRange(plain, split, plain.length)));

        assertThat(Analysis.of(file(parts.toByteArray())).run().findings())
                .isEqualTo(Analysis.of(LOSS).run().findings());
        Report cut = Analysis.of(file(Arrays.copyOf(parts.toByteArray(), firstPart + 30)))
                .run();
        assertThat(cut.frames()).isGreaterThan(20);
        assertThat(cut.warnings()).anyMatch(warning -> warning.contains("cut short"));
        assertThat(cut.damage()).isNull();
    }

    private static String dump(byte[] frame, String offset, String each, int group, int width, String text) {
        StringBuilder dump = new StringBuilder();
        for (int start = 0; start < frame.length; start += width) {
            StringBuilder column = new StringBuilder();
            dump.append(offset.formatted(start));
            for (int i = start; i < Math.min(frame.length, start + width); i++) {
                dump.append(each.formatted(frame[i])).append((i + 1) % group == 0 ? " " : "");
                column.append(frame[i] >= ' ' && frame[i] < 127 ? (char) frame[i] : '.');
            }
            dump.append(text.formatted(column)).append('\n');
        }
        return dump.toString();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '#', textBlock = """
            Wireshark       # '%04x   '     # %02x       # 1   # 16  # '  %s'      # ''
            no text column  # '%04x  '      # %02X       # 1   # 16  # ''          # ''
            tcpdump         # '  0x%04x:  ' # %02x       # 2   # 16  # '  %s'      # 'IP a > b: UDP, length 80%n'
            hexdump         # '%08x  '      # '%02x '    # 8   # 16  # ' |%s|'     # ''
            a quoted mail   # '> %04x  '    # %02x       # 1   # 16  # '  %s%n>'   # '> Frame (62 bytes):%n'
            decimal offsets # '%d: '        # %02x       # 1   # 8   # ''          # ''
            hex stream      # ''            # %02x       # 999 # 999 # ''          # ''
            xxd -p          # ''            # %02x       # 999 # 30  # ''          # ''
            bare bytes      # ''            # %02x       # 1   # 8   # ''          # '%n'
            double spaced   # ''            # %02x       # 1   # 16  # '%n'        # ''
            words           # ''            # %02x       # 4   # 4   # ''          # 'packet out%n'
            C array         # ''            # '0x%02x,'  # 1   # 8   # '/* %s */'  # 'static const unsigned char pkt[] = {%n'
            escaped string  # '"'           # '\\x%02x'  # 999 # 16  # '" \\'      # '%n'
            """)
    void aDumpGivesItsFrames(String name, String offset, String each, int group, int width, String text, String heading)
            throws IOException {
        StringBuilder dump = new StringBuilder("\uFEFF$ cat dump\n");
        for (byte[] frame : List.of(SEND, PADDED, SEND)) {
            dump.append(heading.formatted()).append(dump(frame, offset, each, group, width, text));
        }
        List<String> expected =
                Stream.of(SEND, PADDED, SEND).map(HexFormat.of()::formatHex).toList();

        assertThat(framesOf(dump + "$ \n")).as(name).isEqualTo(expected);
        assertThat(framesOf(dump.toString().replace("\n", "\r\n"))).as(name).isEqualTo(expected);
    }

    @Test
    void reassembledDataIsNoFrame() throws IOException {
        String send = dump(SEND, "%04x  ", "%02x", 1, 16, "");

        assertThat(framesOf("Frame (1 bytes):\n" + send + "Reassembled SMB Direct (9 bytes):\n" + send + "\n" + send))
                .hasSize(2);
    }

    @Test
    void aDumpKeepsItsTimesOverMidnightOrSaysThatItHasNone() throws IOException {
        String send = dump(Arrays.copyOfRange(SEND, 14, SEND.length), "\t0x%04x:  ", "%02x", 2, 16, "");
        Path timed = Files.writeString(
                folder.resolve("timed"), "23:59:59.999000 IP\n" + send + "00:00:00.004000 IP\n" + send);

        Report report = Analysis.of(timed).run();
        assertThat(report.roceFrames()).isEqualTo(2);
        assertThat(report.durationNanos()).isEqualTo(5_000_000);
        assertThat(report.warnings()).noneMatch(warning -> warning.contains("without times"));
        assertThat(Analysis.of(Files.writeString(timed, send)).run().warnings())
                .anyMatch(warning -> warning.contains("without times"));
    }

    @Test
    void timesSurviveColoursHardSpacesAndAMissingFirstLine() throws IOException {
        String send = dump(SEND, "\t0x%04x:  ", "%02x", 2, 16, "");
        String text = send + "\033[32m10:00:00.000000 IP\033[0m\n" + send + "10:00:00.005000\u00A0IP\n" + send;

        assertThat(Analysis.of(Files.writeString(folder.resolve("pasted"), text))
                        .run()
                        .durationNanos())
                .isEqualTo(6_000_000);
    }

    @Test
    void aDumpWithAMissingLineOrNoPacketIsRefused() {
        String send = dump(SEND, "%04x  ", "%02x", 1, 16, "");

        assertThatThrownBy(() -> framesOf(send.replaceFirst("0020 .*\n", "")))
                .hasMessageContaining("line 3 of the hex dump has the offset 0030 where 20 is due");
        assertThatThrownBy(() -> framesOf("dead beef\n")).hasMessageContaining("not a capture");
        assertThatThrownBy(() -> framesOf("0\0" + "0\0")).hasMessageContaining("UTF-8");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            OUTER06 c0001545 00000001 00000001 5018 ffff 00000000 4d504120494420526571204672616d65 40010000 | It holds iWARP (1). iWARP is RDMA over TCP
            OUTER06 c0001545 00000001 00000001 5018 ffff 00000000 0012 4143 00000000000000000000000100000000 00000000 | iWARP is RDMA over TCP
            OUTER06 c0000016 00000001 00000001 5018 ffff 00000000 | It holds TCP port 22 (1). If RoCEv2
            UDP 1388 LEN6 0000 0400ffff 00000012 00000001 00000000 | name it with --port 5000
            OUTER32 00000001 00000001                             | not yet encrypted
            MACS 0806 0001 0800 0604 0001                         | It holds ARP (1)
            """)
    void aCaptureWithoutRoceSaysWhatItHolds(String template, String words) throws IOException {
        assertThat(analyze(List.of(new Script.Frame(0, FrameTemplate.fill(template, SEND))))
                        .warnings())
                .anyMatch(warning -> warning.contains(words));
    }

    @Test
    void infinibandsOwnCnpIsOneAndOnRoceItsOpcodeIsReserved() throws IOException {
        byte[] frame = FrameTemplate.fill("0002 0001 000a 0002 8000ffff 40000013 00000000" + "00".repeat(22), SEND);
        Path file = Script.write(folder.resolve("ib.pcap"), 247, List.of(new Script.Frame(0, frame)));

        assertThat(firstName(file)).isEqualTo("CNP");
        assertThat(firstName(Script.write(file, Script.frames("> SEND_FIRST payload=16 byte0=0x80"))))
                .isEqualTo("OPCODE_0x80");
    }

    private static String firstName(Path file) throws IOException {
        try (Decoder decoder = new Decoder(FileSeries.of(file), Selection.ALL, tally -> {})) {
            Packet packet = (Packet) decoder.next();
            assertThat(EventText.line(packet)).contains(" " + packet.name() + " qp=");
            return packet.name();
        }
    }
}
