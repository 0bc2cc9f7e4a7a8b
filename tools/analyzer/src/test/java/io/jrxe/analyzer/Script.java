package io.jrxe.analyzer;

import io.jrxe.analyzer.summary.Report;
import io.jrxe.wire.BthView;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Flow;
import io.jrxe.wire.FragmentWord;
import io.jrxe.wire.Header;
import io.jrxe.wire.Icrc;
import io.jrxe.wire.IpAddress;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.PacketView;
import io.jrxe.wire.Syndrome;
import io.jrxe.wire.capture.CaptureFormat;
import io.jrxe.wire.capture.CaptureReader;
import io.jrxe.wire.capture.CaptureWriter;
import io.jrxe.wire.capture.CapturedFrame;
import io.jrxe.wire.cm.CmField;
import io.jrxe.wire.cm.CmType;
import io.jrxe.wire.cm.CmView;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

/**
 * A capture written as text, a packet a line: {@code > SEND_ONLY psn=1 payload=8} goes from A to B, {@code <} goes back,
 * and {@code +5ms} waits. Packets are 10 us apart, and the last one of each request sets AckReq.
 */
public final class Script {
    public static final IpAddress A = IpAddress.ipv4(0xC000_0201);
    public static final IpAddress B = IpAddress.ipv4(0xC000_0202);

    @SuppressWarnings("ArrayRecordComponent") // frames are edited in place and never compared
    public record Frame(long nanos, byte[] bytes) {}

    private Script() {}

    public static List<Frame> frames(String script) {
        List<Frame> frames = new ArrayList<>();
        long nanos = 1_700_000_000_000_000_000L;
        for (String line : script.lines()
                .map(String::strip)
                .filter(text -> !text.isEmpty())
                .toList()) {
            if (line.startsWith("+")) {
                nanos += Long.parseLong(line.substring(1, line.length() - 2))
                        * (line.endsWith("ms") ? 1_000_000 : 1_000);
            } else {
                nanos += 10_000;
                frames.add(new Frame(
                        nanos,
                        line.startsWith("hex ")
                                ? HexFormat.of().parseHex(line.substring(4).replace(" ", ""))
                                : frame(line)));
            }
        }
        return frames;
    }

    public static byte[] frame(String line) {
        List<String> words = List.of(line.split(" "));
        Map<String, Long> values = new HashMap<>();
        for (String word : words.subList(2, words.size())) {
            if (word.startsWith("words=")) {
                String[] payload = word.substring("words=".length()).split(",", -1);
                for (int i = 0; i < payload.length; i++) {
                    values.put("word" + i, Long.decode(payload[i]));
                }
                continue;
            }
            values.put(
                    word.replaceFirst("=.*", ""), word.contains("=") ? Long.decode(word.replaceFirst(".*=", "")) : 1);
        }
        boolean forward = words.get(0).equals(">");
        PacketView packet = words.get(1).startsWith("CM_")
                ? cm(words.get(1).substring(3), values)
                : packet(words.get(1), values, forward);
        // a=3 and b=4 name other hosts than A and B.
        IpAddress a = host(get(values, "a", 1), values);
        IpAddress b = host(get(values, "b", 2), values);
        Flow flow = new Flow(
                forward ? a : b, get(values, "sport", 49152), forward ? b : a, get(values, "port", Flow.ROCE_PORT));
        int word = FragmentWord.of(get(values, "id", 0));
        packet.icrc(new Icrc().of(flow, packet)
                ^ FragmentWord.icrcDifference(word, packet.length())
                ^ get(values, "damage", 0));
        return new Datagram(flow, get(values, "tos", 0), word, packet.buffer(), 0, packet.length()).toEthernetFrame();
    }

    /** A CM request to a port and its reply, each with a program's private data in hex. */
    public static List<Frame> handshake(int port, String asked, String granted) {
        return frames("> CM_REQ LOCAL_COMM_ID=1 QPN=17 PATH_MTU=3 INITIATOR_DEPTH=4 RESPONDER_RESOURCES=8 SERVICE_ID="
                + (0x0106_0000 + port)
                + bytesFrom(0, "0040") + bytesFrom(36, asked)
                + "\n< CM_REP LOCAL_COMM_ID=2 REMOTE_COMM_ID=1 QPN=18 INITIATOR_DEPTH=16 RESPONDER_RESOURCES=2"
                + bytesFrom(0, granted));
    }

    private static String bytesFrom(int start, String hex) {
        StringBuilder words = new StringBuilder();
        for (int i = 0; i < hex.length() / 2; i++) {
            words.append(" private").append(start + i).append("=0x").append(hex, 2 * i, 2 * i + 2);
        }
        return words.toString();
    }

