package io.jrxe.examples.rpc;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated("it replaces standard output")
class RpcDemoTest {
    private static final Pattern EXCERPT = Pattern.compile("(?ms)^```text$\\R(.*?)^```");

    @Test
    void theDemoGetsThroughEachMishapAndPrintsWhatThePageShows() throws IOException {
        PrintStream original = System.out;
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        System.setOut(new PrintStream(bytes, true, StandardCharsets.UTF_8));
        try {
            RpcDemo.main(new String[0]);
        } finally {
            System.setOut(original);
        }
        String output = bytes.toString(StandardCharsets.UTF_8);

        assertThat(output)
                .contains("with 0 RNR NAKs")
                .containsPattern("packets lost: [1-9]")
                .containsPattern("has disconnected.*calls to resend: [1-9]")
                .containsPattern("was removed.*calls to resend: [1-9]");
        List<String> excerpts = EXCERPT.matcher(Files.readString(Path.of("../../docs/guide/examples.md")))
                .results()
                .map(block -> block.group(1))
                .filter(block -> block.contains("RDMA_MSG"))
                .toList();
        assertThat(excerpts)
                .isNotEmpty()
                .allSatisfy(block -> assertThat(essence(output)).contains(essence(block)));
    }

    /** Without times, PSNs and layout. */
    private static String essence(String text) {
        return text.replaceAll("\\d+\\.\\d{3} |psn=\\d+|[-\\s]", "");
    }
}
