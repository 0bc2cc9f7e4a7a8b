package io.jrxe.analyzer.decode;

import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.IntPredicate;

/** Frames that are not RoCE, and can explain why RoCE stopped. */
final class ControlFrames {
    static final int ETHERTYPE_MAC_CONTROL = 0x8808;

    private static final int PAUSE_OPCODE = 0x0001;
    private static final int PFC_OPCODE = 0x0101;
    private static final int PRIORITIES = 8;

    private ControlFrames() {}

    static void pause(Cursor cursor, long frame, String source, String destination, Consumer<Event> sink) {
        if (cursor.remaining() >= 4 && cursor.unsigned16(0) == PAUSE_OPCODE) {
            sink.accept(new Pause(frame, cursor.nanos, source, destination, false, Map.of(0, cursor.unsigned16(2))));
        } else if (cursor.remaining() >= 4 + 2 * PRIORITIES && cursor.unsigned16(0) == PFC_OPCODE) {
            Map<Integer, Integer> quanta = new TreeMap<>();
            for (int priority = 0; priority < PRIORITIES; priority++) {
                if ((cursor.unsigned8(3) >> priority & 1) != 0) {
                    quanta.put(priority, cursor.unsigned16(4 + 2 * priority));
                }
            }
            sink.accept(new Pause(frame, cursor.nanos, source, destination, true, quanta));
        }
    }

    static void icmp(Cursor cursor, long frame, IpHeader outer, IntPredicate isRocePort, Consumer<Event> sink) {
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
        cursor.at += 8;
        IpHeader quoted = IpHeader.read(cursor);
        if (quoted != null
                && quoted.protocol() == 17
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
