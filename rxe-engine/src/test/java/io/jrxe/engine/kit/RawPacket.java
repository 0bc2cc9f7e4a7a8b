package io.jrxe.engine.kit;

import static io.jrxe.wire.Opcode.RC_ACKNOWLEDGE;

import io.jrxe.verbs.RemoteAddress;
import io.jrxe.wire.Flow;
import io.jrxe.wire.Header;
import io.jrxe.wire.Icrc;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.PacketView;
import io.jrxe.wire.Psn;
import io.jrxe.wire.Syndrome;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Consumer;

/** A packet for a {@link RawPeer} to send, right or wrong. Its PSN counts from the test's first. */
public final class RawPacket {
    /** Every payload byte. */
    public static final byte FILL = 0x5A;

    private final Opcode opcode;
    private final int psn;
    private int payloadLength;
    private Consumer<PacketView> edits = view -> {};

    private RawPacket(Opcode opcode, int psn) {
        this.opcode = opcode;
        this.psn = psn;
    }

    /** Its extension headers are zero, except that an AETH is an ACK without credits. */
    public static RawPacket packet(Opcode opcode, int psn) {
        RawPacket packet = new RawPacket(opcode, psn);
        return opcode.has(Header.AETH) ? packet.aeth(Syndrome.ACK_WITHOUT_CREDITS, 0) : packet;
    }

    public static RawPacket ack(int psn) {
        return packet(RC_ACKNOWLEDGE, psn);
    }

    public static RawPacket nak(int psn, int syndrome) {
        return ack(psn).aeth(syndrome, 0);
    }

    public RawPacket payload(int length) {
        payloadLength = length;
        return this;
    }

    public RawPacket ackRequest() {
        return edit(view -> view.bth().ackRequest(true));
    }

    public RawPacket reth(RemoteAddress target, long length) {
        return edit(view -> view.reth().set(target.address(), target.rkey(), length));
    }

    public RawPacket atomic(RemoteAddress word, long swapOrAdd, long compare) {
        return edit(view -> view.atomicEth().set(word.address(), word.rkey(), swapOrAdd, compare));
    }

    public RawPacket aeth(int syndrome, int msn) {
        return edit(view -> view.aeth().set(syndrome, msn));
    }

    /** Sets one byte, counted from the start of the BTH. */
    public RawPacket withByte(int offset, int value) {
        return edit(view -> view.buffer().put(offset, (byte) value));
    }

    /** Any change, made before the ICRC is computed. */
    public RawPacket edit(Consumer<PacketView> change) {
        edits = edits.andThen(change);
        return this;
    }

    byte[] encode(Flow flow, int destinationQp, int firstPsn) {
        ByteBuffer buffer = ByteBuffer.allocate(payloadLength + 64);
        PacketView view = new PacketView().begin(buffer, 0, opcode, payloadLength);
        view.bth().destinationQp(destinationQp).psn(Psn.add(firstPsn, psn));
        Arrays.fill(buffer.array(), view.payloadOffset(), view.payloadOffset() + payloadLength, FILL);
        edits.accept(view);
        view.icrc(new Icrc().of(flow, view));
        return Arrays.copyOf(buffer.array(), view.length());
    }
}
