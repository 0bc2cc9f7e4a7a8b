package io.jrxe.interop.analyzer;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.jrxe.interop.support.Locations;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The reference captures: the kernel's, which are in the project, and the public ones, which are not. */
final class Captures {
    private Captures() {}

    static Path kernel(String name) {
        return Locations.projectRoot()
                .resolve("tools/analyzer/src/test/resources/kernel")
                .resolve(name);
    }

    static List<Path> in(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            List<Path> captures = files.filter(file -> file.toString().matches(".*\\.pcap(ng|\\.gz)?"))
                    .sorted()
                    .toList();
            assertThat(captures).isNotEmpty();
            return captures;
        }
    }

    static List<JsonNode> jsonLines(String text) throws IOException {
        return new ObjectMapper()
                .readerFor(JsonNode.class)
                .<JsonNode>readValues(text)
                .readAll();
    }
}
