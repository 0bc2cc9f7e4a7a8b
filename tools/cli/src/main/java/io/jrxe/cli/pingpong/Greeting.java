package io.jrxe.cli.pingpong;

import io.jrxe.cli.device.Session;
import io.jrxe.cli.support.CommandException;
import io.jrxe.cli.support.JsonLine;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.QpEndpoint;
import io.jrxe.wire.Flow;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What each end tells the other over TCP: "LID:QPN:PSN:GID" in hex, and a NUL. RoCE has no LIDs, so the stock program
 * sends 0 and ignores what it gets. A jrxe device that is not on port 4791 puts its UDP port there.
 */
record Greeting(int lid, int qpNumber, int psn, Gid gid) {
    static final int LENGTH = 52;

    private static final Pattern FORM =
            Pattern.compile("(\\p{XDigit}{4}):(\\p{XDigit}{6}):(\\p{XDigit}{6}):(\\p{XDigit}{16})(\\p{XDigit}{16})\0");

    static Greeting of(QpEndpoint endpoint) {
        int port = endpoint.address().udpPort();
        return new Greeting(
                port == Flow.ROCE_PORT ? 0 : port,
                endpoint.qpNumber(),
                endpoint.psn(),
                endpoint.address().gid());
    }

    static Greeting parse(ByteBuffer bytes) {
        Matcher fields = FORM.matcher(StandardCharsets.ISO_8859_1.decode(bytes));
        if (!fields.matches()) {
            throw CommandException.failure("the peer is not a pingpong program: it did not send LID:QPN:PSN:GID");
        }
        Gid gid =
                new Gid(HexFormat.fromHexDigitsToLong(fields.group(4)), HexFormat.fromHexDigitsToLong(fields.group(5)));
        if (gid.equals(new Gid(0, 0))) {
            throw CommandException.failure("the peer sent no GID; start it with -g and the index of a RoCE v2 GID");
        }
        return new Greeting(
                HexFormat.fromHexDigits(fields.group(1)),
                HexFormat.fromHexDigits(fields.group(2)),
                HexFormat.fromHexDigits(fields.group(3)),
                gid);
    }

    byte[] toBytes() {
        return String.format("%04x:%06x:%06x:%016x%016x\0", lid, qpNumber, psn, gid.subnetPrefix(), gid.interfaceId())
                .getBytes(StandardCharsets.US_ASCII);
    }

    int udpPort() {
        return lid == 0 ? Flow.ROCE_PORT : lid;
    }

    /** Prints the stock program's line for the "local" or "remote" end. */
    void report(Session session, String end) {
        session.report(
                String.format(
                        "  %-15s LID 0x%04x, QPN 0x%06x, PSN 0x%06x, GID %s",
                        end + " address:", lid, qpNumber, psn, gid.toString()),
                toJson(end));
    }

    JsonLine toJson(String end) {
        return new JsonLine()
                .put("event", end)
                .put("qpn", qpNumber)
                .put("psn", psn)
                .put("gid", gid.toString())
                .put("udp_port", udpPort());
    }
}
