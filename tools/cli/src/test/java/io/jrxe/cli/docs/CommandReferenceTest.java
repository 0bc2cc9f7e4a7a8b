package io.jrxe.cli.docs;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.cli.Main;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class CommandReferenceTest {
    @Test
    void thePageSaysWhatTheHelpSays() throws IOException {
        Path page = Checkout.ROOT.resolve("docs/reference/commands.md");
        String fresh = CommandReference.of(Main.commandLine());
        if (System.getProperty("jrxe.record", "").contains("commands")) {
            Files.writeString(page, fresh);
        }

        assertThat(page)
                .as("the page is stale; run mvn test -Dquick -pl tools/cli -am -Dtest=CommandReferenceTest"
                        + " -Djrxe.record=commands")
                .hasContent(fresh);
    }
}
