package io.jrxe.cli.docs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.platform.commons.support.ReflectionSupport;

/** A page must not name a path, class or member that has been moved or renamed. It reads sources, to see every module. */
class NamesTest {
    /** As in {@code client.Attempt}, {@code @RdmaTest} and {@code UdpFabric.bind(address)}. */
    private static final Pattern JAVA_NAME = Pattern.compile(
            "@?(?<folders>(?:[a-z]\\w*\\.)*)(?<type>[A-Z][a-z]\\p{Alnum}*)(?<members>(?:\\.\\w+)*)(?:\\(.*\\))?");

    private static final Pattern CLASS_IN_COMMAND = Pattern.compile("io\\.jrxe\\.[\\w.]+|\\b[A-Z]\\w+(?:Test|IT)\\b");
    private static final Pattern PATH = Pattern.compile("(?<![\\w./-])[\\w.][\\w.-]*(?:/[\\w.*-]+)+");
    /** What a build makes, a pattern, or a placeholder in capitals. */
    private static final Pattern NO_SOURCE = Pattern.compile("\\btarget\\b|\\*|/[A-Z]+\\b(?!\\.md)");

    private static final Pattern DECLARATION = Pattern.compile("\\b(?:class|interface|enum|record) ([A-Z]\\w*)");
    private static final Pattern FOREIGN_IMPORT = Pattern.compile("import (?!io\\.jrxe)[a-z\\d.]+([A-Z]\\w*);");
    private static final Pattern PAGE = Pattern.compile("\\b(docs/[\\w/-]+\\.md)");

    private static final Map<String, List<Source>> DECLARED = new HashMap<>();
    private static final Set<String> FOREIGN = new HashSet<>();
    private static final Set<String> PAGES_IN_SOURCES = new HashSet<>();

    private record Source(Path file, String text) {
        boolean has(String word) {
            return Pattern.compile("\\b" + word + "\\b").matcher(text).find();
        }
    }

    @BeforeAll
    static void readTheSources() throws IOException {
        for (Path file : Checkout.files(".java").toList()) {
            Source source = new Source(file, Files.readString(file));
            found(DECLARATION, 1, source.text())
                    .forEach(type -> DECLARED.computeIfAbsent(type, key -> new ArrayList<>())
                            .add(source));
            found(FOREIGN_IMPORT, 1, source.text()).forEach(FOREIGN::add);
            found(PAGE, 1, source.text()).forEach(PAGES_IN_SOURCES::add);
        }
    }

    @ParameterizedTest
    @MethodSource("io.jrxe.cli.docs.Page#all")
    void everyClassMemberAndPathExists(Page page) {
        List<String> commands = page.blocks("sh", "console").toList();
        Stream<String> classes =
                Stream.concat(page.codeSpans(), commands.stream().flatMap(text -> found(CLASS_IN_COMMAND, 0, text)));
        Stream<String> paths =
                Stream.concat(page.codeSpans(), commands.stream()).flatMap(text -> found(PATH, 0, text));

        assertThat(Stream.concat(classes.filter(NamesTest::isMissingClass), paths.filter(NamesTest::isMissingPath)))
                .as("names in %s that the project does not have", page)
                .isEmpty();
    }

    @Test
    void everyPageThatASourceNamesExists() {
        assertThat(PAGES_IN_SOURCES)
                .isNotEmpty()
                .filteredOn(NamesTest::isMissingPath)
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "UdpFabric.bind(address), false",
        "UdpFabric.unbind, true",
        "TcpFabric, true",
        "engine.UdpFabric, false",
        "verbs.UdpFabric, true",
        "ByteBuffer, false",
        "RETRY_EXC_ERR, false",
        "tools/cli, false",
        "tools/gone, true",
        "target/gone, false",
        "tools/cli/target/gone, false"
    })
    void aMissingNameIsNoticed(String name, boolean missing) {
        assertThat(isMissingClass(name) || isMissingPath(name)).isEqualTo(missing);
    }

    private static boolean isMissingClass(String text) {
        Matcher name = JAVA_NAME.matcher(text);
        if (!name.matches()) {
            return false;
        }
        String type = name.group("type");
        if (!DECLARED.containsKey(type)) {
            return !FOREIGN.contains(type)
                    && ReflectionSupport.tryToLoadClass("java.lang." + type)
                            .toOptional()
                            .isEmpty();
        }
        String folders = name.group("folders").replace('.', '/');
        List<String> members = Stream.of(name.group("members").split("\\."))
                .filter(member -> !member.isEmpty() && !member.equals("java"))
                .toList();
        return DECLARED.get(type).stream()
                .filter(source -> folders.isEmpty() || source.file().endsWith(folders + type + ".java"))
                .noneMatch(source -> members.stream().allMatch(source::has));
    }

    /** Only a path that starts in one of the top folders is taken for the project's. */
    private static boolean isMissingPath(String text) {
        String top = text.split("/", 2)[0];
        return !top.startsWith("..")
                && !top.equals(".")
                && Files.isDirectory(Checkout.ROOT.resolve(top))
                && !NO_SOURCE.matcher(text).find()
                && !Files.exists(Checkout.ROOT.resolve(text));
    }

    private static Stream<String> found(Pattern pattern, int group, String text) {
        return pattern.matcher(text).results().map(match -> match.group(group));
    }
}
