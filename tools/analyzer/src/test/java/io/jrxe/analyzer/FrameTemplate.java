package io.jrxe.analyzer;

import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A frame in hex. ETH and IP stand for a sample packet from that header on, MACS for two addresses, OUTER and a protocol
 * for a tunnel's Ethernet and IP headers, and UDP and GRE for the start of such a tunnel. LEN and a number is a 16-bit
 * length: the bytes after it, plus that number.
 */
public final class FrameTemplate {
    private static final Pattern LAST_LENGTH = Pattern.compile("(.*)LEN(-?\\d+) (.*)");

    private FrameTemplate() {}

    public static byte[] fill(String template, byte[] sample) {
        String ethernet = HexFormat.of().formatHex(sample);
        String text = template.replace("UDP", "OUTER11 c000")
                .replace("GRE", "OUTER2f")
                .replaceAll("OUTER(..)", "MACS 0800 4500 LEN4 00000000 40$10000 0a000001 0a000002")
                .replace("MACS", "020000000001020000000002")
                .replace("ETH", ethernet)
                .replace("IP", ethernet.substring(28));
        for (Matcher length = LAST_LENGTH.matcher(text); length.matches(); length = LAST_LENGTH.matcher(text)) {
            String rest = length.group(3).replace(" ", "");
            text = length.group(1) + "%04x".formatted(rest.length() / 2 + Integer.parseInt(length.group(2))) + rest;
        }
        return HexFormat.of().parseHex(text.replace(" ", ""));
    }
}
