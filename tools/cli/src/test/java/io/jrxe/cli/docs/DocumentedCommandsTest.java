package io.jrxe.cli.docs;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.cli.Main;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

/** GuidesIT runs the console blocks. Other command lines need a peer or a file, so only their flags are checked. */
class DocumentedCommandsTest {
    private static final Pattern CALL = Pattern.compile("(?m)(?:^|\\./|[$(;] ?)jrxe ([a-z]+)(?![a-z:])([^#|;&>)\\n]*)");
    private static final Pattern FLAG = Pattern.compile("(?<= )(--[a-z][a-z-]*|-[a-zA-Z])");

    private final Map<String, CommandLine> commands = Main.commandLine().getSubcommands();

    @Test
    void everyGuideHasAnExampleThatIsRun() {
        assertThat(Page.all())
                .filteredOn(page -> page.file().getParent().endsWith("docs/guide"))
                .isNotEmpty()
                .allMatch(page -> page.blocks("console", "java").findAny().isPresent());
    }

    @Test
    void everyCommandAndFlagInTheManualExists() {
        List<MatchResult> calls = Page.all().stream()
                .flatMap(page -> page.blocks("", "sh", "console"))
                .flatMap(block -> CALL.matcher(block.replace("\\\n", " ")).results())
                .toList();

        assertThat(calls).hasSizeGreaterThan(15);
        assertThat(calls)
                .filteredOn(call -> !exists(call))
                .map(MatchResult::group)
                .isEmpty();
    }

    /** Null if the words end before they have named a command that does something. */
    private static CommandLine leafOf(CommandLine first, String arguments) {
        CommandLine command = first;
        for (String word : arguments.split(" ", -1)) {
            command = command == null ? null : command.getSubcommands().getOrDefault(word, command);
        }
        return command != null && command.getSubcommands().isEmpty() ? command : null;
    }

    private boolean exists(MatchResult call) {
        // What is quoted is a value, and what follows "--" belongs to another program.
        String arguments = call.group(2).replaceAll("'[^']*'|\"[^\"]*\"", "").replaceFirst(" -- .*", "");
        CommandLine command = leafOf(commands.get(call.group(1)), arguments);
        return command != null
                && FLAG.matcher(arguments)
                        .results()
                        .allMatch(flag -> command.getCommandSpec().findOption(flag.group()) != null);
    }
}
