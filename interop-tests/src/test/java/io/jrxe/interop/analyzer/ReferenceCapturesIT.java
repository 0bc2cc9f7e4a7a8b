package io.jrxe.interop.analyzer;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.jrxe.analyzer.Analysis;
import io.jrxe.analyzer.decode.Decoder;
import io.jrxe.analyzer.decode.Event;
import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.decode.PacketFields;
import io.jrxe.analyzer.decode.Pause;
import io.jrxe.analyzer.decode.Selection;
import io.jrxe.analyzer.finding.Severity;
import io.jrxe.analyzer.input.FileSeries;
import io.jrxe.analyzer.summary.Report;
import io.jrxe.interop.support.Locations;
import io.jrxe.interop.support.Tshark;
import io.jrxe.text.Json;
import io.jrxe.wire.Framing;
import io.jrxe.wire.Icrc;
import io.jrxe.wire.Opcode;
import java.io.IOException;
import java.io.StringWriter;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The decoder agrees with tshark, field by field, and other people's healthy traffic gets no warning. */
class ReferenceCapturesIT {
    /** For each of tshark's numeric fields, where the JSON has it. */
    private static final Map<String, List<String>> NUMBERS = Stream.of(
                    "vlan.id /vlan/id",
                    "ip.id /ip_id",
                    "udp.srcport /src_port",
                    "bth.opcode /opcode",
                    "bth.destqp /dest_qp",
                    "bth.psn /psn",
                    "bth.a /ack_req",
                    "bth.se /solicited",
                    "bth.m /mig_req",
                    "bth.padcnt /pad",
                    "reth.va /reth/va /atomic_eth/va",
                    "reth.r_key /reth/rkey /atomic_eth/rkey",
                    "reth.dmalen /reth/length",
                    "aeth.syndrome /aeth/syndrome",
                    "aeth.msn /aeth/msn",
                    "atomiceth.swapdt /atomic_eth/swap_add",
                    "atomiceth.cmpdt /atomic_eth/compare",
                    "atomicacketh.origremdt /atomic_ack_eth/original",
                    "immdt /immdt/value",
                    "deth.q_key /deth/qkey",
                    "deth.srcqp /deth/src_qp",
                    "mad.attributeid /cm/attribute_id",
                    "cm.rej.reason /cm/reason",
                    "macc.pause_time /pause/quanta")
            .map(line -> List.of(line.split(" ")))
            .collect(Collectors.toMap(words -> words.get(0), words -> words.subList(1, words.size())));

    private static final Map<String, String> CM_NAMES = Map.of(
            "ConnectRequest",
            "REQ",
            "ConnectReply",
            "REP",
            "ReadyToUse",
            "RTU",
            "DisconnectRequest",
            "DREQ",
            "DisconnectReply",
            "DREP");

    static List<Path> all() throws IOException {
        return Stream.concat(Captures.in(Captures.kernel("")).stream(), others().stream())
                .toList();
    }

    static List<Path> others() throws IOException {
        return Captures.in(Locations.publicCaptures());
    }

    @ParameterizedTest
    @MethodSource("all")
    void decodesAsTsharkDid(Path capture) throws IOException {
        Path table = Path.of(capture + ".tsv");
        List<String> lines = Files.readAllLines(
                Files.exists(table) ? table : Path.of(capture.toString().replace(".pcap", ".tsv")));
        List<String> names = List.of(lines.get(0).replace("infiniband.", "").split("\t"));
        Iterator<JsonNode> decoded = decode(capture).iterator();
        for (String line : lines.subList(1, lines.size())) {
            Map<String, String> row = new HashMap<>();
            String[] cells = line.split("\t", -1);
            IntStream.range(0, cells.length)
                    .filter(i -> !cells[i].isEmpty())
                    .forEach(i -> row.put(names.get(i), cells[i]));
            if (row.containsKey("bth.opcode") || row.containsKey("macc.opcode")) {
                compare(row, decoded.next(), capture.toString().contains("snap"));
            }
        }
        assertThat(decoded).isExhausted();
    }

