package io.jrxe.wire.capture;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class CaptureReaderTest {
    private static final String PCAP = "d4c3b2a1 0200 0400 00000000 00000000 ffff0000 01000000";
    private static final String RECORD = "01000000 02000000 02000000 05000000 abcd";
    private static final String SECTION = "0a0d0d0a 1c000000 4d3c2b1a 0100 0000 ffffffffffffffff 1c000000";
    private static final String INTERFACE = "01000000 14000000 0100 0000 00000000 14000000";

    private static byte[] hex(String text) {
        return HexFormat.of()
                .parseHex(text.replace("PCAP", PCAP)
                        .replace("RECORD", RECORD)
                        .replace("SECTION", SECTION)
                        .replace("INTERFACE", INTERFACE)
                        .replaceAll("\\s", ""));
    }

    private static List<String> read(byte[] bytes) throws IOException {
        List<String> frames = new ArrayList<>();
        readInto(frames, bytes);
        return frames;
    }

    private static void readInto(List<String> frames, byte[] bytes) throws IOException {
        try (CaptureReader reader = new CaptureReader(Channels.newChannel(new ByteArrayInputStream(bytes)))) {
            for (CapturedFrame frame = reader.next(); frame != null; frame = reader.next()) {
                frames.add(frame.epochNanos() + " link " + frame.linkType() + " "
                        + HexFormat.of().formatHex(frame.bytes()) + " of " + frame.originalLength());
            }
        }
    }

    private static byte[] gzip(byte[]... members) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        for (byte[] member : members) {
            try (GZIPOutputStream zip = new GZIPOutputStream(out)) {
                zip.write(member);
            }
        }
        return out.toByteArray();
    }

    @Test
    void readsPcapInBothByteOrdersAndResolutions() throws IOException {
        assertThat(read(hex("PCAP RECORD"))).containsExactly("1000002000 link 1 abcd of 5");
        assertThat(
                        read(
                                hex(
                                        "a1b23c4d 0002 0004 00000000 00000000 0000ffff 24000065 00000001 00000002 00000002 00000005 abcd")))
                .containsExactly("1000000002 link 101 abcd of 5");
    }

    @Test
    void readsPcapngSectionsWithTheirOwnByteOrdersInterfacesAndResolutions() throws IOException {
        byte[] file = hex("""
                SECTION INTERFACE
                01000000 1c000000 6500 0000 00000000 0900 0100 82000000 1c000000
                05000000 10000000 00000000 10000000
                06000000 24000000 01000000 00000000 05000000 02000000 05000000 abcd0000 24000000
                03000000 14000000 03000000 01020300 14000000
                0a0d0d0a 0000001c 1a2b3c4d 0001 0000 ffffffffffffffff 0000001c
                00000001 00000028 0071 0000 00000000 0009 0001 0c000000 000e 0008 0000000000000002 00000028
                00000006 00000024 00000000 00000000 00001388 00000001 00000001 ef000000 00000024
                """);

        assertThat(read(file))
                .containsExactly(
                        "1250000000 link 101 abcd of 5",
                        "1250000000 link 1 010203 of 3",
                        "2000000005 link 113 ef of 1");
    }

    @Test
    void readsGzipOfSeveralMembers() throws IOException {
        assertThat(read(gzip(hex("PCAP RECORD"), hex("RECORD")))).hasSize(2);
    }

    @ParameterizedTest
    @EnumSource
    void readsWhatTheWriterWroteAcrossManyRefills(CaptureFormat format) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        List<String> expected = new ArrayList<>();
        SplittableRandom random = new SplittableRandom(1);
        try (CaptureWriter writer = new CaptureWriter(out, format, 1)) {
            for (int i = 0; i < 300; i++) {
                byte[] frame = new byte[i == 100 ? CaptureReader.MAX_FRAME_LENGTH : random.nextInt(9000)];
                random.nextBytes(frame);
                writer.write(i, frame, frame.length);
                expected.add(i + " link 1 " + HexFormat.of().formatHex(frame) + " of " + frame.length);
            }
        }

        assertThat(read(out.toByteArray())).isEqualTo(expected);
    }

    @Test
    void aFileCutShortYieldsItsWholeFramesFirst() throws IOException {
        byte[] zipped = gzip(hex("PCAP RECORD"));
        for (byte[] bytes : List.of(
                hex("PCAP RECORD 0100"),
                hex("PCAP RECORD 01000000 02000000 02000000 05000000 ab"),
                Arrays.copyOf(zipped, zipped.length - 6))) {
            List<String> frames = new ArrayList<>();

            assertThatThrownBy(() -> readInto(frames, bytes))
                    .isInstanceOfSatisfying(
                            CaptureException.class,
                            e -> assertThat(e.isCutShort()).isTrue());
            assertThat(frames).hasSize(1);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''                                                                                        | it is empty
            68656c6c6f                                                                                | neither pcap nor pcapng
            1f8b00                                                                                    | gzip header
            PCAP 00000000 00000000 ffffffff ffffffff                                                  | claims 4294967295 bytes
            SECTION 06000000 f0ffffff 00000000                                                        | claims 4294967280 bytes
            SECTION 06000000 00000000 00000000                                                        | claims 0 bytes
            SECTION 06000000 20000000 00000000 0000000000000000 00000000 00000000 20000000            | undescribed interface 0
            SECTION INTERFACE 06000000 20000000 00000000 0000000000000000 09000000 09000000 20000000  | overruns its block
            SECTION 01000000 1c000000 0100 0000 00000000 0900 0100 7f000000 1c000000                  | time resolution 127
            """)
    void refusesWithTheCause(String bytes, String cause) {
        assertThatThrownBy(() -> read(hex(bytes)))
                .isInstanceOf(CaptureException.class)
                .hasMessageContaining(cause);
    }
}
