package io.jrxe.analyzer.html;

import io.jrxe.analyzer.decode.EventText;
import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.decode.PacketFields;
import io.jrxe.analyzer.decode.Pause;
import io.jrxe.analyzer.decode.RpcRole;
import io.jrxe.text.Words;
import io.jrxe.wire.Timeouts;
import io.jrxe.wire.cm.CmReasons;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A packet's fields as a person reads them: keys in hex, and codes with their meanings. */
final class FieldSheet {
    private static final List<String> ECN =
            List.of("not capable", "capable, ECT(1)", "capable, ECT(0)", "congestion experienced");
    private static final List<String> TRANSPORTS = List.of("RC", "UC", "RD", "extended");

    private FieldSheet() {}

    static Map<String, String> of(Packet packet) {
        Map<String, String> sheet = new LinkedHashMap<>();
        flatten("", PacketFields.of(packet), sheet);
        RpcRole rpc = packet.rpcRole();
        if (rpc != null) {
            sheet.put("rpc", rpc + (rpc.callFrame() > 0 ? ", made in frame " + rpc.callFrame() : ""));
        }
        return sheet;
    }

    static Map<String, String> of(Pause pause) {
        Map<String, String> sheet = new LinkedHashMap<>();
        flatten("", PacketFields.of(pause), sheet);
        return sheet;
    }

    private static void flatten(String prefix, Map<?, ?> fields, Map<String, String> sheet) {
        fields.forEach((key, value) -> {
            String name = prefix + key;
            if (value instanceof Map<?, ?> header) {
                flatten(name + ".", header, sheet);
            } else if (value instanceof BigDecimal seconds) {
                sheet.put(name, seconds.toPlainString() + " s");
            } else if (value instanceof Number number) {
                sheet.put(name, explain(name, number.longValue()));
            } else if (name.equals("cm.service_id")) {
                String service = EventText.service(
                        Long.parseUnsignedLong(value.toString().substring(2), 16));
                sheet.put(name, value + (service.startsWith("port") ? " (" + service + ")" : ""));
            } else {
                sheet.put(name, String.valueOf(value));
            }
        });
    }

    private static String explain(String name, long value) {
        int code = (int) value;
        if (name.matches(".*key|.*comm_id|opcode|aeth.syndrome|immdt.value|cm.attribute_id")) {
            return Words.hex(value);
        }
        if (name.endsWith("length")) {
            return value + " B";
        }
        if (name.startsWith("pause.")) {
            return value + " quanta of 512 bit times";
        }
        String meaning = switch (name) {
            case "ecn" -> ECN.get(code);
            case "cm.transport_type" -> TRANSPORTS.get(code);
            case "cm.path_mtu" -> code >= 1 && code <= 5 ? (128 << code) + " B" : "reserved";
            case "cm.ack_timeout" -> code == 0 ? "none" : Words.time(Timeouts.ackTimeoutNanos(code));
            case "cm.local_cm_timeout", "cm.remote_cm_timeout", "cm.service_timeout", "cm.target_ack_delay" ->
                Words.time(4096L << code);
            case "cm.rnr_retry_count" -> code == 7 ? "for ever" : "";
            case "cm.responder_resources" -> "the sender's IRD";
            case "cm.initiator_depth" -> "the sender's ORD";
            case "cm.reason" -> CmReasons.reject(code);
            case "cm.status" -> CmReasons.resolution(code);
            default -> "";
        };
        return meaning.isEmpty() ? String.valueOf(value) : value + " (" + meaning + ")";
    }
}
