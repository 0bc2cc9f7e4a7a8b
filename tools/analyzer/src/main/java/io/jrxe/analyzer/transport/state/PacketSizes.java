package io.jrxe.analyzer.transport.state;

import io.jrxe.analyzer.decode.Packet;
import io.jrxe.wire.Psn;
import org.jspecify.annotations.Nullable;

/** What one sender's payloads reveal of its path MTU. */
public final class PacketSizes {
    public static final int MIN_MTU = 256;
    public static final int MAX_MTU = 4096;

    private final Sender sender;

    /** The size of FIRST and MIDDLE packets, or 0 before there is one. */
    public int mtu;

    /** Evidence from the way a READ was numbered. */
    private @Nullable Mismatch numbering;

    public @Nullable Packet full;
    public @Nullable Packet largest;
    public boolean reported;

    /** The sender's packet fits the size {@code used}, and the other packet the path MTU {@code expected}. */
    public record Mismatch(
            Conflict conflict,
            int used,
            int expected,
            Packet packet,
            @Nullable Packet other) {}

    public enum Conflict {
        READ_NUMBERING,
        PEER_PACKETS,
        CM_AGREEMENT
    }

    PacketSizes(Sender sender) {
        this.sender = sender;
    }

    public static boolean isMtu(long size) {
        return size >= MIN_MTU && size <= MAX_MTU && Long.bitCount(size) == 1;
    }

    /** The largest MTU at which a message takes this many PSNs, or 0. */
    public static int mtuForSpan(long length, long span) {
        for (int mtu = MAX_MTU; mtu >= MIN_MTU; mtu /= 2) {
            if (Psn.packets(length, mtu) == span) {
                return mtu;
            }
        }
        return 0;
    }

    /** Notes that this end gave a READ as many PSNs as it takes at some other MTU than the responder's. */
    void misnumbered(Packet read, Packet following, int impliedMtu) {
        if (numbering == null) {
            numbering = new Mismatch(Conflict.READ_NUMBERING, impliedMtu, sender.mtu(), read, following);
        }
    }

    /** How this sender's packets contradict its peer or the CM, if they do. */
    public @Nullable Mismatch mismatch() {
        PacketSizes other = sender.peer().sizes;
        int expected = other.mtu != 0 ? other.mtu : sender.negotiatedMtu;
        Packet witness = full != null ? full : largest;
        if (witness == null
                || expected == 0
                || (full != null ? mtu == expected : witness.payloadLength() <= expected)) {
            return numbering;
        }
        return other.mtu != 0
                ? new Mismatch(Conflict.PEER_PACKETS, witness.payloadLength(), expected, witness, other.full)
                : new Mismatch(Conflict.CM_AGREEMENT, witness.payloadLength(), expected, witness, sender.negotiation);
    }

    public void markReported() {
        reported = true;
        sender.peer().sizes.reported = true;
    }
}
