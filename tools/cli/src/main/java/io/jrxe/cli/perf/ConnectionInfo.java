package io.jrxe.cli.perf;

import io.jrxe.cli.device.ControlChannel;
import io.jrxe.cli.support.CommandException;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.RemoteAddress;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;

/** What one end tells the other about itself, in order to connect. */
record ConnectionInfo(
        Gid gid, int udpPort, Mtu mtu, int responderDepth, RemoteAddress source, RemoteAddress slots, List<Qp> qps) {
    private static final int FIXED_BYTES = 52;
    private static final int QP_BYTES = 8;

    record Qp(int number, int psn) {}

    static ConnectionInfo read(ControlChannel channel, int qpCount) {
        ByteBuffer bytes = channel.read(FIXED_BYTES + qpCount * QP_BYTES, "its QP numbers");
        return new ConnectionInfo(
                new Gid(bytes.getLong(), bytes.getLong()),
                field(bytes, "UDP port", 0xFFFF),
                Mtu.of(Mtu.MTU_256.bytes() << field(bytes, "MTU", Mtu.values().length - 1)),
                field(bytes, "IRD", 0xFF),
                new RemoteAddress(bytes.getLong(), bytes.getInt()),
                new RemoteAddress(bytes.getLong(), bytes.getInt()),
                IntStream.range(0, qpCount)
                        .mapToObj(i -> new Qp(field(bytes, "QP number", 0xFF_FFFF), field(bytes, "PSN", 0xFF_FFFF)))
                        .toList());
    }

    byte[] toBytes() {
        ByteBuffer bytes = ByteBuffer.allocate(FIXED_BYTES + qps.size() * QP_BYTES);
        bytes.putLong(gid.subnetPrefix()).putLong(gid.interfaceId()).putInt(udpPort);
        bytes.putInt(Integer.numberOfTrailingZeros(mtu.bytes() / Mtu.MTU_256.bytes()))
                .putInt(responderDepth);
        bytes.putLong(source.address())
                .putInt(source.rkey())
                .putLong(slots.address())
                .putInt(slots.rkey());
        qps.forEach(qp -> bytes.putInt(qp.number()).putInt(qp.psn()));
        return bytes.array();
    }

    private static int field(ByteBuffer bytes, String name, int most) {
        int value = bytes.getInt();
        if (value < 0 || value > most) {
            throw CommandException.failure("the peer sent the impossible " + name + " " + value);
        }
        return value;
    }
}
