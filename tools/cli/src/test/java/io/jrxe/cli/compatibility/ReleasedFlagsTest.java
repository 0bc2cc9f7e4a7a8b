package io.jrxe.cli.compatibility;

import io.jrxe.cli.Invocation;
import io.jrxe.cli.Main;
import io.jrxe.verbs.Mtu;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;

/** A command line that the release took still means the same. The help's wording is free, so it is only a remark. */
class ReleasedFlagsTest {
    private final Facts facts = new Facts();

    @Test
    void everyFlagIsStillTakenAndInTheHelp() throws IOException {
        describe(Main.commandLine().getCommandSpec());
        facts.assertKeeps("flags");
    }

    private void describe(CommandSpec command) {
        String subject = command.qualifiedName();
        String help = Invocation.of(subject.substring("jrxe".length()), "--help")
                .exits(0)
                .out();
        List<String> required = command.args().stream()
                .filter(ArgSpec::required)
                .map(argument -> argument instanceof OptionSpec flag ? flag.longestName() : "an argument")
                .sorted()
                .toList();
        facts.add(subject, "requires " + required);
        for (OptionSpec flag : command.options()) {
            for (String name : flag.names()) {
                boolean listed = Pattern.compile("\\s" + name + "[\\s,=\\[]")
                        .matcher(help)
                        .find();
                String remark = name.equals(flag.longestName()) ? remark(flag) : "Short for " + flag.longestName();
                facts.add(subject, name + usage(flag) + (listed ? "" : ", not in the help"), remark);
            }
            choices(flag).forEach(choice -> facts.add(subject, flag.longestName() + " takes " + choice));
        }
        for (PositionalParamSpec argument : command.positionalParameters()) {
            String name = "argument " + argument.index();
            facts.add(subject, name + usage(argument), remark(argument));
            choices(argument).forEach(choice -> facts.add(subject, name + " takes " + choice));
        }
        command.subcommands().values().forEach(child -> describe(child.getCommandSpec()));
    }

    private static String usage(ArgSpec argument) {
        Object fallback = argument.defaultValue() != null ? argument.defaultValue() : argument.initialValue();
        boolean plain = fallback instanceof Number || fallback instanceof String || fallback instanceof Enum;
        return (argument.arity().max() == 0 ? "" : " VALUE")
                + (argument.isMultiValue() ? "..." : "")
                + (plain ? ", default " + fallback : "");
    }

    private static Stream<String> choices(ArgSpec argument) {
        Class<?> type = argument.auxiliaryTypes()[0];
        // An MTU is written as a number.
        return Stream.ofNullable(type == Mtu.class ? null : type.getEnumConstants())
                .flatMap(Stream::of)
                .map(choice -> choice.toString().toLowerCase(Locale.ROOT));
    }

    private static String remark(ArgSpec argument) {
        return String.join(" ", argument.description()).replaceAll("\\s+", " ");
    }
}
