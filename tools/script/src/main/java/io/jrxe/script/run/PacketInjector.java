package io.jrxe.script.run;

import io.jrxe.script.syntax.HeaderField;
import io.jrxe.script.syntax.PacketKind;
import io.jrxe.script.syntax.Statement;
import io.jrxe.script.syntax.Value;
import io.jrxe.verbs.RemoteAddress;
import io.jrxe.wire.BthView;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Flow;
import io.jrxe.wire.FragmentWord;
import io.jrxe.wire.Icrc;
import io.jrxe.wire.IpAddress;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.PacketView;
import io.jrxe.wire.Syndrome;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;

/** Builds the packets that the script sends itself. They may be wrong in any way. */
final class PacketInjector {
    private static final byte FILL = 'Z';
    private static final int SOURCE_PORT = 0xC000;

    private final Declarations declared;

    PacketInjector(Declarations declared) {
        this.declared = declared;
    }

    /** The packet with this index in the line's {@code count}. */
    Datagram build(Statement line, int index) {
        DeclaredQp from = declared.endpoint(line.subject());
        DeclaredQp to = declared.endpoint(line.word("to"));
        PacketKind kind = PacketKind.of(line.word("packet"), from.service());
        IpAddress source = from.side.address;
        Flow flow = new Flow(
                line.flag("wrong_source") ? new IpAddress(source.high(), source.low() ^ 0x80) : source,
                to.side.hasDevice() ? SOURCE_PORT : from.side.udpPort,
                to.side.address,
                to.side.udpPort);
        PacketView packet = kind.isRaw() ? raw(line.value("data")) : withHeaders(line, kind, from, to, index);
        if (packet.length() >= BthView.LENGTH + Icrc.LENGTH) {
            packet.icrc(new Icrc().of(flow, packet) ^ (line.flag("bad_icrc") ? -1 : 0));
        }
        return new Datagram(
                flow,
                0,
                FragmentWord.DEFAULT,
                packet.buffer(),
                0,
                Math.max(0, packet.length() - line.integer("cut", 0)));
    }

    private static PacketView raw(Value data) {
        byte[] bytes = Arrays.copyOf(
                data.repeated(data.bytes().capacity()), data.bytes().capacity() + Icrc.LENGTH);
        PacketView packet = new PacketView();
        packet.wrap(ByteBuffer.wrap(bytes), 0, bytes.length);
        return packet;
    }

    private PacketView withHeaders(Statement line, PacketKind kind, DeclaredQp from, DeclaredQp to, int index) {
        Opcode opcode = kind.opcode();
        int payload = (int) kind.payloadOf(line, to.mtu());
        ByteBuffer buffer = ByteBuffer.allocate(payload + 64);
        // A reserved opcode has a BTH and nothing else, like a SEND.
        PacketView packet = new PacketView().begin(buffer, 0, opcode != null ? opcode : Opcode.RC_SEND_ONLY, payload);
        buffer.put(0, (byte) kind.code());
        Arrays.fill(buffer.array(), packet.payloadOffset(), packet.payloadOffset() + payload, FILL);
        line.find("data").ifPresent(data -> buffer.put(packet.payloadOffset(), data.repeated(payload)));

        RemoteAddress place = declared.place(line, "va", "rkey", declared.area(to.side.name));
        Map<String, Number> defaults = Map.of(
                "qp",
                to.number,
                "va",
                place.address(),
                "rkey",
                place.rkey(),
                "length",
                payload,
                "qkey",
                to.qkey(),
                "src_qp",
                from.number,
                "srq",
                declared.defaultSrqNumber(to.side),
                "placement",
                1,
                "syndrome",
                kind.leastSyndrome() == 0 ? Syndrome.ACK_WITHOUT_CREDITS : kind.leastSyndrome());
        int firstPsn = opcode != null && opcode.operation().isResponse() ? to.firstPsn : from.firstPsn;
        for (HeaderField field : HeaderField.of(opcode)) {
            Value value = line.values().get(field.name());
            Number usual = defaults.get(field.name());
            if (value != null) {
                field.set(
                        packet,
                        declared.resolve(value.field(), value.term(), firstPsn)
                                + (field.name().equals("psn") ? index : 0));
            } else if (usual != null) {
                field.set(packet, usual.longValue());
            }
        }
        return packet;
    }
}
