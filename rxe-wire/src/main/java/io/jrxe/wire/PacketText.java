package io.jrxe.wire;

import io.jrxe.wire.cm.CmView;

/** A packet as one line of text. */
public final class PacketText {
    private PacketText() {}

    /** Short enough for the arrow of a ladder diagram, such as "WRITE_FIRST psn=7 1024 B". */
    public static String brief(PacketView packet) {
        Opcode opcode = packet.opcode();
        String psn = " psn=" + packet.bth().psn();
        if (opcode == null) {
            return name(packet) + psn;
        }
        CmView message = opcode == Opcode.UD_SEND_ONLY && packet.bth().destinationQp() == CmView.QP_NUMBER
                ? CmView.of(packet.buffer(), packet.payloadOffset(), packet.payloadLength())
                : null;
        if (message != null) {
            return "CM " + message.type();
        }
        if (opcode.operation() == Operation.ACKNOWLEDGE) {
            return Syndrome.describe(packet.aeth().syndrome()) + psn;
        }
        String text = opcode.name().replaceFirst("^RC_", "").replace("RDMA_", "") + psn;
        if (opcode.operation() == Operation.RDMA_READ_REQUEST) {
            return text + " for " + packet.reth().length() + " B";
        }
        return opcode.operation().carriesPayload() ? text + " " + packet.payloadLength() + " B" : text;
    }

    /** The opcode's name and the fields of every header. */
    public static String full(PacketView packet) {
        BthView bth = packet.bth();
        StringBuilder text = new StringBuilder(name(packet));
        text.append(" qp=").append(bth.destinationQp()).append(" psn=").append(bth.psn());
        text.append(bth.ackRequest() ? " ackreq" : "").append(bth.solicitedEvent() ? " solicited" : "");
        appendExtensionHeaders(packet, text);
        if (packet.payloadLength() > 0) {
            text.append(" payload=").append(packet.payloadLength());
        }
        return text.toString();
    }

    private static String name(PacketView packet) {
        Opcode opcode = packet.opcode();
        return opcode != null
                ? opcode.name()
                : String.format("OPCODE_0x%02x", packet.bth().opcode());
    }

    private static void appendExtensionHeaders(PacketView packet, StringBuilder text) {
        if (packet.has(Header.XRCETH)) {
            text.append(" srq=").append(packet.srqNumber());
        }
        if (packet.has(Header.DETH)) {
            hex(text, "qkey", packet.deth().queueKey());
            text.append(" src_qp=").append(packet.deth().sourceQp());
        }
        if (packet.has(Header.FETH)) {
            text.append(" selectivity=").append(packet.feth().selectivity());
            text.append(" placement=").append(packet.feth().placement());
        }
        if (packet.has(Header.RETH)) {
            hex(text, "va", packet.reth().virtualAddress());
            hex(text, "rkey", packet.reth().remoteKey());
            text.append(" length=").append(packet.reth().length());
        }
        if (packet.has(Header.ATOMIC_ETH)) {
            appendAtomic(packet, text);
        }
        if (packet.has(Header.AETH)) {
            int syndrome = packet.aeth().syndrome();
            text.append(" [")
                    .append(Syndrome.describe(syndrome))
                    .append("] msn=")
                    .append(packet.aeth().msn());
            if (syndrome < Syndrome.ACK_WITHOUT_CREDITS) {
                text.append(" credits=").append(Syndrome.credits(syndrome));
            }
        }
        if (packet.has(Header.ATOMIC_ACK_ETH)) {
            hex(text, "original", packet.originalValue());
        }
        if (packet.has(Header.IMMDT)) {
            hex(text, "imm", packet.immediateData());
        }
        if (packet.has(Header.IETH)) {
            hex(text, "invalidate", packet.invalidateKey());
        }
    }

    private static void appendAtomic(PacketView packet, StringBuilder text) {
        AtomicEthView atomic = packet.atomicEth();
        hex(text, "va", atomic.virtualAddress());
        hex(text, "rkey", atomic.remoteKey());
        Opcode opcode = packet.opcode();
        if (opcode != null && opcode.operation() == Operation.COMPARE_SWAP) {
            hex(text, "compare", atomic.compare());
            hex(text, "swap", atomic.swapOrAdd());
        } else {
            hex(text, "add", atomic.swapOrAdd());
        }
    }

    private static void hex(StringBuilder text, String name, int value) {
        hex(text, name, Integer.toUnsignedLong(value));
    }

    private static void hex(StringBuilder text, String name, long value) {
        text.append(' ').append(name).append("=0x").append(Long.toHexString(value));
    }
}
