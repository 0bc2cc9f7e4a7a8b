package io.jrxe.interop.differential;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.SoftAssertions.assertSoftly;

import io.jrxe.interop.support.KernelLab;
import io.jrxe.interop.support.KernelLabExtension;
import io.jrxe.interop.support.Locations;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs the C scenarios on Linux's rxe and under {@code jrxe run}. They must differ exactly where the docs say so.
 * {@code -Djrxe.area=cm} runs one folder.
 */
@ExtendWith(KernelLabExtension.class)
class DifferentialIT {
    private static final Path SCENARIOS = Locations.projectRoot().resolve("interop-tests/src/test/c/differential");
    private static final Path TABLE = Locations.projectRoot().resolve("docs/reference/linux-differences.md");
    private static final Duration DEADLINE = Duration.ofMinutes(15);

    static List<String> areas() throws IOException {
        return list(SCENARIOS).stream()
                .filter(folder -> Files.isDirectory(folder) && !folder.endsWith("support"))
                .map(folder -> folder.getFileName().toString())
                .toList();
    }

    static List<String> chosenAreas() throws IOException {
        return System.getProperty("jrxe.area") == null ? areas() : List.of(System.getProperty("jrxe.area"));
    }

    @ParameterizedTest
    @MethodSource("chosenAreas")
    void theDifferencesAreThoseListed(String area, KernelLab lab) throws IOException {
        List<Difference> found = new ArrayList<>();
        for (Path source : list(SCENARIOS.resolve(area))) {
            if (source.toString().endsWith(".c")) {
                found.addAll(compare(lab, area, source));
            }
        }
        List<ListedDifference> listed = listed().stream()
                .filter(row -> row.observation().startsWith(area + "-"))
                .toList();

        assertSoftly(softly -> {
            softly.assertThat(found.stream().filter(each -> listed.stream().noneMatch(row -> row.covers(each))))
                    .as("differences that are not listed")
                    .isEmpty();
            softly.assertThat(listed.stream().filter(row -> found.stream().noneMatch(row::covers)))
                    .as("rows that no longer hold")
                    .isEmpty();
        });
    }

    @Test
    void everyRowBelongsToAnArea() throws IOException {
        List<String> areas = areas();

        assertThat(listed()).allMatch(row -> areas.contains(row.observation().replaceFirst("-.*", "")));
    }

    private static List<Difference> compare(KernelLab lab, String area, Path source) throws IOException {
        lab.beside("JRXE_JAR=" + Locations.jar(), SCENARIOS.resolve("compare"), source)
                .within(DEADLINE)
                .output();
        String program = area + "-" + source.getFileName().toString().replaceFirst("\\.c$", "");
        Path outputs = lab.exchange().resolve("differential");
        String kernel = Files.readString(outputs.resolve(program + ".kernel"));
        assertThat(kernel).as(program + " on Linux").isNotEmpty().doesNotContain(": failed set-up = ");

        List<Difference> found = new ArrayList<>();
        for (String profile : List.of("linux", "strict")) {
            found.addAll(
                    Difference.between(kernel, profile, Files.readString(outputs.resolve(program + "." + profile))));
            assertThat(outputs.resolve(program + "." + profile + ".log"))
                    .content()
                    .doesNotContain("a bug in jrxe");
        }
        return found;
    }

    private static List<ListedDifference> listed() throws IOException {
        return ListedDifference.allIn(Files.readString(TABLE));
    }

    private static List<Path> list(Path folder) throws IOException {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.sorted().toList();
        }
    }
}
