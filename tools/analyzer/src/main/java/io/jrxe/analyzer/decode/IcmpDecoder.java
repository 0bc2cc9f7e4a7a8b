package io.jrxe.analyzer.decode;

import io.jrxe.wire.frame.FrameReader;
import java.util.function.Consumer;
import java.util.function.IntPredicate;

/** Finds the ICMP errors that quote a RoCE packet, which can explain why RoCE stopped. */
final class IcmpDecoder {
    private IcmpDecoder() {}

    static void decode(Cursor cursor, long frame, FrameReader.Ip outer, IntPredicate isRocePort, Consumer<Event> sink) {
        if (!cursor.enter(8)) {
            return;
        }
        boolean ipv4 = outer.source().isIpv4();
        int type = cursor.unsigned8(0);
        int code = cursor.unsigned8(1);
        boolean unreachable = type == (ipv4 ? 3 : 1);
        boolean tooBig = ipv4 ? unreachable && code == 4 : type == 2;
        String meaning;
        if (tooBig) {
            meaning = "packet too big for a link of MTU " + cursor.unsigned16(6);
        } else if (unreachable) {
            meaning = unreachable(ipv4, code);
        } else if (type == (ipv4 ? 11 : 3)) {
            meaning = "time exceeded";
        } else {
            return;
        }
        cursor.skip(8);
        FrameReader.Ip quoted = cursor.ip();
        if (quoted != null
                && quoted.protocol() == FrameReader.PROTOCOL_UDP
                && cursor.remaining() >= 4
                && isRocePort.test(cursor.unsigned16(2))) {
            sink.accept(new IcmpError(
                    frame, cursor.nanos, outer.source(), quoted.source(), quoted.destination(), meaning, tooBig));
        }
    }

    private static String unreachable(boolean ipv4, int code) {
        if (code == (ipv4 ? 3 : 4)) {
            return "port unreachable";
        }
        boolean prohibited = ipv4 ? code == 9 || code == 10 || code == 13 : code == 1;
        return prohibited ? "administratively prohibited" : "destination unreachable";
    }
}
