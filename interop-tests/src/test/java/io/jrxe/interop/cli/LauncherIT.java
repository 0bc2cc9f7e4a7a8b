package io.jrxe.interop.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.support.Command;
import io.jrxe.interop.support.Locations;
import io.jrxe.interop.support.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LauncherIT {
    @TempDir
    Path folder;

    @Test
    void runsThroughALinkInAnotherDirectoryAndKeepsItsOutputClean() throws IOException {
        Files.createSymbolicLink(folder.resolve("jrxe"), Locations.projectRoot().resolve("jrxe"));
        Command there =
                Tools.require("env", "coreutils").with("-C", folder, "./jrxe").within(Duration.ofMinutes(10));

        String out = there.with("demo", "--json", "--fault", "drop psn=100 nth=1", "--pcap", "a b.pcap")
                .output();

        assertThat(out.lines()).hasSize(5).allMatch(line -> line.startsWith("{"));
        assertThat(folder.resolve("a b.pcap")).isNotEmptyFile();
        assertThat(there.with("demo", "--seed", "x").run().assertStatus(2).err())
                .hasLineCount(1);
    }
}
