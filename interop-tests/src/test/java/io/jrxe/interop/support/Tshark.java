package io.jrxe.interop.support;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Wireshark's reading of a capture. It does not check ICRCs: {@link Scapy} does. */
public final class Tshark {
    private Tshark() {}

    /** The fields of one frame, each as its first occurrence. An absent field is empty. */
    public record Frame(Map<String, String> fields) {
        public String text(String field) {
            String value = fields.get(field);
            if (value == null) {
                throw new IllegalArgumentException(field + " is not among " + fields.keySet());
            }
            return value;
        }

        public boolean has(String field) {
            return !text(field).isEmpty();
        }

        /** A field that tshark prints in decimal, or in hexadecimal after 0x. */
        public long number(String field) {
            if (!has(field)) {
                throw new AssertionError("no " + field + " in " + fields);
            }
            String value = text(field);
            return value.startsWith("0x")
                    ? Long.parseUnsignedLong(value.substring(2), 16)
                    : Long.parseUnsignedLong(value);
        }
    }

    /** Reads the capture, with IP checksums checked and names left unresolved. */
    public static Command command(Path capture) {
        return Tools.require("tshark", "tshark").with("-n", "-o", "ip.check_checksum:TRUE", "-r", capture);
    }

    /** These fields of each frame that passes the display filter. The filter {@code frame} passes all. */
    public static List<Frame> fields(Path capture, String filter, String... fields) {
        return fields(command(capture), filter, fields);
    }

    /** The same after a first pass, which lets later frames explain earlier ones. */
    public static List<Frame> fieldsInHindsight(Path capture, String filter, String... fields) {
        return fields(command(capture).with("-2"), filter, fields);
    }

    private static List<Frame> fields(Command tshark, String filter, String... fields) {
        Command command = tshark.with("-Y", filter, "-T", "fields", "-E", "occurrence=f");
        for (String field : fields) {
            command = command.with("-e", field);
        }
        return command.output().lines().map(line -> parse(line, fields)).toList();
    }

    private static Frame parse(String line, String[] names) {
        String[] values = line.split("\t", -1);
        Map<String, String> fields = new LinkedHashMap<>();
        for (int i = 0; i < names.length; i++) {
            fields.put(names[i], values[i]);
        }
        return new Frame(fields);
    }
}
