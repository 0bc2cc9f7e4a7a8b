package io.jrxe.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.platform.commons.support.ReflectionSupport;

/** Keeps the code on the pages from drifting away from code that is compiled and run. */
class DocumentationTest {
    private static final Path ROOT = Path.of("..", "..");
    private static final Pattern JAVA_BLOCK = Pattern.compile("(?ms)^ *```java\\s*$(.*?)^ *```");

    private static final Pattern METHOD_NAME = Pattern.compile("`([A-Z]\\w+)\\.([a-z]\\w+)[`(]");

    /** Every page of the project that has a Java block. */
    static List<String> pages() throws IOException {
        List<String> pages = new ArrayList<>();
        Files.walkFileTree(ROOT, new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) {
                return folder.endsWith("target") || folder.endsWith(".git")
                        ? FileVisitResult.SKIP_SUBTREE
                        : FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) throws IOException {
                if (file.toString().endsWith(".md") && Files.readString(file).contains("```java")) {
                    pages.add(ROOT.relativize(file).toString());
                }
                return FileVisitResult.CONTINUE;
            }
        });
        return pages;
    }

    @ParameterizedTest
    @MethodSource("pages")
    void everyJavaBlockIsInASourceOfThisModule(String page) throws IOException {
        List<String> sources = new ArrayList<>();
        try (Stream<Path> files = Files.walk(Path.of("src"))) {
            for (Path file :
                    files.filter(path -> path.toString().endsWith(".java")).toList()) {
                sources.add(withoutLayout(Files.readString(file)));
            }
        }
        List<String> blocks = JAVA_BLOCK
                .matcher(Files.readString(ROOT.resolve(page)))
                .results()
                .map(block -> block.group(1))
                .toList();
        assertThat(blocks).as("Java blocks of " + page).isNotEmpty();
        assertThat(blocks)
                .filteredOn(block -> sources.stream().noneMatch(source -> source.contains(withoutLayout(block))))
                .as("blocks of " + page + " that are in no source under tools/examples")
                .isEmpty();
    }

    @Test
    void theGuideAsksForThisVersion() throws IOException {
        Matcher version = Pattern.compile("<version>.*?</version>").matcher(Files.readString(Path.of("pom.xml")));
        assertThat(version.find()).isTrue();
        assertThat(withoutLayout(Files.readString(ROOT.resolve("docs/guide/junit.md"))))
                .contains("rxe-verbs-api</artifactId>" + version.group(), "rxe-junit</artifactId>" + version.group());
    }

    @Test
    void everyMethodInTheTablesOfCallsExists() throws IOException {
        List<MatchResult> names = METHOD_NAME
                .matcher(Files.readString(ROOT.resolve("docs/reference/verbs.md")))
                .results()
                .toList();

        assertThat(names).hasSizeGreaterThan(70);
        assertThat(names)
                .filteredOn(name -> !hasMethod(name.group(1), name.group(2)))
                .map(MatchResult::group)
                .isEmpty();
    }

    private static boolean hasMethod(String type, String method) {
        return Stream.of("io.jrxe.verbs.", "io.jrxe.verbs.cm.", "io.jrxe.engine.")
                .flatMap(prefix -> ReflectionSupport.tryToLoadClass(prefix + type).toOptional().stream())
                .flatMap(found -> Stream.of(found.getMethods()))
                .anyMatch(found -> found.getName().equals(method));
    }

    /** A page may indent and break lines as it likes. */
    private static String withoutLayout(String code) {
        return code.replaceAll("\\s+", "");
    }
}
