package io.jrxe.cli.simulate;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.cli.Invocation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PageFileTest {
    /** It has a second NIC, parallel links, a link within a row and a switch that no host can reach. */
    private static final String LAB = """
            switches: {s1: {buffer: 64k}, s2: {}, spare: {}}
            links: [{between: [s1, s2]}, {between: [s1, s2]}]
            hosts:
              a: {count: 2, nics: [{to: s1}]}
              b: {nics: [{to: s1}, {to: s2}]}
            flows: [{from: a, to: b}]
            """;

    @TempDir
    Path folder;

    private Path lab(String text) throws IOException {
        return Files.writeString(folder.resolve("a&b.yaml"), text);
    }

    @Test
    void thePageHasEveryPortAndFlowAndTheOutputStaysTheSame() throws IOException {
        Path lab = lab(LAB);
        Path page = folder.resolve("page.html");

        String printed = Invocation.of("simulate --for 200us --skip 50us --html", page, lab)
                .exits(0)
                .out();

        assertThat(printed)
                .isEqualTo(Invocation.of("simulate --for 200us --skip 50us", lab)
                        .exits(0)
                        .out());
        assertThat(Files.readString(page))
                .contains("<h1>a&amp;b.yaml</h1>", "\"a1 to b/rxe0\"", "\"a2 to b/rxe0\"", ">spare</text>")
                .contains(
                        "class=\"port dropped\" data-key=\"s1:b/rxe0\"",
                        "data-key=\"s2:s1.2\"",
                        "data-key=\"b/rxe1:s2\"")
                .contains("Drops at each port, in each 4 us")
                .doesNotContain("NaN", "Share of the time");
    }

    @Test
    void aPageOfManyFlowsSaysWhichItLeavesOut() throws IOException {
        Path page = folder.resolve("page.html");

        Invocation.of("simulate --for 10us --html", page, lab(LAB.replace("count: 2", "count: 130")))
                .exits(0);

        assertThat(Files.readString(page)).contains("the 64 slowest and fastest of 130 flows");
    }

    @Test
    void aPageThatCannotBeWrittenIsRefusedBeforeTheSimulation() throws IOException {
        Path lab = lab(LAB);
        Path capture = folder.resolve("out");

        assertThat(refusal(lab, lab)).contains("would overwrite the lab");
        assertThat(refusal(Files.copy(lab, folder.resolve("other.yaml")), lab)).contains("--force");
        assertThat(refusal(folder, lab)).contains("it is a folder");
        assertThat(refusal(folder.resolve("none/page.html"), lab)).contains("its folder does not exist");
        assertThat(refusal(capture, "--pcap", capture, lab)).contains("would overwrite the capture");
        assertThat(lab).hasContent(LAB);
    }

    private static String refusal(Object... arguments) {
        return Invocation.of("simulate --for 60s --html", arguments).exits(2).err();
    }
}
