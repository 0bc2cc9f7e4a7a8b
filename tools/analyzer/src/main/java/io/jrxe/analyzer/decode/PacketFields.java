package io.jrxe.analyzer.decode;

import io.jrxe.text.Words;
import io.jrxe.wire.BthView;
import io.jrxe.wire.Header;
import io.jrxe.wire.PacketView;
import io.jrxe.wire.Syndrome;
import io.jrxe.wire.cm.CmField;
import io.jrxe.wire.cm.CmType;
import io.jrxe.wire.cm.CmView;
import java.math.BigDecimal;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/** Every field of an event by name, for JSON and for the page. Values are numbers, booleans, strings and maps. */
public final class PacketFields {
    private PacketFields() {}

    public static Map<String, Object> of(Pause pause) {
        Map<String, Object> fields = start(pause, pause.source(), pause.destination());
        fields.put("name", pause.name());
        Map<String, Object> quanta = header(fields, "pause");
        pause.quanta()
                .forEach((priority, time) -> quanta.put(pause.perPriority() ? "priority_" + priority : "quanta", time));
        return fields;
    }

    public static Map<String, Object> of(Packet packet) {
        PacketView view = packet.view();
        Map<String, Object> fields =
                start(packet, packet.envelope().sourceText(), packet.envelope().destinationText());
        fields.put("opcode", packet.opcodeByte());
        fields.put("name", packet.name());
        fields.put("dest_qp", packet.destinationQp());
        fields.put("psn", packet.psn());
        fields.put("ack_req", packet.ackRequest());
        fields.put("pad", packet.padCount());
        fields.put("payload_length", packet.payloadLength());
        fields.put("icrc", packet.verdict().word());
        if (packet.verdict() != IcrcVerdict.UNCHECKED) {
            fields.put("icrc_bytes", HexFormat.of().toHexDigits(Integer.reverseBytes(packet.icrc())));
        }
        if (packet.verdict().isBad()) {
            fields.put("icrc_mistake", packet.verdict().mistake());
        }
        if (packet.form() != Packet.Form.WHOLE_HEADERS) {
            fields.put("form", packet.form().name().toLowerCase(Locale.ROOT));
        }
        if (packet.segment() > 0) {
            fields.put("gso_segment", packet.segment());
        }
        addMemoryHeaders(packet, view, fields);
        addOtherHeaders(packet, view, fields);
        CmView cm = packet.cm();
        if (cm != null) {
            addCm(cm, header(fields, "cm"));
        }
        addBth(view.bth(), fields);
        addEnvelope(packet.envelope(), fields);
        return fields;
    }

    private static Map<String, Object> start(Event event, String source, String destination) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("frame", Math.abs(event.frame()));
        fields.put("time", BigDecimal.valueOf(event.nanos(), 9));
        fields.put("src", source);
        fields.put("dst", destination);
        return fields;
    }

    private static void addBth(BthView bth, Map<String, Object> fields) {
        fields.put("solicited", bth.solicitedEvent());
        fields.put("mig_req", bth.migrationRequest());
        fields.put("version", bth.version());
        fields.put("pkey", bth.partitionKey());
        fields.put("fecn", bth.forwardCongestion());
        fields.put("becn", bth.backwardCongestion());
    }

    private static void addEnvelope(Envelope envelope, Map<String, Object> fields) {
        fields.put("encapsulation", envelope.encapsulation().toString());
        if (envelope.encapsulation() == Envelope.Encapsulation.ROCE_V2) {
            fields.put("src_port", envelope.sourcePort());
            fields.put("dst_port", envelope.destinationPort());
            fields.put("dscp", envelope.dscp());
            fields.put("ecn", envelope.ecn());
            if (envelope.source().isIpv4()) {
                fields.put("ip_id", envelope.identification());
            }
        }
        if (envelope.vlanTag() >= 0) {
            Map<String, Object> vlan = header(fields, "vlan");
            vlan.put("id", envelope.vlanId());
            vlan.put("priority", envelope.vlanPriority());
        }
    }

    private static void addMemoryHeaders(Packet packet, PacketView view, Map<String, Object> fields) {
        if (packet.has(Header.RETH)) {
            Map<String, Object> reth = header(fields, "reth");
            reth.put("va", Words.hex(view.reth().virtualAddress()));
            reth.put("rkey", Integer.toUnsignedLong(view.reth().remoteKey()));
            reth.put("length", view.reth().length());
        }
        if (packet.has(Header.ATOMIC_ETH)) {
            Map<String, Object> atomic = header(fields, "atomic_eth");
            atomic.put("va", Words.hex(view.atomicEth().virtualAddress()));
            atomic.put("rkey", Integer.toUnsignedLong(view.atomicEth().remoteKey()));
            atomic.put("swap_add", Words.hex(view.atomicEth().swapOrAdd()));
            atomic.put("compare", Words.hex(view.atomicEth().compare()));
        }
        if (packet.has(Header.FETH)) {
            Map<String, Object> feth = header(fields, "feth");
            feth.put("selectivity", view.feth().selectivity());
            feth.put("placement", view.feth().placement());
        }
        if (packet.has(Header.IETH)) {
            header(fields, "ieth").put("rkey", Integer.toUnsignedLong(view.invalidateKey()));
        }
    }

    private static void addOtherHeaders(Packet packet, PacketView view, Map<String, Object> fields) {
        if (packet.has(Header.AETH)) {
            Map<String, Object> aeth = header(fields, "aeth");
            aeth.put("syndrome", view.aeth().syndrome());
            aeth.put("msn", view.aeth().msn());
            aeth.put("meaning", Syndrome.describe(view.aeth().syndrome()));
        }
        if (packet.has(Header.ATOMIC_ACK_ETH)) {
            header(fields, "atomic_ack_eth").put("original", Words.hex(view.originalValue()));
        }
        if (packet.has(Header.DETH)) {
            Map<String, Object> deth = header(fields, "deth");
            deth.put("qkey", Integer.toUnsignedLong(view.deth().queueKey()));
            deth.put("src_qp", view.deth().sourceQp());
        }
        if (packet.has(Header.IMMDT)) {
            header(fields, "immdt").put("value", Integer.toUnsignedLong(view.immediateData()));
        }
        if (packet.has(Header.XRCETH)) {
            header(fields, "xrceth").put("srq", view.srqNumber());
        }
    }

    private static void addCm(CmView cm, Map<String, Object> fields) {
        fields.put("message", cm.type().name());
        fields.put("attribute_id", cm.type().attributeId());
        fields.put("transaction_id", Words.hex(cm.transactionId()));
        for (CmField field : CmField.values()) {
            if (field.isIn(cm.type())) {
                // A REJ and an MRA have a field that is itself called "message".
                String name =
                        field == CmField.MESSAGE ? "answers" : field.name().toLowerCase(Locale.ROOT);
                fields.put(name, field.bits() == Long.SIZE ? Words.hex(cm.get(field)) : (Object) cm.get(field));
            }
        }
        if (cm.type() == CmType.REQ) {
            fields.put("local_gid", cm.localGid().toString());
            fields.put("remote_gid", cm.remoteGid().toString());
        }
    }

    private static Map<String, Object> header(Map<String, Object> fields, String name) {
        Map<String, Object> header = new LinkedHashMap<>();
        fields.put(name, header);
        return header;
    }
}
