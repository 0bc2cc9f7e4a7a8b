package io.jrxe.properties.monitor;

import io.jrxe.wire.Datagram;
import io.jrxe.wire.Flow;
import io.jrxe.wire.FragmentWord;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Optional;

/** Wraps any bytes at all as a datagram. */
public final class Datagrams {
    private Datagrams() {}

    public static Datagram of(Flow flow, byte[] bytes) {
        return new Datagram(flow, 0, FragmentWord.DEFAULT, ByteBuffer.wrap(bytes), 0, bytes.length);
    }

    /** Empty if the length or the ICRC is wrong. */
    public static Optional<Frame> intact(Datagram datagram) {
        return Frame.decode(datagram.bytes()).filter(frame -> Frame.hasRightIcrc(datagram.toEthernetFrame()));
    }

    /** With the right ICRC as the last four bytes, if there is room for a BTH before them. */
    public static Datagram sealed(Flow flow, byte[] bytes) {
        byte[] copy = bytes.clone();
        if (copy.length >= 16) {
            int icrc = Frame.icrcOf(of(flow, copy).toEthernetFrame());
            ByteBuffer.wrap(copy).order(ByteOrder.LITTLE_ENDIAN).putInt(copy.length - 4, icrc);
        }
        return of(flow, copy);
    }
}