    private static IpAddress host(int number, Map<String, Long> values) {
        return values.containsKey("ipv6") ? new IpAddress(0xFD00L << 48, number) : IpAddress.ipv4(0xC000_0200 + number);
    }

    private static PacketView packet(String name, Map<String, Long> values, boolean forward) {
        Opcode opcode = Arrays.stream(Opcode.values())
                .filter(each -> each.name()
                        .replaceFirst("^RC_", "")
                        .replace("RDMA_", "")
                        .equals(name.equals("ACK") ? "ACKNOWLEDGE" : name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(name));
        int payload = get(values, "payload", opcode.position().ends() ? 0 : 1024);
        PacketView packet = new PacketView().begin(ByteBuffer.allocate(payload + 100), 0, opcode, payload);
        packet.bth().psn(get(values, "psn", 0)).destinationQp(get(values, "qp", forward ? 18 : 17));
        packet.bth()
                .ackRequest(
                        opcode.position().ends() && !opcode.operation().isResponse() && !values.containsKey("quiet"));
        if (opcode.has(Header.XRCETH)) {
            packet.srqNumber(get(values, "srq", 0));
        }
        if (opcode.has(Header.RETH)) {
            packet.reth().set(get(values, "va", 0x1000), get(values, "rkey", 5), values.getOrDefault("length", (long)
                    payload));
        }
        if (opcode.has(Header.ATOMIC_ETH)) {
            packet.atomicEth().set(get(values, "va", 0x1000), get(values, "rkey", 5), 1, 0);
        }
        if (opcode.has(Header.AETH)) {
            packet.aeth().set(get(values, "syndrome", Syndrome.ACK_WITHOUT_CREDITS), get(values, "msn", 0));
        }
        if (opcode.has(Header.ATOMIC_ACK_ETH)) {
            packet.originalValue(get(values, "original", 0));
        }
        // words=1,2 begins the payload with these 32-bit numbers.
        for (int i = 0; values.containsKey("word" + i); i++) {
            packet.buffer().putInt(packet.payloadOffset() + Integer.BYTES * i, get(values, "word" + i, 0));
        }
        // For what no setter allows: byte5=0x80 ORs that into the BTH's sixth byte.
        for (int i = 0; i < BthView.LENGTH; i++) {
            packet.buffer().put(i, (byte) (packet.buffer().get(i) | get(values, "byte" + i, 0)));
        }
        return packet;
    }

    private static PacketView cm(String type, Map<String, Long> values) {
        PacketView packet = new PacketView().begin(ByteBuffer.allocate(300), 0, Opcode.UD_SEND_ONLY, CmView.LENGTH);
        packet.bth().destinationQp(CmView.QP_NUMBER).psn(get(values, "psn", 0));
        packet.deth().set(CmView.QUEUE_KEY, CmView.QP_NUMBER);
        CmView cm = CmView.begin(packet.buffer(), packet.payloadOffset(), CmType.valueOf(type), 1);
        Arrays.stream(CmField.values())
                .filter(field -> values.containsKey(field.name()))
                .forEach(field -> cm.set(field, values.get(field.name())));
        for (int i = 0; i < cm.privateData().limit(); i++) {
            cm.privateData().put(i, (byte) get(values, "private" + i, 0));
        }
        return packet;
    }

    private static int get(Map<String, Long> values, String name, int absent) {
        return values.getOrDefault(name, (long) absent).intValue();
    }

    public static Path write(Path file, int linkType, List<Frame> frames) throws IOException {
        try (CaptureWriter writer = new CaptureWriter(
                new BufferedOutputStream(Files.newOutputStream(file)), CaptureFormat.PCAP, linkType)) {
            for (Frame frame : frames) {
                writer.write(frame.nanos, frame.bytes, frame.bytes.length);
            }
        }
        return file;
    }

    public static Path write(Path file, List<Frame> frames) throws IOException {
        return write(file, CaptureWriter.LINK_TYPE_ETHERNET, frames);
    }

    public static List<Frame> read(Path file) throws IOException {
        List<Frame> frames = new ArrayList<>();
        try (CaptureReader reader = CaptureReader.open(file)) {
            for (CapturedFrame frame = reader.next(); frame != null; frame = reader.next()) {
                frames.add(new Frame(frame.epochNanos(), frame.bytes()));
            }
        }
        return frames;
    }

    /** The findings in short, such as "warning request-lost 1005". */
    public static List<String> verdicts(Report report) {
        return report.findings().stream()
                .map(finding -> finding.severity() + " " + finding.code() + " " + finding.psn())
                .toList();
    }
}
