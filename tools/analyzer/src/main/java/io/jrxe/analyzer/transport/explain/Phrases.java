package io.jrxe.analyzer.transport.explain;

import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.transport.state.MessageLog;
import io.jrxe.analyzer.transport.state.PacketSizes;
import io.jrxe.analyzer.transport.state.Sender;
import io.jrxe.wire.Header;
import java.util.Objects;

/** Words that several findings share. */
public final class Phrases {
    static final String DELAY_EFFECT = "A delay at most, while the retries last. Nothing is delivered twice.";
    static final String UNRELIABLE_EFFECT =
            "The whole message is dropped in silence, while its sender sees a successful completion.";
    static final String DEPTH_ADVICE =
            "Keep the requester's max_rd_atomic (initiator_depth) at or below the responder's max_dest_rd_atomic (responder_resources).";
    static final String MTU_ADVICE =
            "Give both QPs the same path_mtu: the smaller of the two ports' active_mtu, which ibv_devinfo shows.";

    private Phrases() {}

    static String lossAdvice(Sender sender) {
        return "Look for drops along the path: switch port discards, the NICs' counters (ethtool -S), and for a software device its socket buffer. "
                + (sender.counters.usesEcn()
                        ? "ECN is on, so if a buffer overflows, mark earlier or add PFC on this priority."
                        : "RoCE needs PFC or ECN on the priority that it uses.");
    }

    /** The request in words, such as "the WRITE of 512 bytes at PSN 7". */
    public static String describe(Packet packet) {
        return describePacket(packet) + (packet.srqNumber() < 0 ? "" : " for SRQ " + packet.srqNumber());
    }

    private static String describePacket(Packet packet) {
        String what = MessageLog.operationName(packet);
        long length = packet.remoteLength() >= 0 ? packet.remoteLength() : packet.payloadLength();
        if (!packet.startsMessage() || (!packet.endsMessage() && packet.remoteLength() < 0)) {
            return "the " + Objects.requireNonNull(packet.opcode()).position() + " packet of a " + what + " at PSN "
                    + packet.psn();
        }
        return "the " + what + (packet.has(Header.ATOMIC_ETH) ? "" : " of " + length + " bytes") + " at PSN "
                + packet.psn();
    }

    public static String describe(Sender sender, PacketSizes.Mismatch mismatch) {
        String peer = sender.peer().name();
        String sends = " sends packets of " + mismatch.used() + " bytes, but ";
        String conflict = switch (mismatch.conflict()) {
            case READ_NUMBERING ->
                " numbered its READ of " + mismatch.packet().remoteLength() + " bytes at PSN "
                        + mismatch.packet().psn() + " for a path MTU of " + mismatch.used() + ", but " + peer
                        + " uses ";
            case PEER_PACKETS -> sends + peer + " uses a path MTU of ";
            case CM_AGREEMENT -> sends + "the CM agreed on a path MTU of ";
        };
        return sender.name() + conflict + mismatch.expected() + ".";
    }
}
