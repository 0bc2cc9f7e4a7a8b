package io.jrxe.interop.support;

import java.io.IOException;
import java.nio.file.Files;
import java.util.HexFormat;
import java.util.List;

/** A row of the public {@code icrc-vectors.tsv}: an Ethernet frame whose ICRC someone else computed. */
public record IcrcVector(String name, String encapsulation, String icrcWireHex, String frameHex) {
    public static List<IcrcVector> all() throws IOException {
        List<List<String>> rows = Files.readAllLines(Locations.publicCaptures().resolve("icrc-vectors.tsv")).stream()
                .map(line -> List.of(line.split("\t", -1)))
                .toList();
        List<String> columns = rows.get(0);
        return rows.stream()
                .skip(1)
                .map(row -> new IcrcVector(
                        row.get(columns.indexOf("name")),
                        row.get(columns.indexOf("encapsulation")),
                        row.get(columns.indexOf("icrc_wire_bytes")),
                        row.get(columns.indexOf("frame_hex"))))
                .toList();
    }

    /** The rows whose encapsulation starts so, such as {@code RoCEv2} or {@code RoCEv2 IPv4}. */
    public static List<IcrcVector> of(String encapsulation) throws IOException {
        return all().stream()
                .filter(row -> row.encapsulation.startsWith(encapsulation))
                .toList();
    }

    public byte[] frame() {
        return HexFormat.of().parseHex(frameHex);
    }

    @Override
    public String toString() {
        return name;
    }
}
