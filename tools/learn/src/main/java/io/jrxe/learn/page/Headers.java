package io.jrxe.learn.page;

import io.jrxe.learn.story.ArrowLabels;
import io.jrxe.script.syntax.HeaderField;
import io.jrxe.script.syntax.PacketKind;
import io.jrxe.text.Words;
import io.jrxe.text.html.Html;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Header;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.PacketView;
import io.jrxe.wire.Syndrome;
import io.jrxe.wire.cm.CmField;
import io.jrxe.wire.cm.CmView;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.ResourceBundle;
import java.util.Set;
import java.util.stream.Collectors;

/** A packet's fields, header by header, under the names that scripts give them and with what they mean. */
final class Headers {
    private static final ResourceBundle MEANINGS = ResourceBundle.getBundle("io.jrxe.learn.page.meanings", Locale.ROOT);
    private static final Set<String> PARTS_OF_SYNDROME = Set.of("credit_code", "timer");
    private static final int PAYLOAD_SHOWN = 16;

    private final Html html = new Html();
    private final PacketView packet;

    private Headers(PacketView packet) {
        this.packet = packet;
    }

    static Html render(Datagram datagram) {
        return datagram.isWellFormed() ? new Headers(datagram.view()).all() : new Html();
    }

    private Html all() {
        html.add("<div class=\"headers\">");
        CmView message = PacketKind.messageIn(packet);
        if (message != null) {
            open("CM " + message.type(), "connection message");
            for (CmField field : CmField.values()) {
                if (field.isIn(message.type())) {
                    long value = message.get(field);
                    field(
                            field.name().toLowerCase(Locale.ROOT),
                            field.bits() >= Integer.SIZE ? Words.hex(value) : String.valueOf(value),
                            "");
                }
            }
            html.add("</dl>");
        }
        Opcode opcode = packet.opcode();
        List<HeaderField> fields = HeaderField.of(opcode);
        baseHeader(fields.stream().filter(field -> field.header() == null).toList());
        for (Header header : Header.values()) {
            if (packet.has(header)) {
                open(header.name().replace("_", " "), meaning(header.name()));
                fields.stream()
                        .filter(field -> field.header() == header && !PARTS_OF_SYNDROME.contains(field.name()))
                        .forEach(this::field);
                html.add("</dl>");
            }
        }
        if (message == null && packet.payloadLength() > 0) {
            html.add("<h3>Payload <span class=\"quiet\">{} B</span></h3><p>{}</p>", packet.payloadLength(), payload());
        }
        return html.add("</div>");
    }

    /** The fields that no lesson turns on share a line. */
    private void baseHeader(List<HeaderField> fields) {
        Opcode opcode = packet.opcode();
        open("BTH", meaning("BTH"));
        field(
                "opcode",
                String.format("0x%02x", packet.bth().opcode()),
                opcode == null ? "reserved" : opcode.name().replace('_', ' '));
        fields.stream().filter(field -> MEANINGS.containsKey(field.name())).forEach(this::field);
        html.add(
                "</dl><p class=\"quiet\">{}</p>",
                fields.stream()
                        .filter(field -> !MEANINGS.containsKey(field.name()))
                        .map(field -> field.name() + "=" + ArrowLabels.value(field, packet))
                        .collect(Collectors.joining(" ")));
    }

    private void open(String name, String meaning) {
        html.add("<h3>{} <span class=\"quiet\">{}</span></h3><dl>", name, meaning);
    }

    private void field(HeaderField field) {
        field(
                field.name(),
                ArrowLabels.value(field, packet),
                field.name().equals("syndrome") ? syndrome() : meaning(field.name()));
    }

    private void field(String name, String value, String meaning) {
        html.add("<dt>{}</dt><dd><b>{}</b> <span class=\"quiet\">{}</span></dd>", name, value, meaning);
    }

    private String syndrome() {
        int syndrome = packet.aeth().syndrome();
        return Syndrome.describe(syndrome)
                + (syndrome < Syndrome.ACK_WITHOUT_CREDITS
                        ? ", " + Words.count(Syndrome.credits(syndrome), "receive") + " ready"
                        : "");
    }

    private String payload() {
        byte[] start = new byte[Math.min(PAYLOAD_SHOWN, packet.payloadLength())];
        packet.buffer().get(packet.payloadOffset(), start);
        String text = new String(start, StandardCharsets.ISO_8859_1);
        return (text.matches("[ -~]+") ? '"' + text + '"' : HexFormat.of().formatHex(start))
                + (start.length < packet.payloadLength() ? "..." : "");
    }

    private static String meaning(String name) {
        return MEANINGS.containsKey(name) ? MEANINGS.getString(name) : "";
    }
}
