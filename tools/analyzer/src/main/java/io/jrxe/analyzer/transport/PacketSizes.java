package io.jrxe.analyzer.transport;

import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.finding.Code;
import io.jrxe.analyzer.finding.Evidence;
import io.jrxe.analyzer.finding.Severity;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Position;
import io.jrxe.wire.Psn;
import org.jspecify.annotations.Nullable;

/** Infers one sender's path MTU from its payloads, and checks them against it. */
final class PacketSizes {
    static final int MIN_MTU = 256;
    static final int MAX_MTU = 4096;
    static final String MTU_ADVICE =
            "Give both QPs the same path_mtu: the smaller of the two ports' active_mtu, which ibv_devinfo shows.";

    private final Direction sender;

    /** The size of FIRST and MIDDLE packets, or 0 before there is one. */
    int mtu;

    /** Evidence from the way a READ was numbered. */
    private @Nullable Mismatch numbering;

    private @Nullable Packet full;
    private @Nullable Packet largest;
    private boolean reported;

    record Mismatch(String text, Packet packet, @Nullable Packet other) {}

    PacketSizes(Direction sender) {
        this.sender = sender;
    }

    static boolean isMtu(long size) {
        return size >= MIN_MTU && size <= MAX_MTU && Long.bitCount(size) == 1;
    }

    /** The largest MTU at which a message takes this many PSNs, or 0. */
    static int mtuForSpan(long length, long span) {
        for (int mtu = MAX_MTU; mtu >= MIN_MTU; mtu /= 2) {
            if (Psn.packets(length, mtu) == span) {
                return mtu;
            }
        }
        return 0;
    }

    void check(Packet packet, Opcode opcode) {
        int size = packet.payloadLength();
        if (!opcode.operation().carriesPayload()) {
            if (size > 0) {
                sender.violation(
                        "only SEND, WRITE and READ response packets carry data",
                        "sent a payload of " + size + " bytes",
                        packet,
                        null);
            }
            return;
        }
        if (!opcode.position().ends()) {
            checkFull(packet, size);
        } else if (size == 0 && opcode.position() == Position.LAST) {
            sender.violation("a LAST packet carries at least one byte", "sent an empty packet", packet, null);
        } else if (size > (mtu == 0 ? MAX_MTU : mtu)) {
            sender.violation(
                    "no payload exceeds the path MTU",
                    "sent " + size + " bytes at an MTU of at most " + (mtu == 0 ? MAX_MTU : mtu),
                    packet,
                    full);
        } else if (largest == null || size > largest.payloadLength()) {
            largest = packet;
        }
    }

    private void checkFull(Packet packet, int size) {
        if (mtu == 0 && isMtu(size) && packet.padCount() == 0) {
            mtu = size;
            full = packet;
        }
        if (size != mtu || packet.padCount() != 0) {
            String deed = "sent " + size + " bytes and " + packet.padCount() + " of pad"
                    + (mtu == 0 ? "" : " after full packets of " + mtu);
            sender.violation("FIRST and MIDDLE packets carry exactly one path MTU and no pad", deed, packet, full);
        }
    }

    /** Notes that this end gave a READ as many PSNs as it takes at some other MTU than the responder's. */
    void misnumbered(Packet read, Packet following, int impliedMtu) {
        if (numbering == null) {
            numbering = new Mismatch(
                    sender.sender() + " numbered its READ of " + read.remoteLength() + " bytes at PSN " + read.psn()
                            + " for a path MTU of " + impliedMtu + ", but "
                            + sender.peer().sender() + " uses " + sender.mtu() + ".",
                    read,
                    following);
        }
    }

    /** How this sender's packets contradict its peer or the CM, if they do. */
    @Nullable
    Mismatch mismatch() {
        PacketSizes other = sender.peer().sizes;
        int expected = other.mtu != 0 ? other.mtu : sender.negotiatedMtu;
        Packet witness = full != null ? full : largest;
        if (witness == null
                || expected == 0
                || (full != null ? mtu == expected : witness.payloadLength() <= expected)) {
            return numbering;
        }
        String theirs =
                other.mtu != 0 ? sender.peer().sender() + " uses a path MTU of " : "the CM agreed on a path MTU of ";
        return new Mismatch(
                sender.sender() + " sends packets of " + witness.payloadLength() + " bytes, but " + theirs + expected
                        + ".",
                witness,
                other.mtu != 0 ? other.full : sender.negotiation);
    }

    void markReported() {
        reported = true;
        sender.peer().sizes.reported = true;
    }

    void reportMismatch() {
        Mismatch mismatch = mismatch();
        if (mismatch != null && !reported) {
            markReported();
            sender.context.findings.add(sender.occurrence(Code.MTU_MISMATCH, Severity.WARNING, "")
                    .at(mismatch.packet.psn(), Evidence.of(mismatch.packet, mismatch.other))
                    .summary(mismatch.text)
                    .effect(
                            "Small messages work. Larger ones fail with IBV_WC_REM_INV_REQ_ERR, or READs with IBV_WC_LOC_LEN_ERR, wherever the receiver checks sizes.")
                    .advice(MTU_ADVICE));
        }
    }
}
