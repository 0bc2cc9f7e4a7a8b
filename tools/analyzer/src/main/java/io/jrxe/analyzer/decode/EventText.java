package io.jrxe.analyzer.decode;

import io.jrxe.text.Words;
import io.jrxe.wire.PacketText;
import io.jrxe.wire.Timeouts;
import io.jrxe.wire.cm.CmField;
import io.jrxe.wire.cm.CmReasons;
import io.jrxe.wire.cm.CmView;

/** Events as one line each. */
public final class EventText {
    private EventText() {}

    public static String line(Packet packet) {
        Envelope envelope = packet.envelope();
        StringBuilder line = start(packet, envelope.sourceText(), envelope.destinationText());
        line.append(needsNoContext(packet) ? PacketText.full(packet.view()) : bare(packet));
        CmView cm = packet.cm();
        if (cm != null) {
            line.append(" CM ").append(cm.type()).append(details(cm));
        }
        if (packet.congestionMarked()) {
            line.append(" [congestion experienced]");
        }
        if (packet.segment() > 0) {
            line.append(" [segment ").append(packet.segment()).append(" of a GSO batch]");
        }
        if (packet.verdict().isBad()) {
            line.append(" [bad ICRC: ").append(packet.verdict().mistake()).append(']');
        } else if (packet.verdict() == IcrcVerdict.UNCHECKED) {
            line.append(" [ICRC not captured]");
        }
        return line.toString();
    }

    public static String line(Pause pause) {
        StringBuilder line = start(pause, pause.source(), pause.destination()).append(pause.name());
        pause.quanta()
                .forEach(
                        (priority, time) -> line.append(pause.perPriority() ? " priority" + priority + "=" : " quanta=")
                                .append(time));
        return line.toString();
    }

    /** Short enough for the arrow of a ladder diagram. */
    public static String brief(Packet packet) {
        CmView cm = packet.cm();
        if (cm != null) {
            return "CM " + cm.type();
        }
        return needsNoContext(packet) ? PacketText.brief(packet.view()) : packet.name() + " psn=" + packet.psn();
    }

    /** What a service id means to rdma_cm, which keeps a port in its low bits. */
    public static String service(long serviceId) {
        return serviceId >>> 24 == 1 ? "port " + (serviceId & 0xFFFF) : "service " + Words.hex(serviceId);
    }

    private static StringBuilder start(Event event, String source, String destination) {
        String frame = Long.toString(event.frame());
        return new StringBuilder(160)
                .append(" ".repeat(Math.max(0, 6 - frame.length())))
                .append(frame)
                .append(' ')
                .append(Words.seconds(event.nanos()))
                .append(' ')
                .append(source)
                .append(" > ")
                .append(destination)
                .append(' ');
    }

    /** Whether the transport's bytes alone describe a packet. Only its link tells that opcode 0x80 is a CNP. */
    private static boolean needsNoContext(Packet packet) {
        return packet.form() == Packet.Form.WHOLE_HEADERS
                && packet.opcode() == packet.view().opcode();
    }

    private static String bare(Packet packet) {
        String remark = switch (packet.form()) {
            case MALFORMED -> " [malformed: " + packet.length() + " bytes do not fit this opcode]";
            case BATCH_CUT -> " [first of a GSO batch of " + packet.length() + " bytes]";
            case HEADERS_CUT -> " [extension headers not captured]";
            case WHOLE_HEADERS -> "";
        };
        return packet.name() + " qp=" + packet.destinationQp() + " psn=" + packet.psn() + remark;
    }

    private static String details(CmView cm) {
        return switch (cm.type()) {
            case REQ ->
                " " + service(cm.get(CmField.SERVICE_ID)) + " mtu=" + (128 << cm.get(CmField.PATH_MTU)) + offer(cm);
            case REP -> offer(cm);
            case REJ ->
                " reason=" + cm.get(CmField.REASON) + " (" + CmReasons.reject((int) cm.get(CmField.REASON)) + ")";
            case MRA -> " wait=" + Timeouts.describe(Timeouts.ackTimeoutNanos((int) cm.get(CmField.SERVICE_TIMEOUT)));
            case DREQ -> " remote_qpn=" + cm.get(CmField.REMOTE_QPN);
            case SIDR_REQ -> " " + service(cm.get(CmField.SERVICE_ID));
            case SIDR_REP ->
                " qpn=" + cm.get(CmField.QPN) + " (" + CmReasons.resolution((int) cm.get(CmField.STATUS)) + ")";
            case RTU, DREP -> "";
        };
    }

    private static String offer(CmView cm) {
        long context = cm.get(CmField.EECN); // where an XRC target gives its number
        return " qpn=" + cm.get(CmField.QPN) + (context == 0 ? "" : " eecn=" + context) + " starting_psn="
                + cm.get(CmField.STARTING_PSN) + " responder_resources=" + cm.get(CmField.RESPONDER_RESOURCES)
                + " initiator_depth=" + cm.get(CmField.INITIATOR_DEPTH);
    }
}
