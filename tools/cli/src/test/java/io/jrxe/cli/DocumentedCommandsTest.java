package io.jrxe.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

/** Many command lines of the manual need a peer or a file, so only their commands and flags are checked. */
class DocumentedCommandsTest {
    private static final Path ROOT = Path.of("..", "..");
    private static final Pattern BLOCK = Pattern.compile("(?ms)^ *```(\\w*)$(.*?)^ *```");
    private static final Pattern CALL = Pattern.compile("(?m)(?:^|\\./|[$(;] ?)jrxe ([a-z]+)(?![a-z:])([^#|;&>)\\n]*)");
    private static final Pattern FLAG = Pattern.compile("(?<= )(--[a-z][a-z-]*|-[a-zA-Z])");

    private final Map<String, CommandLine> commands = Main.commandLine().getSubcommands();

    @Test
    void everyCommandAndFlagInTheManualExists() throws IOException {
        List<MatchResult> calls = new ArrayList<>();
        try (Stream<Path> docs = Files.walk(ROOT.resolve("docs"))) {
            for (Path page : Stream.concat(docs, Stream.of(ROOT.resolve("README.md")))
                    .filter(file -> file.toString().endsWith(".md"))
                    .toList()) {
                BLOCK.matcher(Files.readString(page))
                        .results()
                        .filter(block -> List.of("", "sh", "console").contains(block.group(1)))
                        .flatMap(block -> CALL.matcher(block.group(2)).results())
                        .forEach(calls::add);
            }
        }

        assertThat(calls).hasSizeGreaterThan(15);
        assertThat(calls)
                .filteredOn(call -> !exists(call))
                .map(MatchResult::group)
                .isEmpty();
    }

    private boolean exists(MatchResult call) {
        CommandLine command = commands.get(call.group(1));
        // What is quoted is a value, and what follows "--" belongs to another program.
        String arguments = call.group(2).replaceAll("'[^']*'|\"[^\"]*\"", "").replaceFirst(" -- .*", "");
        return command != null
                && FLAG.matcher(arguments)
                        .results()
                        .allMatch(flag -> command.getCommandSpec().findOption(flag.group()) != null);
    }
}
