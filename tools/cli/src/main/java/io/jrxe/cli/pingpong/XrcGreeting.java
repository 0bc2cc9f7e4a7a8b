package io.jrxe.cli.pingpong;

import io.jrxe.cli.device.Session;
import io.jrxe.cli.support.CommandException;
import io.jrxe.cli.support.JsonLine;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What {@code ibv_xsrq_pingpong} tells its peer: "LID:TARGET:INITIATOR:PSN:SRQN:GID" in hex, and a NUL.
 *
 * @param initiator the sending QP, as the other programs would describe it
 */
record XrcGreeting(Greeting initiator, int targetNumber, int srqNumber) {
    static final int LENGTH = 66;

    private static final Pattern FORM = Pattern.compile(
            "(\\p{XDigit}{4}):(\\p{XDigit}{6})(:\\p{XDigit}{6}:\\p{XDigit}{6}):(\\p{XDigit}{6})(:\\p{XDigit}{32}\0)");

    static XrcGreeting parse(ByteBuffer bytes) {
        Matcher fields = FORM.matcher(StandardCharsets.ISO_8859_1.decode(bytes));
        if (!fields.matches()) {
            throw CommandException.failure(
                    "the peer is not an XRC pingpong program: it did not send LID:QPN:QPN:PSN:SRQN:GID");
        }
        return new XrcGreeting(
                Greeting.parse(StandardCharsets.US_ASCII.encode(fields.group(1) + fields.group(3) + fields.group(5))),
                HexFormat.fromHexDigits(fields.group(2)),
                HexFormat.fromHexDigits(fields.group(4)));
    }

    byte[] toBytes() {
        return String.format(
                        "%04x:%06x:%06x:%06x:%06x:%016x%016x\0",
                        initiator.lid(),
                        targetNumber,
                        initiator.qpNumber(),
                        initiator.psn(),
                        srqNumber,
                        initiator.gid().subnetPrefix(),
                        initiator.gid().interfaceId())
                .getBytes(StandardCharsets.US_ASCII);
    }

    boolean isOnDeviceOf(XrcGreeting other) {
        return initiator.gid().equals(other.initiator.gid()) && initiator.udpPort() == other.initiator.udpPort();
    }

    /** Prints the stock program's line for the "local" or "remote" end. */
    void report(Session session, String end) {
        JsonLine json = initiator.toJson(end).put("target_qpn", targetNumber).put("srqn", srqNumber);
        session.report(
                String.format(
                        "%8s: LID %04x, QPN RECV %06x SEND %06x, PSN %06x, SRQN %06x, GID %s",
                        end,
                        initiator.lid(),
                        targetNumber,
                        initiator.qpNumber(),
                        initiator.psn(),
                        srqNumber,
                        initiator.gid()),
                json);
    }
}
