package io.jrxe.interop.wire;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.support.Scapy;
import io.jrxe.interop.support.Tools;
import io.jrxe.interop.support.Tshark;
import io.jrxe.wire.Flow;
import io.jrxe.wire.IpAddress;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Service;
import io.jrxe.wire.capture.CaptureWriter;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A packet of every opcode, written to a file and read back by tshark and scapy. */
class EveryOpcodeIT {
    private static final String SUMMARY = "_ws.col.Info";

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({
        "pcap, nsecpcap, 192.0.2.1, 203.0.113.254",
        "pcapng, pcapng, 192.0.2.1, 203.0.113.254",
        "pcap, nsecpcap, 2001:db8::1, 2001:db8:0:ffff::8000:2",
        "pcapng, pcapng, 2001:db8::1, 2001:db8:0:ffff::8000:2"
    })
    void readsBackAsWritten(String extension, String fileType, InetAddress source, InetAddress destination)
            throws IOException {
        Flow flow = new Flow(IpAddress.of(source), 0xC123, IpAddress.of(destination), Flow.ROCE_PORT);
        List<SamplePacket> samples = Arrays.stream(Opcode.values())
                .map(opcode -> new SamplePacket(opcode, flow))
                .toList();
        Path file = folder.resolve("opcodes." + extension);
        Set<String> names = new TreeSet<>(Set.of(SUMMARY, "_ws.malformed"));
        try (CaptureWriter writer = CaptureWriter.create(file)) {
            for (SamplePacket sample : samples) {
                writer.write(sample.epochNanos(), sample.datagram());
                names.addAll(sample.envelope().keySet());
                names.addAll(sample.body().keySet());
            }
        }

        List<Tshark.Frame> frames = Tshark.fields(file, "frame", names.toArray(String[]::new));

        assertThat(frames).hasSameSizeAs(samples);
        for (int i = 0; i < samples.size(); i++) {
            assertDecoded(samples.get(i), frames.get(i));
        }
        assertThat(Scapy.assertIcrcsRight(file)).isEqualTo(samples.size());
        assertThat(Tools.require("capinfos", "wireshark-common")
                        .with("-Trt", file)
                        .output())
                .endsWith("\t" + fileType + "\n");
    }

    private static void assertDecoded(SamplePacket sample, Tshark.Frame frame) {
        Opcode opcode = sample.opcode();
        Map<String, String> decoded = new TreeMap<>(frame.fields());
        decoded.values().removeIf(String::isEmpty);
        String summary = decoded.remove(SUMMARY);
        assertThat(decoded).as("%s", opcode).containsAllEntriesOf(sample.envelope());
        if (tsharkKnows(opcode)) {
            // Equality also catches a header that tshark expects and the opcode table lacks.
            decoded.keySet().removeAll(sample.envelope().keySet());
            assertThat(decoded).as("%s", opcode).isEqualTo(sample.body());
            assertThat(letters(summary.substring(0, summary.indexOf("QP=")))).isEqualTo(letters(opcode.name()));
        }
    }

    /** As of tshark 4.0. */
    private static boolean tsharkKnows(Opcode opcode) {
        return opcode.service() != Service.XRC
                && !Set.of(Opcode.RC_FLUSH, Opcode.RC_ATOMIC_WRITE, Opcode.CNP).contains(opcode);
    }

    /** Evens out the ways in which tshark and the specification spell one opcode. */
    private static String letters(String name) {
        return name.toUpperCase(Locale.ROOT).replaceAll("[^A-Z]|WITH", "").replace("CMPSWAP", "COMPARESWAP");
    }
}
