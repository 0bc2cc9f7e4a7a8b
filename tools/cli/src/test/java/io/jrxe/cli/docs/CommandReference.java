package io.jrxe.cli.docs;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.UsageMessageSpec;

/** Writes the commands' help as one Markdown page. */
final class CommandReference {
    private static final String INTRODUCTION = """
            # Commands

            <!-- Generated from the commands' help. CONTRIBUTING.md says how to write it again. -->

            `jrxe COMMAND --help` prints the same as this page. [Command behaviour](cli.md) has the exit statuses, the formats of
            values and the JSON fields.""";

    private final Collection<CommandLine> commands;
    private final List<String> deviceFlags;
    private final List<String> paragraphs = new ArrayList<>();

    private CommandReference(CommandLine jrxe) {
        commands = jrxe.getSubcommands().values();
        deviceFlags = new ArrayList<>(rows(jrxe.getSubcommands().get("serve")));
        commands.stream().filter(CommandReference::opensADevice).forEach(other -> deviceFlags.retainAll(rows(other)));
    }

    static String of(CommandLine jrxe) {
        return new CommandReference(jrxe).page();
    }

    private String page() {
        paragraphs.add(INTRODUCTION);
        table(
                "| Command | Purpose |",
                commands.stream()
                        .map(command -> "| [`%1$s`](#%1$s) | %2$s |"
                                .formatted(
                                        command.getCommandName(),
                                        prose(help(command).header())))
                        .toList());
        commands.forEach(this::section);
        paragraphs.add("## Device flags");
        paragraphs.add("The commands that open a device share these flags.");
        table("| Flag | Meaning |", deviceFlags);
        return String.join("\n\n", paragraphs) + "\n";
    }

    private void section(CommandLine command) {
        UsageMessageSpec help = help(command);
        paragraphs.add((command.getParent().getParent() == null ? "## " : "### ")
                + command.getCommandSpec().qualifiedName().substring("jrxe ".length()));
        paragraphs.add("`" + synopsis(command) + "`");
        paragraphs.add((prose(help.header()) + " " + prose(help.description())).strip());
        List<String> rows = new ArrayList<>(rows(command));
        if (opensADevice(command)) {
            rows.removeAll(deviceFlags);
        }
        table("| Argument | Meaning |", rows);
        if (opensADevice(command)) {
            paragraphs.add("It also takes the [device flags](#device-flags).");
        }
        String examples = String.format(Locale.ROOT, String.join("\n", help.footer()))
                .replaceFirst("^\\s*Examples?:", "")
                .stripIndent();
        if (!examples.isBlank()) {
            paragraphs.add("```text\n" + examples.replaceFirst("^\\n+", "").stripTrailing() + "\n```");
        }
        command.getSubcommands().values().stream()
                .flatMap(CommandReference::leaves)
                .forEach(this::section);
    }

    private static Stream<CommandLine> leaves(CommandLine command) {
        return command.getSubcommands().isEmpty()
                ? Stream.of(command)
                : command.getSubcommands().values().stream().flatMap(CommandReference::leaves);
    }

    private void table(String heading, List<String> rows) {
        if (!rows.isEmpty()) {
            paragraphs.add(heading + "\n|---|---|\n" + String.join("\n", rows));
        }
    }

    private static String synopsis(CommandLine command) {
        help(command).abbreviateSynopsis(true);
        return command.getHelp().synopsis(0).strip().replaceAll("\\s+", " ");
    }

    private static boolean opensADevice(CommandLine command) {
        return command.getCommandSpec().findOption("--icrc") != null;
    }

    private static UsageMessageSpec help(CommandLine command) {
        return command.getCommandSpec().usageMessage();
    }

    private static List<String> rows(CommandLine command) {
        Stream<OptionSpec> flags =
                command.getCommandSpec().options().stream().filter(flag -> !flag.usageHelp() && !flag.versionHelp());
        return Stream.<ArgSpec>concat(command.getCommandSpec().positionalParameters().stream(), flags)
                .filter(argument -> !argument.hidden())
                .map(argument -> "| " + usage(argument) + " | " + prose(argument.description()) + " |")
                .map(row -> row.replaceAll("(?<=\\S)\\|(?=\\S)", "\\\\|"))
                .toList();
    }

    private static String usage(ArgSpec argument) {
        if (!(argument instanceof OptionSpec flag)) {
            return "`" + argument.paramLabel() + "`";
        }
        String value = flag.arity().max() == 0 ? "" : " " + flag.paramLabel();
        return Stream.of(flag.names()).map(name -> "`" + name + value + "`").collect(Collectors.joining(", "));
    }

    /** Help texts are format strings, and may hold what Markdown would take for markup. */
    private static String prose(String... lines) {
        return String.format(Locale.ROOT, String.join(" ", lines))
                .strip()
                .replaceAll("\\s+", " ")
                .replaceAll("[*<]", "\\\\$0");
    }
}
