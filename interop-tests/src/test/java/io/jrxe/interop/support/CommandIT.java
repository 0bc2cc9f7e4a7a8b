package io.jrxe.interop.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class CommandIT {
    @Test
    void keepsTheStatusAndBothStreams() {
        Result result = Command.of("sh", "-c", "echo one; echo two >&2; exit 7").run();

        assertThat(result).extracting(Result::status, Result::out, Result::err).containsExactly(7, "one\n", "two\n");
        assertThatThrownBy(result::assertSuccess).hasMessageContainingAll("exited with 7", "stderr\ntwo");
    }

    @Test
    void failsAtTheDeadline() {
        Command endless = Command.of("sleep", 600).within(Duration.ofMillis(100));

        assertThatThrownBy(endless::run).hasMessageContaining("did not exit");
    }

    @Test
    void givesEachLineOnceAndKillsOnClose() {
        Running cat = Command.of("cat").start();
        try (cat) {
            cat.send("port 1\nport 2");
            assertThat(cat.awaitLine("port (.)").group(1)).isEqualTo("1");
            assertThat(cat.awaitLine("port (.)").group(1)).isEqualTo("2");
        }
        assertThat(cat.isAlive()).isFalse();
    }

    @Test
    void stopsWaitingForALineWhenTheProcessEnds() {
        try (Running echo = Command.of("echo", "no luck").start()) {
            assertThatThrownBy(() -> echo.awaitLine("ready")).hasMessageContainingAll("ended without", "no luck");
        }
    }

    @Test
    void namesThePackageOfAMissingTool() {
        assertThatThrownBy(() -> Tools.require("no-such-tool", "its-package"))
                .hasMessageContaining("apt-get install its-package");
    }

    @Test
    void runsTheJar() {
        assertThat(Jrxe.command("--help").output()).contains("Usage: jrxe");
    }
}
