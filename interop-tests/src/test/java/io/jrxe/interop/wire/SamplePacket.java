package io.jrxe.interop.wire;

import io.jrxe.wire.Datagram;
import io.jrxe.wire.Flow;
import io.jrxe.wire.FragmentWord;
import io.jrxe.wire.Header;
import io.jrxe.wire.Icrc;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Operation;
import io.jrxe.wire.PacketView;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** A packet with arbitrary values in every field, and those values as tshark should print them. */
final class SamplePacket {
    private final Random random;
    private final PacketView packet = new PacketView();
    private final Map<String, String> envelope = new TreeMap<>();
    private final Map<String, String> body = new TreeMap<>();
    private final Opcode opcode;
    private final Datagram datagram;
    private final long epochNanos;

    SamplePacket(Opcode opcode, Flow flow) {
        this.opcode = opcode;
        random = new Random(opcode.code());
        byte[] payload = new byte[payloadLength()];
        random.nextBytes(payload);
        packet.begin(ByteBuffer.allocate(PacketView.MAX_LENGTH), 0, opcode, payload.length);
        packet.buffer().put(packet.payloadOffset(), payload);
        if (payload.length > 0) {
            // tshark counts the pad as payload.
            body.put("data.data", HexFormat.of().formatHex(payload) + "00".repeat(-payload.length & 3));
        }
        fillBaseHeader(-payload.length & 3);
        for (Header header : Header.values()) {
            if (opcode.has(header)) {
                fill(header);
            }
        }
        datagram = seal(flow);
        // Up to the last second that pcap can hold, which is past the sign bit.
        long seconds = random.nextLong(1L << 32);
        int nanos = random.nextInt(1_000_000_000);
        epochNanos = seconds * 1_000_000_000 + nanos;
        envelope.put("frame.time_epoch", "%d.%09d".formatted(seconds, nanos));
    }

    Opcode opcode() {
        return opcode;
    }

    Datagram datagram() {
        return datagram;
    }

    long epochNanos() {
        return epochNanos;
    }

    /** The fields up to the end of the BTH, which tshark decodes for any opcode. */
    Map<String, String> envelope() {
        return envelope;
    }

    /** The fields after the BTH. */
    Map<String, String> body() {
        return body;
    }

    private int payloadLength() {
        if (opcode.operation() == Operation.ATOMIC_WRITE) {
            return 8;
        }
        if (!opcode.operation().carriesPayload()) {
            return 0;
        }
        return opcode.position().ends() ? 40 + opcode.code() % 7 : 4096;
    }

    private void fillBaseHeader(int padCount) {
        envelope.put("infiniband.bth.opcode", "" + opcode.code());
        envelope.put("infiniband.bth.padcnt", "" + padCount);
        envelope.put("infiniband.bth.tver", "0");
        packet.bth()
                .solicitedEvent(decimal(envelope, "infiniband.bth.se", 1) == 1)
                .migrationRequest(decimal(envelope, "infiniband.bth.m", 1) == 1)
                .ackRequest(decimal(envelope, "infiniband.bth.a", 1) == 1)
                .partitionKey((int) decimal(envelope, "infiniband.bth.p_key", 16))
                .destinationQp((int) hex(envelope, "infiniband.bth.destqp", 24, "0x%06x"))
                .psn((int) decimal(envelope, "infiniband.bth.psn", 24));
    }

    private void fill(Header header) {
        switch (header) {
            case RETH -> packet.reth().set(address(), remoteKey(), decimal(body, "infiniband.reth.dmalen", 32));
            case ATOMIC_ETH ->
                packet.atomicEth()
                        .set(
                                address(),
                                remoteKey(),
                                decimal(body, "infiniband.atomiceth.swapdt", 64),
                                decimal(body, "infiniband.atomiceth.cmpdt", 64));
            case AETH ->
                packet.aeth().set((int) decimal(body, "infiniband.aeth.syndrome", 7), (int)
                        decimal(body, "infiniband.aeth.msn", 24));
            case ATOMIC_ACK_ETH -> packet.originalValue(decimal(body, "infiniband.atomicacketh.origremdt", 64));
            case DETH ->
                packet.deth().set((int) hex(body, "infiniband.deth.q_key", 32, "0x%016x"), (int)
                        hex(body, "infiniband.deth.srcqp", 24, "0x%08x"));
            case IMMDT -> packet.immediateData((int) hex(body, "infiniband.immdt", 32, "%08x"));
            case IETH -> packet.invalidateKey((int) hex(body, "infiniband.ieth", 32, "%08x"));
            // tshark knows no opcode that has one of these.
            case XRCETH -> packet.srqNumber((int) bits(24));
            case FETH -> packet.feth().set(1, 2);
            case CNP_RESERVED -> {}
        }
    }

    private Datagram seal(Flow flow) {
        String ip = flow.isIpv4() ? "ip" : "ipv6";
        int trafficClass = (int)
                (flow.isIpv4() ? hex(envelope, "ip.dsfield", 8, "0x%02x") : hex(envelope, "ipv6.tclass", 8, "0x%08x"));
        int word = FragmentWord.DEFAULT;
        if (flow.isIpv4()) {
            word = FragmentWord.of((int) hex(envelope, "ip.id", 16, "0x%04x"));
            envelope.put("ip.flags.df", "1");
            envelope.put("ip.checksum.status", "1"); // good
        }
        packet.icrc(new Icrc().of(flow, packet) ^ FragmentWord.icrcDifference(word, packet.length()));
        body.put("infiniband.invariant.crc", "0x%08x".formatted(Integer.reverseBytes(packet.icrc())));
        envelope.put(ip + ".src", flow.source().toString());
        envelope.put(ip + ".dst", flow.destination().toString());
        envelope.put("udp.srcport", "" + flow.sourcePort());
        envelope.put("udp.length", "" + (8 + packet.length()));
        return new Datagram(flow, trafficClass, word, packet.buffer(), 0, packet.length());
    }

    private long address() {
        return hex(body, "infiniband.reth.va", 64, "0x%016x");
    }

    private int remoteKey() {
        return (int) hex(body, "infiniband.reth.r_key", 32, "0x%08x");
    }

    private long decimal(Map<String, String> fields, String name, int width) {
        long value = bits(width);
        fields.put(name, Long.toUnsignedString(value));
        return value;
    }

    private long hex(Map<String, String> fields, String name, int width, String format) {
        long value = bits(width);
        fields.put(name, format.formatted(value));
        return value;
    }

    private long bits(int width) {
        return random.nextLong() >>> (Long.SIZE - width);
    }
}
