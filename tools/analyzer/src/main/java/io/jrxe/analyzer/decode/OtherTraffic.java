package io.jrxe.analyzer.decode;

import io.jrxe.text.Words;
import io.jrxe.wire.frame.FrameReader;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;

/** What a capture holds instead of RoCE, so that its owner learns why there is nothing to analyze. */
final class OtherTraffic {
    private static final int MAX_KINDS = 1024;
    private static final int MAX_LISTED = 5;
    private static final String IWARP = "iWARP";
    private static final String ENCRYPTED = "encrypted traffic";

    /** How the request and the reply that open an iWARP connection begin. */
    private static final ByteBuffer MPA_KEY = StandardCharsets.US_ASCII.encode("MPA ID Re");

    private final CaptureCounts tally;
    private final Map<String, Long> kinds = new LinkedHashMap<>();
    private int likelyPort;

    OtherTraffic(CaptureCounts tally) {
        this.tally = tally;
    }

    /** Once there is RoCE, the rest is of no interest and should cost no time. */
    private boolean matters() {
        return tally.roceFrames == 0;
    }

    void etherType(int type) {
        if (type == EtherType.ENCRYPTED) {
            count(ENCRYPTED);
        } else if (type >= 0 && matters()) {
            count(
                    switch (type) {
                        case 0x0806 -> "ARP";
                        case 0x88CC -> "LLDP";
                        default -> type < 0x0600 ? "LLC" : "EtherType " + Words.hex(type);
                    });
        }
    }

    void ip(Cursor cursor, int protocol) {
        if (!matters()) {
            return;
        }
        if (protocol == 6 && cursor.enter(20)) {
            int port = Math.min(cursor.unsigned16(0), cursor.unsigned16(2));
            cursor.skip(4 * (cursor.unsigned8(12) >> 4));
            count(isIwarp(cursor) ? IWARP : "TCP port " + port);
        } else {
            count(protocol == 1 || protocol == 58 ? "ICMP" : "IP protocol " + protocol);
        }
    }

    /** An MPA handshake, or a segment that is one FPDU with version 1 of DDP and RDMAP. */
    private static boolean isIwarp(Cursor cursor) {
        int length = cursor.remaining();
        if (length < 20) {
            return false;
        }
        return cursor.buffer.slice(cursor.position(), MPA_KEY.limit()).equals(MPA_KEY)
                || (((cursor.unsigned16(0) + 5) & ~3) + 4 == length && (cursor.unsigned16(2) & 0x3FF0) == 0x0140);
    }

    void udp(Cursor cursor, FrameReader.Udp udp) {
        if (matters()) {
            // A BTH of version 0 in the default partition.
            boolean likeBth = cursor.remaining() >= 16
                    && udp.payloadLength() % 4 == 0
                    && (cursor.signed32(0) & 0xF_FFFF) == 0xFFFF;
            likelyPort = likeBth ? udp.destinationPort() : likelyPort;
            count("UDP port " + (likeBth ? udp.destinationPort() : Math.min(udp.sourcePort(), udp.destinationPort())));
        }
    }

    private void count(String kind) {
        if (kinds.size() < MAX_KINDS || kinds.containsKey(kind) || kind.equals(IWARP)) {
            kinds.merge(kind, 1L, Long::sum);
        }
    }

    /** Sentences on what was there, and what to do about it. */
    String explanation() {
        String listed = kinds.entrySet().stream()
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
                .limit(MAX_LISTED)
                .map(kind -> kind.getKey() + " (" + kind.getValue() + ")")
                .collect(Collectors.joining(", "));
        String held = kinds.isEmpty() ? "" : "It holds " + listed + (kinds.size() > MAX_LISTED ? " and more. " : ". ");
        if (kinds.containsKey(IWARP)) {
            return held
                    + "iWARP is RDMA over TCP, which jrxe does not analyze. Wireshark decodes it as iwarp_ddp_rdmap";
        }
        if (likelyPort != 0) {
            return held + "UDP port " + likelyPort + " seems to carry RoCEv2: name it with --port " + likelyPort;
        }
        return held + (kinds.containsKey(ENCRYPTED) ? "Capture where the traffic is not yet encrypted. " : "")
                + "If RoCEv2 runs on a UDP port other than 4791, name it with --port. A hardware NIC hides its"
                + " RoCE traffic from the network interface: capture on the RDMA device or a mirror port";
    }
}