    private static void compare(Map<String, String> row, JsonNode packet, boolean snapped) {
        assertThat(packet.get("frame").asText()).isEqualTo(row.get("frame.number"));
        boolean nativeInfiniband = row.containsKey("lrh.slid"); // whose IP fields are those of its IPoIB payload
        row.forEach((name, value) -> {
            if (NUMBERS.containsKey(name) && (!nativeInfiniband || name.matches("(bth|aeth|deth).*"))) {
                JsonNode ours = NUMBERS.get(name).stream()
                        .map(packet::at)
                        .filter(node -> !node.isMissingNode())
                        .findFirst()
                        .orElse(null);
                assertThat(ours).as("%s in %s", name, packet).isNotNull();
                assertThat(number(ours))
                        .as("%s in %s", name, packet)
                        .isEqualTo(number(name.equals("immdt") ? "0x" + value : value));
            }
        });
        String source = nativeInfiniband
                ? "lid:" + row.get("lrh.slid")
                : first(row, "ip.src", "ipv6.src", "grh.sgid", "eth.src");
        String destination = nativeInfiniband
                ? "lid:" + row.get("lrh.dlid")
                : first(row, "ip.dst", "ipv6.dst", "grh.dgid", "eth.dst");
        assertThat(packet.get("src").asText() + " " + packet.get("dst").asText())
                .isEqualTo(source + " " + destination);
        if (row.containsKey("frame.time_relative")) {
            assertThat(packet.get("time").asDouble()).isEqualTo(Double.parseDouble(row.get("frame.time_relative")));
        }
        if (row.containsKey("cm_message")) {
            assertThat(packet.at("/cm/message").asText())
                    .isEqualTo(CM_NAMES.getOrDefault(row.get("cm_message"), row.get("cm_message")));
        }
        if (row.containsKey("udp.length")) {
            int overhead = Framing.UDP_LENGTH
                    + Opcode.of(packet.get("opcode").asInt()).headersLength()
                    + packet.get("pad").asInt()
                    + Icrc.LENGTH;
            assertThat(packet.get("payload_length").asInt())
                    .isEqualTo(Integer.parseInt(row.get("udp.length")) - overhead);
        }
        if (packet.has("opcode")) {
            assertThat(packet.get("icrc").asText())
                    .isEqualTo(snapped && packet.get("payload_length").asInt() > 0 ? "unchecked" : "ok");
        }
        if (row.containsKey("invariant.crc") && packet.has("icrc_bytes")) {
            assertThat("0x" + packet.get("icrc_bytes").asText()).isEqualTo(row.get("invariant.crc"));
        }
    }

    @ParameterizedTest
    @MethodSource("others")
    void publicTrafficIsHealthy(Path capture) throws IOException {
        Report report = Analysis.of(capture).run();

        assertThat(report.findings()).allMatch(finding -> finding.severity() == Severity.NOTE);
        if (capture.getFileName().toString().startsWith("rxe-")) {
            assertThat(report.findings()).isEmpty();
            assertThat(report.connections()).hasSize(capture.toString().matches(".*(nccl|two-connections).*") ? 2 : 1);
        }
    }

    @Test
    void twoHostsOfARingAreEachOthersOtherEnd() throws IOException {
        Report report = Analysis.of(Locations.publicCaptures().resolve("rxe-nccl-ring-node0.pcap"))
                .withOtherEnd(Locations.publicCaptures().resolve("rxe-nccl-ring-node1.pcap"))
                .run();

        assertThat(report.otherEnd().matched()).isEqualTo(92);
        assertThat(report.findings()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            req | serviceid:service_id localcaguid:ca_guid localqpn:qpn startpsn:starting_psn responderres:responder_resources initdepth:initiator_depth
            req | remoteresptout:remote_cm_timeout localresptout:local_cm_timeout retrcount:retry_count rnrretrcount:rnr_retry_count pppmtu:path_mtu pkey:p_key
            req | maxcmretr:max_cm_retries prim_hoplim:hop_limit prim_localacktout:ack_timeout
            rep | localqpn:qpn startpsn:starting_psn respres:responder_resources initdepth:initiator_depth tgtackdelay:target_ack_delay rnrretrcount:rnr_retry_count
            """)
    void cmFieldsAgreeWithTshark(String message, String pairs) throws IOException {
        Path capture = Captures.kernel("cm-rping.pcap");
        Map<String, String> fields = Stream.of(pairs.split(" "))
                .collect(Collectors.toMap(
                        pair -> "infiniband.cm." + message + "." + pair.replaceFirst(":.*", ""),
                        pair -> pair.replaceFirst(".*:", "")));
        Tshark.Frame theirs = Tshark.fields(
                        capture, "infiniband.cm." + message, fields.keySet().toArray(String[]::new))
                .get(0);
        JsonNode ours = decode(capture).get(message.equals("req") ? 0 : 1).get("cm");

        fields.forEach(
                (field, name) -> assertThat(number(ours.get(name))).as(field).isEqualTo(number(theirs.text(field))));
    }

    /**
     * tshark 4.0 shows only twelve bits of this field, and takes the packet rate from it too. Linux derives the
     * connection's UDP source port from all twenty.
     */
    @Test
    void theFlowLabelAgreesWithTheKernel() throws IOException {
        List<JsonNode> packets = decode(Captures.kernel("cm-rping.pcap"));
        int label = packets.get(0).at("/cm/flow_label").asInt();

        assertThat(((label & 0x3FFF) ^ (label >> 14)) | 0xC000)
                .isEqualTo(packets.get(3).get("src_port").asInt());
    }

    private static List<JsonNode> decode(Path capture) throws IOException {
        StringWriter out = new StringWriter();
        Json json = new Json(out);
        try (Decoder decoder = new Decoder(FileSeries.of(capture), Selection.ALL, tally -> {})) {
            for (Event event = decoder.next(); event != null; event = decoder.next()) {
                json.line(event instanceof Packet packet ? PacketFields.of(packet) : PacketFields.of((Pause) event));
            }
        }
        return Captures.jsonLines(out.toString());
    }

    private static String first(Map<String, String> row, String... names) {
        return Stream.of(names)
                .map(row::get)
                .filter(Objects::nonNull)
                .findFirst()
                .orElseThrow();
    }

    private static BigInteger number(JsonNode node) {
        return node.isBoolean() ? BigInteger.valueOf(node.asInt()) : number(node.asText());
    }

    private static BigInteger number(String text) {
        return text.startsWith("0x") ? new BigInteger(text.substring(2), 16) : new BigInteger(text);
    }
}
